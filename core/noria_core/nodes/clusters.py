"""What clusters and nodes are: their purposes, their health, and the rules by which clusters change size."""

from datetime import datetime, time, timedelta
from enum import StrEnum
from typing import Literal, Self, get_args
from zoneinfo import ZoneInfo, available_timezones

from pydantic import Field, field_validator, model_validator

from noria_core.records import Input

HEAD = "head"
"""The node that the services run on."""
DEFAULT_POLICY = "response-time"
_MOST_NODES = 100_000

Day = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
DAYS: tuple[Day, ...] = get_args(Day)


class ClusterPurpose(StrEnum):
    TRAINING = "training"
    INFERENCE = "inference"


class Health(StrEnum):
    JOINING = "joining"
    HEALTHY = "healthy"
    UNHEALTHY = "unhealthy"
    # Only a node that the hook starts and stops has these.
    OFF = "off"
    STARTING = "starting"
    STOPPING = "stopping"


class Window(Input):
    """Hours in which a cluster has at least `nodes`. One that ends before it starts runs past midnight."""

    days: tuple[Day, ...] = Field(DAYS, min_length=1, description="On which it starts.")
    start: time
    end: time
    nodes: int = Field(ge=0, le=_MOST_NODES)

    @field_validator("start", "end")
    @classmethod
    def _local(cls, moment: time) -> time:
        if moment.tzinfo:
            raise ValueError("give the time without a zone, and set the timezone beside the timetable")
        return moment

    def holds(self, local: datetime) -> bool:
        today, yesterday = DAYS[local.weekday()], DAYS[(local - timedelta(days=1)).weekday()]
        if self.start < self.end:
            return today in self.days and self.start <= local.time() < self.end
        return (
            today if local.time() >= self.start else yesterday if local.time() < self.end else ""
        ) in self.days


class Scaling(Input):
    fewest_nodes: int = Field(0, ge=0, le=_MOST_NODES, description="It neither lends nor stops below this.")
    most_nodes: int | None = Field(None, ge=0, le=_MOST_NODES, description="It does not grow beyond this.")
    by_load: bool = Field(True, description="Grow while jobs wait for room.")
    lends: bool = Field(False, description="Other clusters may borrow its nodes.")
    idle_s: float = Field(600, ge=0, le=1e7, description="An extra node that is idle this long goes.")
    timetable: tuple[Window, ...] = Field((), max_length=50)
    timezone: str = Field("UTC", description="The timetable's, such as Asia/Shanghai.")

    @field_validator("timezone")
    @classmethod
    def _known(cls, name: str) -> str:
        if name != "UTC" and name not in available_timezones():
            raise ValueError("name a time zone such as UTC or Asia/Shanghai")
        return name

    @model_validator(mode="after")
    def _possible(self) -> Self:
        asked = max([self.fewest_nodes, *(window.nodes for window in self.timetable)])
        if self.most_nodes is not None and asked > self.most_nodes:
            raise ValueError(f"it asks for {asked} nodes, and allows {self.most_nodes} at most")
        return self

    def floor(self, now: datetime) -> int:
        local = now.astimezone(ZoneInfo(self.timezone))
        return max([self.fewest_nodes, *(window.nodes for window in self.timetable if window.holds(local))])
