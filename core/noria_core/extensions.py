"""Extension points. Built-in parts register through entry points, as other packages' parts do."""

from functools import cache
from importlib.metadata import EntryPoints, entry_points
from typing import Any

from noria_core.errors import Refusal


def extension_names(group: str) -> list[str]:
    return sorted(_registered(group).names)


def load_extension(group: str, name: str) -> Any:
    """Import what is registered as `name` under `noria.<group>`."""
    found = _registered(group).select(name=name)
    if not found:
        raise Refusal(
            f'"{name}" is not one of the {group}. Choose from: {", ".join(extension_names(group))}.'
        )
    return found[name].load()


@cache
def _registered(group: str) -> EntryPoints:
    """Looking means reading a file of each of several hundred packages."""
    return entry_points(group=f"noria.{group}")
