"""What a job asks for, what it is granted, and the states that it moves through."""

import math
from enum import StrEnum
from typing import Self

from pydantic import Field, FiniteFloat, field_validator, model_validator

from noria_core.environments.records import Environment
from noria_core.nodes.resources import WHOLE, Ask
from noria_core.records import Input, Record

TRAINING_CLUSTER, INFERENCE_CLUSTER = "training", "inference"
MOST_SHARDS = 1000


class JobState(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    SUSPENDED = "suspended"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"

    @property
    def ended(self) -> bool:
        return not MOVES[self]


_ENDS = {JobState.SUCCEEDED, JobState.FAILED, JobState.CANCELLED}
MOVES: dict[JobState, set[JobState]] = {
    # A shard that its job turned out not to need succeeds without having run.
    JobState.WAITING: {JobState.RUNNING, JobState.SUSPENDED, *_ENDS},
    JobState.RUNNING: {JobState.WAITING, JobState.SUSPENDED, *_ENDS},
    JobState.SUSPENDED: {JobState.WAITING, *_ENDS},
    **{end: set() for end in _ENDS},
}
LIVE = tuple(state for state in JobState if not state.ended)


class Priority(StrEnum):
    LOW = "low"
    NORMAL = "normal"
    HIGH = "high"
    URGENT = "urgent"

    @property
    def rank(self) -> int:
        return list(Priority).index(self)


class Needs(Input):
    """The resources that each shard of a job asks for."""

    cpus: float = Field(1, ge=0.1, le=100_000)
    memory_mb: int = Field(512, ge=1, lt=2**31)
    disk_mb: int = Field(0, ge=0, lt=2**31)
    gpus: float = Field(0, ge=0, le=64, description="Whole cards, or a fraction of one.")
    gpu_memory_mb: int = Field(0, ge=0, lt=2**31, description="Of each card. Alone, it asks for a share.")
    gpu_model: str = Field("", max_length=100, description="Part of the model's name, such as A100.")
    level: int = Field(0, ge=0, le=100, description="The lowest level of node that will do.")

    @field_validator("gpus")
    @classmethod
    def _whole_or_part(cls, gpus: float) -> float:
        if gpus > 1 and gpus % 1:
            raise ValueError("ask for whole GPUs, or for a fraction of one")
        return gpus

    def ask(self) -> Ask:
        # A model alone asks for one card of that model.
        gpus = self.gpus or (1 if self.gpu_model and not self.gpu_memory_mb else 0)
        return Ask(
            cpu_milli=round(self.cpus * WHOLE),
            memory_mb=self.memory_mb,
            disk_mb=self.disk_mb,
            gpus=math.ceil(gpus) or int(self.gpu_memory_mb > 0),
            gpu_milli=math.ceil(round(min(gpus, 1) * WHOLE, 6)),
            gpu_memory_mb=self.gpu_memory_mb,
            gpu_model=self.gpu_model.strip(),
            level=self.level,
        )


class GpuShare(Record):
    number: int
    vendor: str
    model: str
    fraction: float
    memory_mb: int


class Slot(Record):
    """The share of a node that one shard is granted."""

    node: str
    cpus: float
    memory_mb: int
    disk_mb: int = 0
    """0 sets no limit."""
    gpus: tuple[GpuShare, ...] = ()

    @property
    def line(self) -> str:
        gpus = ", ".join(f"{gpu.number} ({gpu.fraction:.0%}, {gpu.memory_mb} MB)" for gpu in self.gpus)
        return f"{self.cpus:g} cores and {self.memory_mb} MB on {self.node}, GPUs: {gpus or 'none'}"


class Teamwork(StrEnum):
    APART = "apart"  # Each shard starts when it can, and all must succeed.
    TOGETHER = "together"  # All start at once, and share shard 0's checkpoint.
    HELPING = "helping"  # Shard 0 does the work. The others run on idle slots, and end with it.


class JobRequest(Input):
    """A command to run in slots. `key` names the work: the same key resumes it, or finds it done."""

    key: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$", max_length=200)
    name: str = Field("", max_length=300)
    command: tuple[str, ...] = Field(min_length=1)
    needs: Needs = Needs()
    cluster: str = TRAINING_CLUSTER
    priority: Priority = Priority.NORMAL
    shards: int = Field(1, ge=1, le=MOST_SHARDS)
    teamwork: Teamwork = Teamwork.APART
    fewest_shards: int | None = Field(None, ge=1, description="Of those that start together: elastic.")
    wait: bool = True
    time_limit_s: float | None = Field(None, gt=0, le=1e9, description="Of running, for each shard.")
    built_in: bool = Field(False, description="A part of Noria owns its folder and its results.")
    spare: bool = Field(False, description="It runs on what no other job wants, and gives way to any.")
    endless: bool = Field(False, description="It never ends, so it gives way to what cannot fit beside it.")
    spread: str = Field("", description="A workspace's jobs with the same value prefer different nodes.")
    local: bool = Field(False, description="It needs the head's loopback, so it stays on that machine.")
    airflow_task: tuple[str, str, str, int] | None = None
    """The DAG, run, task and map index of what waits for it. The job ends when that has."""
    engine: str = "subprocess"
    image: str | None = None
    environment: Environment | None = None
    """A script runs in it. For Noria's own work it is only built first, and kept."""
    variables: dict[str, str] = Field(default_factory=dict)
    datasets: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.fewest_shards and (
            self.teamwork is not Teamwork.TOGETHER or self.fewest_shards > self.shards
        ):
            raise ValueError("fewest_shards goes with shards that start together, and is at most `shards`")
        if not self.wait and self.shards > 1 and self.teamwork is Teamwork.APART:
            raise ValueError("several shards that will not wait must start together")
        return self

    @property
    def at_once(self) -> int:
        """How many slots it needs before anything starts."""
        return (self.fewest_shards or self.shards) if self.teamwork is Teamwork.TOGETHER else 1


class Progress(Record):
    step: FiniteFloat = Field(ge=0)
    total: FiniteFloat | None = Field(None, gt=0)
    metrics: dict[str, FiniteFloat | None] = Field({}, max_length=50, description="Null: not finite.")


class Usage(Record):
    """Of a shard's whole process tree, as last seen."""

    cpus: float = 0
    memory_mb: int = 0
    gpu_memory_mb: int = 0
    peak_memory_mb: int = 0


class JobStatus(Record):
    id: int
    state: JobState
    reason: str = ""
    place: int | None = Field(None, description="In its cluster's queue, from 1.")
    slot: Slot | None = Field(None, description="Of its first shard.")
    refused: bool = Field(False, description="It failed in a way that another try would repeat.")

    @property
    def waiting_line(self) -> str:
        return f"number {self.place} in the queue: {self.reason}" if self.place else self.reason
