"""How a command reaches Noria: the services on this machine, or the installation that NORIA_URL names."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from noria.client import Client


def connect() -> "Client":
    import sys

    from noria.client import Client

    return Client(progress=sys.stderr.isatty())
