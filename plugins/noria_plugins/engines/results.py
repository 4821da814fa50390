"""What a script saved in its working directory becomes part of its outputs."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from noria_core.jobs.folders import ShardFolder
from noria_core.jobs.regular import open_regular, read_regular, regular_files

# The digest of each moved file. By it a later run, on any node, tells them from the script's own outputs.
_MOVED = ".noria-moved.json"
_LONGEST_LIST = 64 << 20


def keep_results(files: ShardFolder, inputs: Path) -> None:
    """Call it when no process of the script is left."""
    before = _moved(files.outputs)
    moved = dict(before)
    for name, file in regular_files(files.work):
        if name == _MOVED or any(part[0] == "." or part == "__pycache__" for part in name.split("/")[:-1]):
            continue
        # The script may have put a file where a folder is needed, or the other way round.
        with suppress(OSError):
            digest, target = hashlib.file_digest(file, "sha256").hexdigest(), _target(files, name)
            is_free = not target.exists() or (name in before and before[name] == _digest(target))
            if is_free and digest != _digest(inputs / name) and _has_no_link(target, files.root):
                target.parent.mkdir(parents=True, exist_ok=True)
                (files.work / name).replace(target)
                moved[name] = digest
    if moved != before and _has_no_link(files.outputs / _MOVED, files.root):
        with suppress(OSError):
            (files.outputs / _MOVED).write_text(json.dumps(moved), encoding="ascii")


def _target(files: ShardFolder, name: str) -> Path:
    """A script's own `models` folder must not be taken for models to register."""
    target = files.outputs / name
    return files.outputs / "work" / name if target.is_relative_to(files.models) else target


def _has_no_link(path: Path, root: Path) -> bool:
    return not any((root / part).is_symlink() for part in (path, *path.relative_to(root).parents[:-1]))


def _digest(path: Path) -> str | None:
    if (file := open_regular(path)) is None:
        return None
    with file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _moved(outputs: Path) -> dict[str, str]:
    try:
        return dict(json.loads(read_regular(outputs / _MOVED, _LONGEST_LIST) or b"{}"))
    except (ValueError, TypeError, RecursionError):
        return {}
