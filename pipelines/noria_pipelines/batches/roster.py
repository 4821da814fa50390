"""The times of a workspace's timetables, copied to a file because parsing a DAG reads no database."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from pydantic import TypeAdapter

from noria_core.files import write_atomically
from noria_core.records import Record


class Times(Record):
    number: int
    cron: str
    timezone: str
    since: datetime | None


_ROSTER = TypeAdapter(Sequence[Times])


def dag_code(number: int) -> str:
    return f"batch_timetable_{number}"


def read_roster(workspace: Path) -> Sequence[Times]:
    file = workspace / "timetables.json"
    return _ROSTER.validate_json(file.read_bytes()) if file.exists() else ()


def write_roster(workspace: Path, roster: Sequence[Times]) -> None:
    write_atomically(workspace / "timetables.json", _ROSTER.dump_json(roster).decode())
