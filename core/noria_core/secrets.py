"""The secrets that the services share, made on first use and kept in one owner-only file."""

import base64
import json
import secrets

from filelock import FileLock
from pydantic import Field

from noria_core.files import write_atomically
from noria_core.home import Home
from noria_core.records import Record

ADMIN_USER = "admin"
# Noria's own name in the tools. No account can take it.
SERVICE_USER = "noria"


def _token() -> str:
    # Label Studio's token column holds 40 characters.
    return secrets.token_hex(20)


def _long_key() -> str:
    return secrets.token_hex(64)


def _fernet_key() -> str:
    return base64.urlsafe_b64encode(secrets.token_bytes(32)).decode()


class Secrets(Record):
    admin_password: str = Field(default_factory=lambda: secrets.token_hex(10), repr=False)
    api_token: str = Field(default_factory=_token, repr=False)
    service_token: str = Field(default_factory=_token, repr=False)
    portal_secret_key: str = Field(default_factory=_long_key, repr=False)
    grant_key: str = Field(default_factory=_long_key, repr=False)
    gateway_token: str = Field(default_factory=_token, repr=False)
    label_studio_token: str = Field(default_factory=_token, repr=False)
    label_studio_secret_key: str = Field(default_factory=_long_key, repr=False)
    airflow_jwt_secret: str = Field(default_factory=_long_key, repr=False)
    airflow_secret_key: str = Field(default_factory=_long_key, repr=False)
    airflow_fernet_key: str = Field(default_factory=_fernet_key, repr=False)

    def token_for(self, actor: str) -> str:
        """What Noria itself signs in to Airflow and MLflow with, when it acts for someone."""
        return f"{self.service_token}:{actor}"


def load_secrets(home: Home) -> Secrets:
    """Read the secrets, generating any that the file does not hold yet."""
    home.create()
    with FileLock(home.run / "secrets.lock"):
        stored = json.loads(home.secrets_file.read_bytes()) if home.secrets_file.exists() else {}
        complete = Secrets(**stored)
        if complete.model_dump() != stored:
            write_atomically(home.secrets_file, complete.model_dump_json(indent=2))
    return complete
