"""Times in requests and answers. Steps follow the local clock, as people's days do."""

from datetime import datetime, timedelta

import numpy as np

from noria_components.runtime.cadence import DAY, HOUR
from noria_components.runtime.forecasting.settings import Settings
from noria_components.runtime.periods import read_local_time, zone_of

_EPOCH = datetime.fromisoformat("1970-01-01")
_SECOND = timedelta(seconds=1)


class Clock:
    def __init__(self, settings: Settings, na: frozenset[str]) -> None:
        self._na, self._cadence, self._horizon = na, settings.layout.cadence, settings.horizon
        self._ahead = settings.layout.ahead
        self._zone = zone_of(settings.timezone, settings.utc)

    def read(self, cell: object) -> int | None:
        """Seconds on the series' clock."""
        moment = read_local_time(cell, self._na, self._zone)
        return None if moment is None else round((moment - _EPOCH) / _SECOND)

    def following(self, position: int) -> list[tuple[int, str]]:
        """The horizon after a step: each time in ISO form, and its step counted from 0."""
        times = self._cadence.times(position + 1 + np.arange(self._ahead))
        if not self._zone:
            is_daily = self._cadence.seconds >= DAY and not (times % DAY).any()
            spelt = np.datetime_as_string(times.astype("datetime64[s]"), "D" if is_daily else "s")
            return list(enumerate(spelt.tolist()))
        found = [
            (moment.timestamp(), step, moment.isoformat())
            for step, time in enumerate(times.tolist())
            for moment in self._occurrences((_EPOCH + time * _SECOND).replace(tzinfo=self._zone))
        ]
        return [(step, text) for _, step, text in sorted(found)[: self._horizon]]

    def _occurrences(self, moment: datetime) -> list[datetime]:
        """Where daylight saving begins or ends, a time on the clock occurs never or twice."""
        again = moment.replace(fold=1)
        later = again.timestamp() - moment.timestamp()
        if not later or self._cadence.seconds > HOUR:
            return [moment]
        return [moment, again] if later > 0 else []
