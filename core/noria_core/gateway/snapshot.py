"""The gateway's snapshot: all that it needs to serve with every other service down."""

import hashlib
from pathlib import Path

from pydantic import Field

from noria_core.files import write_atomically
from noria_core.gateway.log.records import OFF, Logging
from noria_core.gateway.plans import Limits, Placement, Traffic
from noria_core.home import Home
from noria_core.records import Record

SUBSCRIPTION_HEADER = "noria-subscription"
"""Beside the operator's token: the subscription whose limits apply, and whose call it counts as."""
TRIAL = ";trial"
"""After that header's number: someone is trying the model by hand, so the call is not logged."""
VERSION_HEADER = "noria-version"
"""On every answer of a model."""


class Route(Record):
    name: str = Field(description="A scene's code, or `workspace.code` outside the default workspace.")
    earlier_names: tuple[str, ...] = ()
    scene_id: int = Field(0, description="What its calls are counted under.")
    live_version: int
    versions: dict[int, str] = Field(description="Each version's model folder, relative to the home.")
    traffic: Traffic = Traffic()
    placement: Placement = Placement()
    logging: Logging = OFF


class KeyGrant(Record):
    digest: str
    model: str
    version: int | None = Field(None, description="The only one that it opens. It answers by default too.")
    subscription: int = Field(0, description="Whose calls they count as.")
    foreign: bool = Field(False, description="Whether it was made in another workspace than the model's.")


class Snapshot(Record):
    routes: tuple[Route, ...] = ()
    keys: tuple[KeyGrant, ...] = ()
    limits: dict[int, Limits] = Field({}, description="By subscription, for those that have any.")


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
    """One that has not changed is left alone, so the gateway does not read it again."""
    file, text = snapshot_file(home), snapshot.model_dump_json(exclude_defaults=True)
    if not (file.exists() and file.read_bytes() == text.encode()):
        write_atomically(file, text)
