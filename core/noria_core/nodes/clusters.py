"""What clusters and nodes are: their purposes, their health, and the rules by which clusters change size."""

from datetime import datetime
from enum import StrEnum
from typing import Self
from zoneinfo import ZoneInfo

from pydantic import Field, model_validator

from noria_core.records import Input
from noria_core.timetables import Hours, TimeZone

HEAD = "head"
"""The node that the services run on."""
DEFAULT_POLICY = "response-time"
_MOST_NODES = 100_000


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


class Window(Hours):
    """Hours in which a cluster has at least `nodes`. One that ends before it starts runs past midnight."""

    nodes: int = Field(ge=0, le=_MOST_NODES)


class Scaling(Input):
    fewest_nodes: int = Field(0, ge=0, le=_MOST_NODES, description="It neither lends nor stops below this.")
    most_nodes: int | None = Field(None, ge=0, le=_MOST_NODES, description="It does not grow beyond this.")
    by_load: bool = Field(True, description="Grow while jobs wait for room.")
    lends: bool = Field(False, description="Other clusters may borrow its nodes.")
    idle_s: float = Field(600, ge=0, le=1e7, description="An extra node that is idle this long goes.")
    timetable: tuple[Window, ...] = Field((), max_length=50)
    timezone: TimeZone = Field("UTC", description="The timetable's, such as Asia/Shanghai.")

    @model_validator(mode="after")
    def _possible(self) -> Self:
        asked = max([self.fewest_nodes, *(window.nodes for window in self.timetable)])
        if self.most_nodes is not None and asked > self.most_nodes:
            raise ValueError(f"it asks for {asked} nodes, and allows {self.most_nodes} at most")
        return self

    def floor(self, now: datetime) -> int:
        local = now.astimezone(ZoneInfo(self.timezone))
        return max([self.fewest_nodes, *(window.nodes for window in self.timetable if window.holds(local))])
