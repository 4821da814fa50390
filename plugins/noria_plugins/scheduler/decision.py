"""What a policy sees and what it answers. A decision is a pure function of a snapshot and a clock."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from noria_core.nodes.resources import Ask, Machine, Place

__all__ = ["Claim", "Decision", "Policy", "Quota", "Snapshot"]


@dataclass(slots=True)
class Claim:
    """What starts and stops as one: a shard, or all the shards of a job that start together."""

    id: int
    ask: Ask
    arrived: float
    workspace: str = ""
    priority: int = 1
    """From 0, low, to 3, urgent."""
    fewest: int = 1
    most: int = 1
    places: tuple[Place, ...] = ()
    """Empty while it waits."""
    since: float = 0
    """When it last began to wait, or to run."""
    waited_s: float = 0
    """In all, before `since`."""
    held_s: float = 0
    """In all, before `since`."""
    time_limit_s: float | None = None
    """Of running, in all, if its owner gave one. It is stopped there."""
    checkpoints: bool = True
    """Whether it loses little when it is preempted."""
    stopping: bool = False
    """It has been told to stop, so its places are about to be free."""
    spare: bool = False
    """It only uses what nobody else wants, never ages, and gives way to any other claim."""
    grows: bool = False
    """Though it is spare, it is worth another node."""
    patient: bool = True
    """If not, it starts now on what is free or not at all."""
    only: frozenset[str] | None = None
    """The nodes that it may run on, if not all."""


class Quota(NamedTuple):
    """What a workspace can count on. It may borrow beyond that, up to the `most`."""

    gpu_milli: int = 0
    cpu_milli: int = 0
    weight: float = 1
    most_gpu_milli: int | None = None
    most_cpu_milli: int | None = None


@dataclass(frozen=True)
class Snapshot:
    """One cluster: its nodes that can take work, and the claims on them."""

    machines: Sequence[Machine]
    waiting: Sequence[Claim]
    running: Sequence[Claim] = ()
    others: Sequence[tuple[Ask, Place]] = ()
    """What another cluster runs on these nodes."""
    quotas: Mapping[str, Quota] = field(default_factory=dict)


@dataclass
class Decision:
    """By claim id. Grants use only what is free now: room that preemption makes is granted later."""

    grants: dict[int, tuple[Place, ...]] = field(default_factory=dict)
    reasons: dict[int, str] = field(default_factory=dict)
    """Why each other waiting claim waits, in the order of the queue."""
    short: set[int] = field(default_factory=set)
    """Those of them that more nodes would help."""
    preempt: dict[int, str] = field(default_factory=dict)
    """Running claims that must checkpoint and queue again, and why. So does an elastic one, to grow."""


class Policy(Protocol):
    def decide(self, snapshot: Snapshot, now: float) -> Decision:
        """`now` and the claims' times are seconds on one clock."""
