"""How a command reaches the running services."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from noria.api.client import Api
    from noria_core.settings import Settings


def running_settings() -> "Settings":
    from noria.services.stack import as_running
    from noria_core.settings import load_settings

    return as_running(load_settings())


def connect() -> "Api":
    from noria.api.client import Api

    return Api(running_settings())
