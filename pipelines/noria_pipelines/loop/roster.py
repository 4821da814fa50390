"""What wakes each of a workspace's loops, copied to a file because parsing a DAG reads no database."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from pydantic import TypeAdapter

from noria_core.files import write_atomically
from noria_core.records import Record


class Waking(Record):
    scene: int
    asset: str | None
    cron: str | None
    timezone: str
    since: datetime


_ROSTER = TypeAdapter(Sequence[Waking])


def dag_code(scene_id: int) -> str:
    return f"loop_{scene_id}"


def asset_uri(workspace: str, dataset: str) -> str:
    return f"noria://{workspace}/datasets/{dataset}"


def read_roster(workspace: Path) -> Sequence[Waking]:
    file = workspace / "loops.json"
    return _ROSTER.validate_json(file.read_bytes()) if file.exists() else ()


def write_roster(workspace: Path, roster: Sequence[Waking]) -> None:
    write_atomically(workspace / "loops.json", _ROSTER.dump_json(roster).decode())
