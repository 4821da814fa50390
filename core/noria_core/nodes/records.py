"""What the scheduler and a node say to each other."""

from enum import StrEnum

from pydantic import Field

from noria_core.environments.records import Environment
from noria_core.jobs.records import Progress, Slot, Usage
from noria_core.records import Input, Record


class Gpu(Input):
    number: int = Field(ge=0, description="As its vendor's tools count.")
    vendor: str = Field("nvidia", max_length=100)
    model: str = Field("GPU", max_length=100)
    memory_mb: int = Field(gt=0, lt=2**31)
    foreign_mb: int = Field(0, ge=0, description="Held by processes that Noria did not start.")


class Offer(Input):
    """What a node has for jobs."""

    cpus: int = Field(0, ge=0, le=100_000)
    memory_mb: int = Field(0, ge=0, lt=2**31)
    disk_mb: int = Field(0, ge=0, lt=2**31)
    gpus: tuple[Gpu, ...] = Field((), max_length=64)
    engines: tuple[str, ...] = Field((), description="Those that work on it.")
    limits: str = Field("", description="How limits are enforced there: `cgroups` or `watching`.")


class Gathering(Record):
    """Where the shards of a job that starts together find each other: at shard 0."""

    address: str
    port: int
    own_address: str


class Launch(Record):
    """Start one shard. It names folders, and holds no data."""

    grant: int
    workspace: str
    key: str
    job: int
    """Tries at the same work share a key. A later one may have other inputs."""
    number: int = 0
    count: int = 1
    command: tuple[str, ...]
    """`python` as its first word means the Python that the engine provides."""
    slot: Slot
    engine: str = "subprocess"
    image: str | None = None
    environment: Environment | None = None
    variables: dict[str, str] = Field(default_factory=dict)
    datasets: dict[str, str] = Field(default_factory=dict)
    """By the name that the job knows it by, the id of its copy in the artefact store."""
    gathering: Gathering | None = None
    token: str = Field("", repr=False)
    """Opens this job's part of the artefact store for as long as the grant lasts."""


class Outcome(StrEnum):
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    REFUSED = "refused"  # It said that its inputs cannot be worked on.
    YIELDED = "yielded"  # It was told to stop, and did not finish first.
    LOST = "lost"  # Its machine restarted.
    BROKEN = "broken"  # Its node could not run it, and another might.


class ShardReport(Record):
    outcome: Outcome | None = None
    """Set only once every process has gone and its files are in the artefact store."""
    reason: str = ""
    """Why it failed, such as "it exited with status 3". Or what it does before its command starts."""
    progress: Progress | None = None
    usage: Usage = Usage()
    ran_s: float | None = None
    """With the outcome, if its keeper saw it through. The scheduler may hear of the end much later."""
    listens: bool = False
    """It looks for a notice to suspend, so stopping it loses little."""


class NodeReport(Record):
    beat: str
    """Differs in every report. The nodes' clocks are not relied on."""
    version: str
    offer: Offer
    shards: dict[int, ShardReport]
    """By grant, those that have ended too."""
