"""Whether a workspace has monitors, copied to a file because parsing a DAG reads no database."""

from pathlib import Path

from noria_core.files import write_atomically

DAG_ID = "monitor"
_FILE = "monitors.count"


def read_count(workspace: Path) -> int | None:
    """Of the monitors that are on. None if there never was one."""
    return int(file.read_bytes()) if (file := workspace / _FILE).exists() else None


def write_count(workspace: Path, count: int) -> None:
    write_atomically(workspace / _FILE, str(count))
