"""The even steps of a series. A time is a count of seconds since 1970, on the series' own clock."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from noria_core.records import Record

Integers = NDArray[np.int64]

MINUTE, HOUR, DAY, WEEK = 60, 3_600, 86_400, 604_800
MONTH = 2_629_746
_UNITS = (("week", WEEK), ("day", DAY), ("hour", HOUR), ("minute", MINUTE), ("second", 1))
_MONDAY = np.datetime64("1970-01-05")


class Cadence(Record):
    """Numbers the steps, so that neighbours differ by one: also Friday and Monday, or two months."""

    unit: Literal["second", "working-day", "month"] = "second"
    count: int = Field(1, ge=1, description="Units in a step.")
    shift: int = Field(0, description="Seconds from the start of a step's unit to its time.")
    first_month: int = Field(0, description="Of steps that span months, with January 1970 as 0.")
    weekdays: str = Field("1111111", pattern="^[01]{7}$", description="The working days, from Monday.")

    @property
    def seconds(self) -> int:
        """A step's usual length."""
        return {"second": 1, "working-day": DAY, "month": MONTH}[self.unit] * self.count

    @property
    def cycles(self) -> tuple[int, ...]:
        """How many steps make the day, the week or the year. The shortest comes first."""
        if self.unit == "working-day":
            return (self.weekdays.count("1"),)
        step, spans = (self.count, [12]) if self.unit == "month" else (self.count, [DAY, WEEK])
        if self.unit == "second" and (step >= DAY or step < 30):
            spans = [WEEK, 52 * WEEK] if step >= DAY else [MINUTE, HOUR]
        return tuple(span // step for span in spans if span > step and span % step == 0)

    def positions(self, times: Integers) -> Integers:
        """The number of the nearest step. A day off counts as the next working day."""
        centred = times - self.shift + self.seconds // 2
        if self.unit == "month":
            months = centred.astype("datetime64[s]").astype("datetime64[M]").astype(np.int64)
            return (months - self.first_month) // self.count
        if self.unit == "second":
            return centred // self.count
        days = np.busday_offset((centred // DAY).astype("datetime64[D]"), 0, "forward", self.weekdays)
        return np.busday_count(self._first_day, days, self.weekdays).astype(np.int64)

    def times(self, positions: Integers) -> Integers:
        if self.unit == "second":
            return positions * self.count + self.shift
        if self.unit == "month":
            starts = (positions * self.count + self.first_month).astype("datetime64[M]")
        else:
            starts = np.busday_offset(self._first_day, positions, weekmask=self.weekdays)
        return starts.astype("datetime64[s]").astype(np.int64) + self.shift

    def spell(self) -> str:
        """A step in words: "15 minutes"."""
        name, count = self.unit.replace("-", " "), self.count
        if self.unit == "second":
            name, count = next((name, count // size) for name, size in _UNITS if count % size == 0)
        return f"{count} {name}{'' if count == 1 else 's'}"

    @property
    def _first_day(self) -> np.datetime64:
        return _MONDAY + self.weekdays.index("1")


def spell_time(time: int) -> str:
    """For a message."""
    return str(np.datetime64(int(time), "s")).replace("T", " ").removesuffix(" 00:00:00")
