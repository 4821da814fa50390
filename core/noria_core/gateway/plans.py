"""What an owner decides about a served model: which versions answer, and where it is kept."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from pydantic import Field, model_validator

from noria_core.jobs.records import INFERENCE_CLUSTER
from noria_core.records import Id, Input
from noria_core.timetables import Hours, TimeZone

LIVE, LATEST = "live", "latest"
"""The aliases that every model has."""
MOST_LANES = 64

Alias = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_-]{0,31}$")]


class Traffic(Input):
    canary: dict[Id, Annotated[float, Field(gt=0, le=100)]] = Field(
        {}, max_length=8, description="By version, its percentage of the calls that name none."
    )
    shadow: Id | None = Field(None, description="It gets a copy of those calls, and nobody sees its answers.")
    aliases: dict[Alias, Id] = Field({}, max_length=32, description="Names for versions.")

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if round(sum(self.canary.values()), 6) > 100:
            raise ValueError("the canaries' percentages add up to more than 100")
        if self.aliases.keys() & {LIVE, LATEST}:
            raise ValueError(f'the aliases "{LIVE}" and "{LATEST}" are built in')
        return self


class Loading(StrEnum):
    ON_DEMAND = "on-demand"  # Loaded by a call, and evicted when others need the memory.
    LOADED = "loaded"  # Never evicted.
    UNLOADED = "unloaded"  # Takes no memory, and calls are refused.
    TIMETABLE = "timetable"  # Loaded in its hours, and unloaded outside them.


class Placement(Input):
    loading: Loading = Loading.ON_DEMAND
    timetable: tuple[Hours, ...] = Field((), max_length=50)
    timezone: TimeZone = Field("UTC", description="The timetable's, such as Asia/Shanghai.")
    fewest_lanes: int = Field(0, ge=0, le=MOST_LANES, description="Lanes of its own, even when it is quiet.")
    most_lanes: int = Field(2, ge=0, le=MOST_LANES, description="With 0 it always shares a lane.")
    cpus: float = Field(1, ge=0.1, le=1000, description="For each lane of its own.")
    gpu: bool = Field(True, description="Whether a neural model's own lanes take a share of a GPU, if any.")
    cluster: str = Field(INFERENCE_CLUSTER, max_length=100, description="Where its own lanes run.")

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.fewest_lanes > self.most_lanes:
            raise ValueError(f"it asks for {self.fewest_lanes} lanes, and allows {self.most_lanes} at most")
        if self.loading is Loading.TIMETABLE and not self.timetable:
            raise ValueError("give the hours in which it is loaded")
        return self

    def loading_at(self, now: datetime) -> Loading:
        if self.loading is not Loading.TIMETABLE:
            return self.loading
        local = now.astimezone(ZoneInfo(self.timezone))
        return Loading.LOADED if any(hours.holds(local) for hours in self.timetable) else Loading.UNLOADED


class Period(StrEnum):
    """Days and months are those of UTC."""

    DAY = "day"
    MONTH = "month"
    EVER = "ever"


class Limits(Input):
    """What one subscription may use, over all its keys."""

    per_minute: int | None = Field(None, ge=1, le=10**9, description="Calls a minute.")
    quota: int | None = Field(None, ge=0, le=10**15, description="Answered calls in each period.")
    period: Period = Period.MONTH
