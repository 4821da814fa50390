"""Noria's public names, with the modules `noria.job` and `noria.distributed`. Everything else is private."""

from importlib import import_module
from typing import TYPE_CHECKING

from noria_core.errors import NoriaError, Refusal, Throttled

if TYPE_CHECKING:
    from noria.calls.model import Model
    from noria.client import Client

__all__ = ["Client", "Model", "NoriaError", "Refusal", "Throttled"]
_LATE = {"Client": "noria.client", "Model": "noria.calls.model"}


def __getattr__(name: str) -> object:
    """The clients are loaded on first use, because every command imports this package."""
    if name not in _LATE:
        raise AttributeError(f"module 'noria' has no attribute {name!r}")
    return getattr(import_module(_LATE[name]), name)
