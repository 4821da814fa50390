"""What a job asks for, what it is granted, and the states that it moves through."""

from enum import StrEnum

from pydantic import Field

from noria_core.records import Record


class JobState(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"

    @property
    def ended(self) -> bool:
        return not MOVES[self]


MOVES: dict[JobState, set[JobState]] = {
    JobState.WAITING: {JobState.RUNNING, JobState.FAILED, JobState.CANCELLED},
    JobState.RUNNING: {JobState.SUCCEEDED, JobState.FAILED, JobState.CANCELLED},
    JobState.SUCCEEDED: set(),
    JobState.FAILED: set(),
    JobState.CANCELLED: set(),
}


class Needs(Record):
    """The resources that each shard of a job asks for."""

    cpus: int = Field(1, ge=1)
    memory_mb: int = Field(512, ge=1)
    gpus: int = Field(0, ge=0)


class Slot(Record):
    """A share of a node, with its GPUs by index. A whole node is described the same way."""

    cpus: int
    memory_mb: int
    gpus: tuple[int, ...] = ()

    def shortfall(self, needs: Needs) -> str | None:
        """What `needs` asks for beyond this, or None if it fits."""
        amounts = (
            (needs.cpus, self.cpus, "cores"),
            (needs.memory_mb, self.memory_mb, "MB of memory"),
            (needs.gpus, len(self.gpus), "GPUs"),
        )
        short = [f"{unit}: {asked} asked, {there} there" for asked, there, unit in amounts if asked > there]
        return "; ".join(short) or None

    def portion(self, needs: Needs) -> "Slot":
        return Slot(cpus=needs.cpus, memory_mb=needs.memory_mb, gpus=self.gpus[: needs.gpus])

    def without(self, taken: "Slot") -> "Slot":
        return Slot(
            cpus=self.cpus - taken.cpus,
            memory_mb=self.memory_mb - taken.memory_mb,
            gpus=tuple(gpu for gpu in self.gpus if gpu not in taken.gpus),
        )


class JobRequest(Record):
    """A command to run in a slot. `key` names the work: the same key resumes it, or finds it done."""

    key: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")
    command: tuple[str, ...] = Field(min_length=1)
    needs: Needs = Needs()


class JobStatus(Record):
    id: int
    state: JobState
    reason: str = ""
    slot: Slot | None = None
