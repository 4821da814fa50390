"""Settings, from `NORIA_*` environment variables first and then `settings.toml` in the home folder."""

import re
import tomllib
from enum import StrEnum
from ipaddress import IPv4Address
from pathlib import Path

from pydantic import Field, HttpUrl, RedisDsn, ValidationError, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict
from pydantic_settings import SettingsError as UnreadableSetting

from noria_core.errors import Refusal
from noria_core.home import Home, current_home
from noria_core.records import Record
from noria_core.timetables import Cron

HOST = "127.0.0.1"
GATEWAY_NUMBER = "NORIA_GATEWAY_NUMBER"
"""The variable that tells a gateway which one it is, from 1."""
S3_URL = r"s3://[a-z0-9][a-z0-9._-]+(/[^?#]*)?"


class Service(StrEnum):
    """The servers, in the order of their ports."""

    PORTAL = "portal"
    AIRFLOW = "airflow"
    MLFLOW = "mlflow"
    LABEL_STUDIO = "label-studio"
    GATEWAY = "gateway"


class DeclaredGpu(Record):
    vendor: str = "nvidia"
    model: str = "GPU"
    memory_mb: int = Field(gt=0)


class Bucket(Record):
    """A place in S3. Without keys, the AWS variables and files of Noria's user apply."""

    url: str = Field(pattern=f"^{S3_URL}$")
    endpoint: str = ""
    region: str = ""
    access_key: str = ""
    secret_key: str = Field("", repr=False)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="NORIA_", frozen=True, extra="forbid")

    home: Path = Field(description="The folder that holds all state.")
    port: int = Field(8600, ge=1024, le=65531, description="The portal's port; four more follow it.")
    workspace: str | None = Field(None, description="The workspace that commands act in.")
    database_url: str | None = Field(None, repr=False, description="PostgreSQL, for all four databases.")
    cpus: int | None = Field(None, gt=0, description="Cores that jobs may use.")
    memory_mb: int | None = Field(None, gt=0, description="Memory that jobs may use.")
    gpus: list[DeclaredGpu] | None = Field(None, description="GPUs, instead of those that NVML finds.")
    disk_mb: int | None = Field(None, gt=0, description="Disk that jobs may use.")
    cgroups: bool = Field(True, description="Whether limits may be enforced by cgroups, not only watched.")
    redis_url: RedisDsn | None = Field(None, repr=False, description="The Redis that reaches other nodes.")
    address: str | None = Field(None, description="Where other nodes reach this machine.")
    node_silence_s: float = Field(30, ge=2, description="After this long without a word, a node is lost.")
    suspend_grace_s: float = Field(60, ge=0, description="How long a job has to save its checkpoint.")
    scale_hook: list[str] | None = Field(None, min_length=1, description="Starts and stops machines.")
    gateways: int = Field(1, ge=1, le=16, description="Gateway processes, each on a port of its own.")
    gateway_memory_mb: int = Field(2048, gt=0, description="What models in the shared lanes may take.")
    gateway_gpu_memory_mb: int = Field(8192, ge=0, description="What hot models may take, over all GPUs.")
    gateway_max_body_mb: int = Field(16, gt=0, le=1024, description="The largest body of a request.")
    gateway_max_rows: int = Field(10_000, gt=0, description="The most rows in a request.")
    gateway_max_queue: int = Field(256, gt=0, description="The most requests that wait for one model.")
    max_upload_gb: float = Field(20, gt=0, description="The most that one upload holds, unpacked.")
    storage: Bucket | None = Field(None, description="S3, for dataset versions and MLflow's artifacts.")
    public_url: HttpUrl | None = Field(None, description="Where people on other machines reach the portal.")
    listen: IPv4Address = Field(IPv4Address(HOST), description="The address of the portal and the gateway.")
    oidc_issuer: HttpUrl | None = Field(None, description="An OpenID Connect provider to sign in with.")
    oidc_client_id: str | None = Field(None, validate_default=True, description="Noria's id there.")
    oidc_client_secret: str | None = Field(None, repr=False, description="Noria's secret there.")
    label_studio_url: HttpUrl | None = Field(None, description="An existing Label Studio to use instead.")
    label_studio_token: str | None = Field(
        None, repr=False, validate_default=True, description="A token for it."
    )
    notify_urls: list[str] | None = Field(None, repr=False, description="Apprise URLs for messages.")
    backup_timetable: Cron | None = Field(None, description="When to back up: times of cron, in UTC.")
    backup_folder: Path | None = Field(None, description="Where backups go.")
    backups_kept: int = Field(7, ge=1, description="How many of the timetable's backups stay.")
    url: HttpUrl | None = Field(None, description="A remote installation for commands to drive.")
    token: str | None = Field(None, repr=False, description="The token that commands act with.")

    @field_validator("public_url", "url")
    @classmethod
    def _bare(cls, url: HttpUrl | None) -> HttpUrl | None:
        if url and (url.path != "/" or url.query or url.fragment or url.username):
            raise ValueError("give a scheme, a host and a port, with no path")
        return url

    @field_validator("database_url")
    @classmethod
    def _names_a_database(cls, url: str | None) -> str | None:
        # PostgreSQL cuts names at 63 bytes, and the tools' databases add up to 13 to this one.
        if url and not re.fullmatch(r"postgresql://[^/?#]*/[\w-]{1,50}(\?.*)?", url, re.ASCII):
            raise ValueError("give a URL such as postgresql://user:password@host/noria")
        # Or the password would reach error messages as part of the host, or command lines as an option.
        if url and re.search(r"^[^?]*@[^?]*@|[?&]password=", url):
            raise ValueError("put the password before the host, with %40 for each @ in it")
        return url

    @field_validator("gateways")
    @classmethod
    def _within_the_ports(cls, count: int, known: ValidationInfo) -> int:
        if known.data.get("port", 0) + len(Service) + count - 2 > 65535:
            raise ValueError("their ports would pass 65535, so choose a lower port")
        return count

    @field_validator("redis_url")
    @classmethod
    def _guarded(cls, url: RedisDsn | None) -> RedisDsn | None:
        if url and not url.password:
            raise ValueError("whoever reaches Redis can run commands on the nodes, so it needs a password")
        return url

    @field_validator("listen")
    @classmethod
    def _announced(cls, address: IPv4Address, known: ValidationInfo) -> IPv4Address:
        if not address.is_loopback and not known.data.get("public_url"):
            raise ValueError("set public_url too, so that links lead to this machine")
        return address

    @field_validator("oidc_client_id", "label_studio_token")
    @classmethod
    def _with_its_address(cls, value: str | None, known: ValidationInfo) -> str | None:
        address = "oidc_issuer" if known.field_name == "oidc_client_id" else "label_studio_url"
        if bool(value) != bool(known.data.get(address)):
            raise ValueError(f"{address} and {known.field_name} go together")
        return value

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        """The file's values arrive as arguments, and the environment overrides them."""
        return env_settings, init_settings

    @property
    def paths(self) -> Home:
        return Home(self.home.expanduser().resolve())

    @property
    def session_cookie(self) -> str:
        """Cookies ignore ports. So the tools see the portal's, and its name keeps installations apart."""
        return f"noria_{self.port}"

    @property
    def uses_tls(self) -> bool:
        return self.public_url is not None and self.public_url.scheme == "https"

    def is_outside(self, service: Service) -> bool:
        return service is Service.LABEL_STUDIO and self.label_studio_url is not None

    def port_of(self, service: Service) -> int:
        return self.port + list(Service).index(service)

    @property
    def gateway_ports(self) -> range:
        first = self.port_of(Service.GATEWAY)
        return range(first, first + self.gateways)

    @property
    def gateway_urls(self) -> list[str]:
        """Where a process on this machine reaches each gateway."""
        host = self.url_of(Service.GATEWAY).rpartition(":")[0]
        return [f"{host}:{port}" for port in self.gateway_ports]

    def host_of(self, service: Service) -> str:
        """The address that a service listens on. From outside, the tools are reached through the portal."""
        return str(self.listen) if service in (Service.PORTAL, Service.GATEWAY) else HOST

    def url_of(self, service: Service) -> str:
        """Where a process on this machine reaches a service."""
        if self.is_outside(service):
            return str(self.label_studio_url).rstrip("/")
        host = HOST if self.listen.is_unspecified else self.host_of(service)
        # Airflow wants its public prefix in every request.
        prefix = f"/{service}" if self.public_url and service is Service.AIRFLOW else ""
        return f"http://{host}:{self.port_of(service)}{prefix}"

    def link_to(self, service: Service) -> str:
        """Where people reach a service."""
        if self.public_url is None or self.is_outside(service):
            return self.url_of(service)
        origin = str(self.public_url).rstrip("/")
        if service is Service.GATEWAY and (self.public_url.scheme, self.public_url.port) == (
            "http",
            self.port,
        ):
            return f"http://{self.public_url.host}:{self.port_of(service)}"
        return origin if service in (Service.PORTAL, Service.GATEWAY) else f"{origin}/{service}"


def load_settings() -> Settings:
    home = current_home().root
    return read_settings(Home(home).settings_file, home)


def read_settings(file: Path, home: Path) -> Settings:
    """Those that `home` has with this file as its own."""
    try:
        stored = tomllib.loads(file.read_text(encoding="utf-8-sig")) if file.exists() else {}
        stored["home"] = home
        return Settings(**stored).model_copy(update={"home": home})
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise Refusal(f"{file} is not valid TOML: {error}.") from error
    except UnreadableSetting as error:
        raise Refusal(f"A NORIA_* variable is not valid JSON: {error}.") from error
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        cause = fault["msg"].removeprefix("Value error, ")
        raise Refusal(f'The setting "{name}" (NORIA_{name.upper()}, or {file}) is wrong: {cause}.') from error
