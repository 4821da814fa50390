"""What people send and see of clusters, nodes and quotas."""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Self

from pydantic import Field, model_validator

from noria_core.jobs.records import TRAINING_CLUSTER
from noria_core.jobs.resources import Size
from noria_core.nodes.clusters import DEFAULT_POLICY, ClusterPurpose, Health, Scaling
from noria_core.nodes.records import Offer
from noria_core.paging import Search
from noria_core.records import Description, Input, Name, Record
from noria_pipelines.jobs.records import JobView

_Seconds = Annotated[float, Field(ge=1, le=1e8)]
_Amount = Annotated[float, Field(ge=0, le=1e6)]
_Level = Annotated[int, Field(ge=0, le=100)]
_Clusters = Annotated[tuple[Name, ...], Field(min_length=1, max_length=50)]


class NewCluster(Input):
    code: Name
    purpose: ClusterPurpose = ClusterPurpose.TRAINING
    description: Description = ""
    policy: Name = DEFAULT_POLICY
    scaling: Scaling = Scaling()
    long_wait_s: _Seconds = Field(600, description="A shard that waits longer is highlighted.")
    long_run_s: _Seconds = Field(86_400, description="So is one that runs longer.")


class ClusterChange(Input):
    purpose: ClusterPurpose | None = None
    description: Description | None = None
    policy: Name | None = None
    scaling: Scaling | None = Field(None, description="Replaces all of it.")
    long_wait_s: _Seconds | None = None
    long_run_s: _Seconds | None = None


class QuotaTerms(Input):
    gpus: _Amount = Field(0, description="What the workspace can count on, and take back from borrowers.")
    cpus: _Amount = 0
    weight: float = Field(1, ge=0.001, le=1000, description="Its part in what is left over.")
    most_gpus: _Amount | None = Field(None, description="What it may use with borrowing. By default, all.")
    most_cpus: _Amount | None = None

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        for sure, most in ((self.gpus, self.most_gpus), (self.cpus, self.most_cpus)):
            if most is not None and most < sure:
                raise ValueError(f"a limit of {most:g} is below the quota of {sure:g}")
        return self


class NewNode(Input):
    """The resources that are declared here count until it joins, and reports its own."""

    name: Name
    clusters: _Clusters = (TRAINING_CLUSTER,)
    description: Description = ""
    level: _Level = Field(0, description="Jobs go to the lowest level that they accept.")
    on_demand: bool = Field(False, description="The setting scale_hook starts and stops it.")
    cpus: int = Field(0, ge=0, le=100_000)
    memory: Size | None = None
    disk: Size | None = None
    gpus: int = Field(0, ge=0, le=64)
    gpu_model: Name = "GPU"
    gpu_memory: Size | None = None


class NodeChange(Input):
    clusters: _Clusters | None = None
    description: Description | None = None
    level: _Level | None = None
    set_aside: tuple[int, ...] | None = Field(None, max_length=64, description="GPUs to keep jobs off.")


class NodeSearch(Search):
    health: Health | None = None


class JoinTicket(Record):
    node: str
    token: str = Field(description="It is shown only now.")
    command: str = Field(description="To run on the node.")
    expires_at: datetime | None


class Joining(Input):
    token: str = Field(max_length=200)
    version: str = Field(max_length=100)
    address: str = Field(pattern=r"^[A-Za-z0-9:][A-Za-z0-9.:-]*$", max_length=253)
    offer: Offer


class Joined(Record):
    name: str
    redis_url: str


class Amounts(Record):
    cpus: float = 0
    memory_mb: float = 0
    disk_mb: float = 0
    gpus: float = 0
    gpu_memory_mb: float = 0

    @classmethod
    def sum(cls, parts: Iterable["Amounts"]) -> "Amounts":
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(**{name: round(sum(one), 3) for name, one in zip(cls.model_fields, columns, strict=False)})


class Capacity(Record):
    """Free is what a job could get, so it leaves out suspended and unhealthy nodes, and cards set aside."""

    total: Amounts
    used: Amounts
    free: Amounts


class GpuView(Record):
    number: int
    vendor: str
    model: str
    memory_mb: int
    used: float = Field(description="The fraction that is granted.")
    used_mb: int
    foreign_mb: int = Field(description="Held by processes that Noria did not start.")
    free: float
    set_aside: bool
    shards: int


class NodeView(Capacity):
    name: str
    description: str
    level: int
    clusters: tuple[str, ...]
    lent_to: str | None
    suspended: bool
    health: Health
    trouble: str
    on_demand: bool
    address: str
    seen_at: datetime | None
    engines: tuple[str, ...]
    limits: str
    gpus: tuple[GpuView, ...]
    shards: int


class WorkspaceShare(Record):
    workspace: str
    quota: QuotaTerms | None
    used: Amounts
    borrowed_gpus: float = Field(description="In use beyond its quota.")
    free_gpus: float = Field(description="Of its quota, not in use.")
    waiting: int


class ClusterView(Capacity):
    code: str
    purpose: ClusterPurpose
    description: str
    policy: str
    scaling: Scaling
    long_wait_s: float
    long_run_s: float
    nodes: int
    healthy_nodes: int
    unhealthy_nodes: int
    running: int
    waiting: int
    workspaces: tuple[WorkspaceShare, ...] = Field(description="Those that you may read.")


class Spending(Record):
    workspace: str
    gpu_hours: float
    cpu_hours: float
    jobs: int


class Period(Input):
    days: int = Field(30, ge=1, le=3660)


class Overview(Capacity):
    clusters: tuple[ClusterView, ...]
    nodes: tuple[NodeView, ...]
    running: tuple[JobView, ...] = Field(description="Of the workspaces that you may read; 200 at most.")
    queue: tuple[JobView, ...] = Field(description="The same, in order. Suspended jobs come last.")
