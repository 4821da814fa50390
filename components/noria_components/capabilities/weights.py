"""Finds the files that a capability's makers published: on the hub, or in a folder that the user chose."""

from collections.abc import Callable
from pathlib import Path

from noria_components.capabilities.records import Capability, Hub
from noria_components.capabilities.supplied import own_files
from noria_components.embeddings.store import HubFiles, published


def find_weights(card: Capability, own: Path | None, tell: Callable[[str], None]) -> dict[str, str | None]:
    """Each file's place, by its path for the adapter. One that comes from its package has none."""
    chosen, found = own_files(card, own), dict[str, str | None]()
    for source in card.weights:
        for name in source.files:
            if file := chosen.get(path := f"{source.folder}/{name}"):
                _require_harmless(file, path)
            elif isinstance(source, Hub):
                tell(f"fetching {name} of {source.repository}")
                file = published(HubFiles(source.repository, (name,))) / name
            found[path] = str(file.resolve()) if file else None
    return found


def _require_harmless(file: Path, name: str) -> None:
    """A user's network gets the checks of an import."""
    if file.suffix == ".onnx":
        from noria_components.inspecting.reading import parse, require_runnable

        require_runnable(parse(file.read_bytes(), name), name)
