"""The times of a workspace's timetables or feeds, copied to a file because DAG files read no database."""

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


def read_roster(workspace: Path, name: str = "timetables") -> Sequence[Times]:
    file = workspace / f"{name}.json"
    return _ROSTER.validate_json(file.read_bytes()) if file.exists() else ()


def write_roster(workspace: Path, roster: Sequence[Times], name: str = "timetables") -> None:
    write_atomically(workspace / f"{name}.json", _ROSTER.dump_json(roster).decode())
