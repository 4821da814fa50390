"""What a policy sees and what it answers. A decision is a pure function of a snapshot and a clock."""

from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from noria_core.jobs.records import Needs, Slot


@dataclass(frozen=True)
class Waiting:
    shard_id: int
    needs: Needs
    since: datetime


@dataclass(frozen=True)
class Snapshot:
    free: Slot
    waiting: tuple[Waiting, ...]


@dataclass(frozen=True)
class Decision:
    """By shard id: the slots to grant, and why each other shard waits."""

    grants: dict[int, Slot]
    reasons: dict[int, str]


class Policy(Protocol):
    def decide(self, snapshot: Snapshot, now: datetime) -> Decision: ...
