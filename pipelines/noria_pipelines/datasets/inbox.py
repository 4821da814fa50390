"""The workspace's inbox: the one folder that a run may name a file in. No run gives a path."""

from pathlib import Path

from noria_core.errors import NotFound


def inbox_names(workspace: Path) -> list[str]:
    entries = (workspace / "inbox").glob("[!.]*")
    return sorted(entry.name for entry in entries if not entry.is_symlink())


def inbox_entry(workspace: Path, name: str) -> Path:
    if name not in inbox_names(workspace):
        raise NotFound(f'There is no "{name}" in the inbox. Copy the file into {workspace / "inbox"}.')
    return workspace / "inbox" / name
