"""Checkpoints that survive a kill, and a copy that is made at any moment. Standard library only.

Each is a folder that appears whole, under a name that is never used again, and never changes.
It lists its own files, because a copy that was made while it was being removed lacks some.
"""

import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from noria_core.errors import Refusal
from noria_core.files import flush_to_disk

_NAME = re.compile(r"\d{9}-[0-9a-f]{8}")
_DRAFT = ".draft-"


@dataclass(frozen=True)
class Checkpoint:
    root: Path

    @property
    def files(self) -> Path:
        return self.root / "files"

    @property
    def manifest(self) -> Path:
        """JSON: `sizes`, by the path of each file, and the writer's `notes`."""
        return self.root / "manifest.json"

    def notes(self) -> Any:
        return json.loads(self.manifest.read_bytes())["notes"]

    def is_whole(self) -> bool:
        try:
            sizes = json.loads(self.manifest.read_bytes())["sizes"]
            return all((self.files / name).stat().st_size == size for name, size in sizes.items())
        except (FileNotFoundError, ValueError):
            return False


def latest(folder: Path) -> Checkpoint | None:
    return next((one for one in reversed(_committed(folder)) if one.is_whole()), None)


def names(folder: Path) -> list[str]:
    """The oldest first. It opens nothing that the job wrote."""
    return [one.root.name for one in _committed(folder)]


def is_managed(folder: Path) -> bool:
    """Whether all that it holds comes from `writing`. Built-in jobs write their folder in place."""
    held = [path.name.removeprefix(_DRAFT) for path in folder.glob("*")]
    return bool(held) and all(map(_NAME.fullmatch, held))


@contextmanager
def writing(folder: Path, notes: Any) -> Iterator[Path]:
    """Yield an empty folder, which becomes the latest checkpoint if the block ends without an error.

    One process writes at a time. `notes` is turned into JSON when the block ends.
    """
    for abandoned in folder.glob(f"{_DRAFT}*"):
        shutil.rmtree(abandoned)
    earlier, kept = _committed(folder), latest(folder)
    name = f"{int(earlier[-1].root.name[:9]) + 1 if earlier else 1:09}-{os.urandom(4).hex()}"
    # The draft lies here too, because a sandbox allows no rename from another of its folders.
    draft = Checkpoint(folder / f"{_DRAFT}{name}")
    draft.files.mkdir(parents=True)
    try:
        yield draft.files
        _seal(draft, notes)
        draft.root.rename(folder / name)
    finally:
        shutil.rmtree(draft.root, ignore_errors=True)
    flush_to_disk(folder)
    # The one before stays, since it may be on its way to another machine.
    for old in earlier:
        if old != kept:
            shutil.rmtree(old.root)


def _committed(folder: Path) -> list[Checkpoint]:
    return [Checkpoint(path) for path in sorted(folder.glob("*")) if _NAME.fullmatch(path.name)]


def _seal(draft: Checkpoint, notes: Any) -> None:
    paths = list(draft.files.rglob("*"))
    if links := [path.name for path in paths if path.is_symlink()]:
        raise Refusal(f"{links[0]} is a link, which cannot move to another node. Save the file itself.")
    sizes = {str(path.relative_to(draft.files)): path.stat().st_size for path in paths if path.is_file()}
    if not sizes:
        raise Refusal("The checkpoint is empty. Write its files into the folder, inside the `with` block.")
    draft.manifest.write_text(json.dumps({"sizes": sizes, "notes": notes}), encoding="utf-8")
    for path in (*paths, draft.files, draft.manifest, draft.root):
        flush_to_disk(path)
