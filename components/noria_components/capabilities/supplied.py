"""The weights in a folder that the user chose. Only files that a card names are read, so no pickle."""

from pathlib import Path

from noria_components.capabilities.records import Capability, Hub, Source, Supplied
from noria_core.errors import Refusal


def own_files(card: Capability, own: Path | None) -> dict[str, Path]:
    """By their paths for the adapter. Those of a package may be left out, and then come from it."""
    if own is None:
        for source in card.weights:
            if isinstance(source, Supplied):
                raise Refusal(
                    f'"{card.name}" needs {", ".join(source.files)}, which no hub has. Download it from '
                    f"{source.address}, and run: noria capabilities install {card.name} --from FOLDER"
                )
        return {}
    if not own.is_dir():
        raise Refusal(f"{own.name} is not a folder. Name the one that holds the weights.")
    sources = [source for source in card.weights if source.files]
    if not sources:
        raise Refusal(f'"{card.name}" takes no weights from a folder. Its library has its own.')
    wanted = {f"{source.folder}/{file}": (source, file) for source in sources for file in source.files}
    found = {path: file for path in wanted if (file := _look_up(own, *wanted[path], len(sources) == 1))}
    has_supplied = any(isinstance(source, Supplied) for source in sources)
    needed = Supplied if has_supplied else Hub if found else Source
    if lacking := [path for path in wanted if path not in found and isinstance(wanted[path][0], needed)]:
        raise Refusal(
            f"{own.name} lacks {', '.join(lacking)}. No other file stands in for these, and a pickle such as "
            "pytorch_model.bin is never read."
        )
    return found


def _look_up(own: Path, source: Source, file: str, is_alone: bool) -> Path | None:
    whole = source.repository if isinstance(source, Hub) else source.folder
    folders = [own / source.folder, own / whole, *[own] * (is_alone or isinstance(source, Supplied))]
    return next(filter(Path.is_file, (folder / file for folder in folders)), None)
