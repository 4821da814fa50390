"""Joins a feature set to a table as of each row's time, and lists the same events for the set's store."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from zoneinfo import ZoneInfo

import duckdb
import numpy as np
import pandas as pd

from noria_components.features.cells import key_of, microseconds, on_clock
from noria_components.training.evaluation import row_batches

# Only keys, times and places go through SQL, so no user's name does, and each feature keeps its type.
_AS_OF = """
    SELECT asked.place AS asked, events.place AS found
    FROM asked ASOF JOIN events ON asked.key = events.key AND asked.moment >= events.moment
    WHERE asked.moment - events.moment <= ?
"""
_CLOSED = {"enable_external_access": False, "autoinstall_known_extensions": False}


@dataclass(frozen=True, eq=False)
class Timeline:
    """A table whose rows are each about a key at a time. Its times are on the clock of `timezone`."""

    frame: pd.DataFrame
    key: str
    time: str
    timezone: str

    @cached_property
    def points(self) -> pd.DataFrame:
        """The `key`, `moment` and `place` of each row that has a key and a time."""
        zone = ZoneInfo(self.timezone)
        key_codes, keys = self.frame[self.key].factorize()
        time_codes, times = self.frame[self.time].factorize()
        places = np.flatnonzero((key_codes >= 0) & (time_codes >= 0))
        moments = [microseconds(on_clock(one, zone)) for one in pd.DatetimeIndex(times).to_pydatetime()]
        columns = {
            "key": pd.array([key_of(one) for one in keys.tolist()], dtype="str").take(key_codes[places]),
            "moment": np.array(moments, dtype=np.int64)[time_codes[places]],
            "place": places,
        }
        return pd.DataFrame(columns).dropna()

    @cached_property
    def events(self) -> pd.DataFrame:
        """Of rows with the same key and time, the last one counts: it is a correction."""
        return self.points.drop_duplicates(["key", "moment"], keep="last").sort_values(["key", "moment"])

    def stored(self, columns: Sequence[str]) -> Iterator[tuple[str, int, list[object]]]:
        batches = row_batches(self.frame[list(columns)].iloc[self.events["place"]])
        cells = (list(row.values()) for batch in batches for row in batch)
        return zip(self.events["key"], self.events["moment"], cells, strict=True)


def as_of(rows: Timeline, history: Timeline, columns: Sequence[str], max_age_us: int) -> pd.DataFrame:
    """For each row, these columns of its key's last event that is not later than the row, nor too old."""
    places = np.full(len(rows.frame), -1, dtype=np.intp)
    with duckdb.connect(config=dict(_CLOSED)) as database:
        database.register("asked", rows.points)
        database.register("events", history.events)
        found = database.execute(_AS_OF, [max_age_us]).fetchnumpy()
    places[found["asked"]] = found["found"]
    taken = {name: history.frame[name].array.take(places, allow_fill=True) for name in columns}
    return pd.DataFrame(taken, index=rows.frame.index)
