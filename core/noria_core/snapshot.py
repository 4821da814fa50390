"""The gateway's snapshot: all that it needs to serve with every other service down."""

import hashlib
from pathlib import Path

from pydantic import Field

from noria_core.files import write_atomically
from noria_core.home import Home
from noria_core.records import Record


class Route(Record):
    name: str = Field(description="A scene's code, or `workspace.code` outside the default workspace.")
    aliases: tuple[str, ...] = Field((), description="The names that it had before.")
    scene_id: int = Field(0, description="What its calls are counted under.")
    live_version: int
    versions: dict[int, str] = Field(description="Each version's model folder, relative to the home.")


class KeyGrant(Record):
    digest: str
    model: str


class Snapshot(Record):
    routes: tuple[Route, ...] = ()
    keys: tuple[KeyGrant, ...] = ()


class GatewayStatus(Record):
    """What the gateway made of the snapshot, by model name. Counts start again with the gateway."""

    serving: dict[str, int] = Field(default_factory=dict, description="The version that answers.")
    failed: dict[str, dict[int, str]] = Field(default_factory=dict, description="Why a version did not load.")
    problems: list[str] = Field(default_factory=list, description="All that is wrong, in sentences.")
    requests: dict[str, int] = Field(default_factory=dict, description="Predict requests answered.")
    unseen: dict[str, dict[str, int]] = Field(
        default_factory=dict, description="Cells with a category that training never saw, by column."
    )


def key_digest(key: str) -> str:
    """Keys are random and long, so a fast hash without salt protects them."""
    return hashlib.sha256(key.encode()).hexdigest()


def snapshot_file(home: Home) -> Path:
    return home.service("gateway") / "snapshot.json"


def read_snapshot(home: Home) -> Snapshot:
    """The stored snapshot, or an empty one before anything is published."""
    try:
        return Snapshot.model_validate_json(snapshot_file(home).read_bytes())
    except FileNotFoundError:
        return Snapshot()


def write_snapshot(home: Home, snapshot: Snapshot) -> None:
    write_atomically(snapshot_file(home), snapshot.model_dump_json(indent=2))


def usage_folder(home: Home) -> Path:
    """Holds a `{day}_{start}.json` for each day and each start of the gateway: calls so far, by scene id."""
    return home.service("gateway") / "usage"
