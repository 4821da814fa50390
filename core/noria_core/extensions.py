"""Extension points. Built-in parts register through entry points, as other packages' parts do."""

from importlib.metadata import entry_points
from typing import Any

from noria_core.errors import Refusal


def extension_names(group: str) -> list[str]:
    return sorted(entry_points(group=f"noria.{group}").names)


def load_extension(group: str, name: str) -> Any:
    """Import what is registered as `name` under `noria.<group>`."""
    found = entry_points(group=f"noria.{group}", name=name)
    if not found:
        raise Refusal(
            f'"{name}" is not one of the {group}. Choose from: {", ".join(extension_names(group))}.'
        )
    return found[name].load()
