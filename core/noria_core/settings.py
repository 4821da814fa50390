"""Settings, from `NORIA_*` environment variables first and then `settings.toml` in the home folder."""

import os
import tomllib
from enum import StrEnum
from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict
from pydantic_settings import SettingsError as UnreadableSetting

from noria_core.errors import Refusal
from noria_core.home import Home
from noria_core.names import DEFAULT_WORKSPACE
from noria_core.records import Record

HOST = "127.0.0.1"


class Service(StrEnum):
    """The servers, in the order of their ports."""

    PORTAL = "portal"
    AIRFLOW = "airflow"
    MLFLOW = "mlflow"
    LABEL_STUDIO = "label-studio"
    GATEWAY = "gateway"


class DeclaredGpu(Record):
    model: str = "GPU"
    memory_mb: int = Field(gt=0)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="NORIA_", frozen=True, extra="forbid")

    home: Path = Field(description="The folder that holds all state.")
    port: int = Field(8600, ge=1024, le=65531, description="The portal's port; four more follow it.")
    workspace: str = Field(DEFAULT_WORKSPACE, description="The workspace that commands act in.")
    database_url: str | None = Field(None, description="A SQLAlchemy URL for Noria's own database.")
    cpus: int | None = Field(None, gt=0, description="Cores that jobs may use.")
    memory_mb: int | None = Field(None, gt=0, description="Memory that jobs may use.")
    gpus: list[DeclaredGpu] | None = Field(None, description="GPUs, instead of those that NVML finds.")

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

    def port_of(self, service: Service) -> int:
        return self.port + list(Service).index(service)

    def url_of(self, service: Service) -> str:
        return f"http://{HOST}:{self.port_of(service)}"


def load_settings() -> Settings:
    home = Path(os.environ.get("NORIA_HOME") or user_data_path("noria")).expanduser().resolve()
    file = Home(home).settings_file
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
        raise Refusal(
            f'The setting "{name}" (NORIA_{name.upper()}, or {file}) is wrong: {fault["msg"]}.'
        ) from error
