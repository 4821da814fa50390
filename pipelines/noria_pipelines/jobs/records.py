"""What people send and see of jobs."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated

from pydantic import Field, StringConstraints

from noria_core.jobs.records import MOST_SHARDS, JobState, Needs, Priority, Progress, Slot, Teamwork, Usage
from noria_core.jobs.resources import SlotRequest
from noria_core.nodes.records import Outcome
from noria_core.paging import Search
from noria_core.records import Input, Name, Record

_Word = Annotated[str, StringConstraints(max_length=10_000)]
_Variable = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$", max_length=200)]


class NewJob(SlotRequest):
    command: tuple[_Word, ...] = Field(min_length=1, max_length=1000, description="It needs no shell quotes.")
    name: Name | None = Field(None, description="By default, the command.")
    upload: str | None = Field(None, description="One folder, or a zip of it: the working directory.")
    datasets: tuple[Name, ...] = Field((), max_length=20, description="Each as NAME or NAME@VERSION.")
    env: dict[_Variable, _Word] = Field({}, max_length=100, description="Environment variables.")
    image: str | None = Field(
        None,
        pattern=r"^[A-Za-z0-9][A-Za-z0-9_./:@-]*$",
        max_length=300,
        description="A container image that is on the nodes, instead of the sandbox.",
    )
    environment: Name | None = Field(None, description="A named environment, instead of requirements.txt.")


class JobChange(Input):
    priority: Priority


class JobMove(Input):
    """With neither a node nor a cluster, it goes to any other node."""

    shard: int | None = Field(None, ge=0, lt=MOST_SHARDS, description="By default, all.")
    node: Name | None = None
    cluster: Name | None = None


class JobSearch(Search):
    state: JobState | None = None


class LogQuery(Input):
    shard: int = Field(0, ge=0, lt=MOST_SHARDS)
    offset: int = Field(0, ge=-(2**40), le=2**40, description="In bytes. Below zero, from the end.")


class LogPiece(Record):
    text: str
    next: int = Field(description="The offset to go on from.")
    more: bool = Field(description="Whether there is more already.")
    ended: bool = Field(description="Whether the job had ended before this was read.")


class Alert(StrEnum):
    LONG_WAIT = "long-wait"
    LONG_RUN = "long-run"
    STALLED = "stalled"  # It used to report progress.
    SLOW = "slow"  # Against the job's other shards.


class ShardView(Record):
    number: int
    state: JobState
    reason: str
    place: int | None
    slot: Slot | None = Field(description="The one that it holds, or held last.")
    stopping: bool
    waited_s: float
    ran_s: float
    progress: Progress | None
    finish_at: datetime | None = Field(description="Expected, from its pace since it last started.")
    usage: Usage | None
    alert: Alert | None


class RegisteredModel(Record):
    name: str
    version: int | None = None
    url: str | None = None
    problem: str | None = None


class JobView(Record):
    id: int
    workspace: str
    name: str
    state: JobState
    reason: str
    place: int | None = Field(description="In its cluster's queue, from 1.")
    cluster: str
    priority: Priority
    needs: Needs
    teamwork: Teamwork
    shard_count: int
    running_shards: int
    nodes: tuple[str, ...]
    done: float | None = Field(description="From 0 to 1, if it reports a total.")
    metrics: dict[str, float | None] = Field(description="Of the first shard that reports any.")
    finish_at: datetime | None
    alerts: tuple[Alert, ...]
    moves: tuple[str, ...] = Field(
        description="Of cancel, suspend, resume, move and delete: what you may do."
    )
    created_by: str
    created_at: datetime
    started_at: datetime | None
    ended_at: datetime | None


class ShardRun(Record):
    shard: int
    node: str
    started_at: datetime
    ended_at: datetime | None
    outcome: Outcome | None
    reason: str


class JobDetail(JobView):
    command: tuple[str, ...]
    built_in: bool = Field(description="A training, an assignment, a batch or a lane owns its results.")
    image: str | None
    environment: str | None
    datasets: tuple[str, ...]
    gpu_hours: float
    shards: tuple[ShardView, ...]
    runs: tuple[ShardRun, ...] = Field(description="The latest 100, newest first.")
    models: tuple[RegisteredModel, ...] | None = Field(description="Null until they have been looked for.")
