"""What `forecast.json` says about a forecasting model."""

from typing import Literal

from pydantic import Field

from noria_components.runtime.cadence import Cadence
from noria_components.runtime.manifest import FileName
from noria_core.records import Record

SETTINGS_FILE = "forecast.json"
HISTORY_FILE = "history.npz"

Format = Literal["filter", "trees", "lstm"]


class Known(Record):
    """An input whose future is known. A number is one channel, and a category one for each of its levels."""

    column: str
    levels: tuple[str, ...] = ()
    centre: float = 0.0
    scale: float = Field(1.0, gt=0)

    @property
    def width(self) -> int:
        return len(self.levels) or 1


class Layout(Record):
    """What every member reads and answers."""

    cadence: Cadence
    seasons: tuple[int, ...] = Field(description="The cycles that the data is long enough for, in steps.")
    back: int = Field(ge=2, description="The steps of history in a window.")
    ahead: int = Field(ge=1, description="The horizon, and the hour that daylight saving may skip in it.")
    known: tuple[Known, ...] = ()
    many: bool = Field(False, description="Whether there are series of different scales.")
    yearly: bool = Field(False, description="Whether the data is long enough to learn from the date.")
    signed: bool = Field(True, description="Otherwise no forecast is below 0.")

    @property
    def channels(self) -> int:
        return sum(one.width for one in self.known)

    @property
    def season(self) -> int:
        return self.seasons[0] if self.seasons else 1

    @property
    def replays(self) -> int:
        """How many horizons before an origin are forecast again, to see how well the model does of late."""
        return min(max(48 // self.ahead, 4), 12)


class Member(Record):
    algorithm: str
    weight: float
    format: Format
    file: FileName
    tested: FileName = Field(description="The same member before it learned from the test rows.")


class Intervals(Record):
    widths: tuple[float, ...] = Field(description="For each step, the margin as a multiple of the spread.")
    usual: float = Field(ge=0, description="The error as a share of the level, for a scant history.")


class Settings(Record):
    layout: Layout
    horizon: int = Field(ge=1)
    series: tuple[str, ...] = Field(description="In the order of their numbers in the history.")
    timezone: str | None = None
    utc: bool = Field(False, description="Whether the training's times came with offsets.")
    slack_s: int = Field(ge=0, description="How far from a step a time may lie.")
    end: int = Field(description="The last step that the members learned from.")
    members: tuple[Member, ...] = Field(min_length=1)
    intervals: Intervals
    tested_intervals: Intervals = Field(description="As they were before they took in the test's errors.")
