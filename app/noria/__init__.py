"""Noria's public names, with the modules `noria.job` and `noria.distributed`. Everything else is private."""

from typing import TYPE_CHECKING

from noria_core.errors import NoriaError, Refusal

if TYPE_CHECKING:
    from noria.client import Client

__all__ = ["Client", "NoriaError", "Refusal"]


def __getattr__(name: str) -> object:
    """The client is loaded on first use, because every command imports this package."""
    if name != "Client":
        raise AttributeError(f"module 'noria' has no attribute {name!r}")
    from noria.client import Client

    return Client
