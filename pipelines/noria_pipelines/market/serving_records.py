"""What people send and see of how models are served."""

from datetime import datetime
from enum import StrEnum

from pydantic import Field

from noria_core.gateway.plans import MOST_LANES, Loading, Placement, Traffic
from noria_core.gateway.status import LaneStatus, ShadowStatus, Tier, VersionStatus
from noria_core.jobs.records import Slot
from noria_core.paging import Page, Search
from noria_core.records import Id, Input, Record
from noria_core.timetables import Hours, TimeZone


class CanaryShare(Input):
    percent: float = Field(gt=0, le=100, description="Of the calls that name no version.")


class VersionChoice(Input):
    version: Id


class Promotion(Input):
    version: Id | None = Field(None, description="By default the only canary, or else the shadow.")


class PlacementChange(Input):
    """What is left out stays as it is."""

    loading: Loading | None = Field(None, description="By default `timetable`, if one is given.")
    timetable: tuple[Hours, ...] | None = Field(None, max_length=50)
    timezone: TimeZone | None = None
    fewest_lanes: int | None = Field(None, ge=0, le=MOST_LANES, description="It raises `most_lanes` too.")
    most_lanes: int | None = Field(None, ge=0, le=MOST_LANES)
    cpus: float | None = Field(None, ge=0.1, le=1000)
    gpu: bool | None = None
    cluster: str | None = Field(None, max_length=100)


class ServingSearch(Search):
    tier: Tier | None = None


class ServedVersion(VersionStatus):
    """Its counts are those since the gateway started."""

    version: int
    live: bool
    percent: float = Field(description="Of the calls that name no version.")
    shadow: bool
    aliases: tuple[str, ...]
    problem: str | None = Field(description="Why it did not load.")


class LaneState(StrEnum):
    WAITING = "waiting"
    STARTING = "starting"  # It has its slot, and has yet to join the gateway.
    RUNNING = "running"
    STOPPING = "stopping"
    SUSPENDED = "suspended"


class OwnLane(Record):
    job: int
    state: LaneState
    pinned: bool = Field(description="If not, traffic added it, and it gives way to any other job.")
    slot: Slot | None
    reason: str = Field(description="Why it waits or stops, or why it does not use its GPU.")


class ModelServing(Record):
    model: str = Field(description="The name at the gateway.")
    workspace: str
    code: str
    name: str
    version: int = Field(description="The live one.")
    tier: Tier | None = Field(description="Its warmest version's. Null while the gateway does not serve it.")
    unloaded: bool = Field(description="By hand or by its timetable, so calls are refused.")
    memory_mb: float = Field(description="Of one copy of each version that is loaded.")
    calls_per_s: float
    waiting: int = Field(description="Calls in hand.")
    versions: tuple[ServedVersion, ...]
    traffic: Traffic
    shadow: ShadowStatus | None = Field(description="How the shadow compares, since it became one.")
    placement: Placement
    wanted_lanes: int
    lanes: tuple[OwnLane, ...]
    failed_job: int | None = Field(description="The lane whose failure keeps the next one waiting.")
    retry_at: datetime | None = Field(description="When that wait ends.")
    problems: tuple[str, ...]


class ListingServing(ModelServing):
    gateway_up: bool = Field(description="If not, only what the database knows is filled in.")
    other_versions: tuple[int, ...] = Field(description="Those that could be served too.")
    previous_version: int | None = Field(description="The one that rolling back leads to.")
    clusters: tuple[str, ...] = Field(description="Those that its lanes could be given.")


class Budget(Record):
    used_mb: float
    budget_mb: int


class ServingOverview(Record):
    gateway_up: bool = Field(description="If not, only what the database knows is filled in.")
    all_workspaces: bool = Field(description="A platform admin sees every workspace's models.")
    tiers: dict[Tier, int] = Field(description="How many of the models are in each.")
    calls_per_s: float
    memory: Budget = Field(description="Of the shared lanes, for all workspaces.")
    gpu_memory: Budget = Field(description="Of the lanes' slots, for all workspaces.")
    shared_lanes: tuple[LaneStatus, ...]
    with_lanes: tuple[ModelServing, ...] = Field(description="The models that have lanes of their own.")
    problems: tuple[str, ...]
    models: Page[ModelServing] = Field(description="The busiest first.")
