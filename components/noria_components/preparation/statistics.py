"""The figures that fill gaps and scale numbers. Each is frozen when it is first used."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping

from noria_components.preparation.engine import name
from noria_components.preparation.plan import Statistic
from noria_components.preparation.rows import Rows, cast
from noria_components.tables.wording import quoted
from noria_core.errors import Refusal

# An exact median holds every value in memory.
_MEDIAN_ROWS = 2_000_000
_AGGREGATES = {
    "mean": "avg(x)",
    "median": "median(x)",
    "z-score": "avg(x), stddev_pop(x)",
    "min-max": "min(x), max(x) - min(x)",
}


class Statistics:
    def __init__(self, frozen: Mapping[str, Statistic]) -> None:
        self.frozen = dict(frozen)
        self._history: dict[str, list[str]] = defaultdict(list)

    def note(self, column: str, change: str) -> None:
        """A figure is worked out afresh only once the steps that write its column have changed."""
        self._history[column].append(change)

    def of(self, rows: Rows, column: str, using: str) -> tuple[str, ...]:
        self.note(column, using)
        key = hashlib.sha256(repr((column, self._history[column])).encode()).hexdigest()[:16]
        if key not in self.frozen:
            if None in (values := rows.first(_query(rows, column, using))):
                raise Refusal(f"{quoted(column)} has no values yet, so it has no {using}.")
            self.frozen[key] = Statistic(column=column, using=using, values=tuple(map(str, values)))
        return self.frozen[key].values


def _query(rows: Rows, column: str, using: str) -> str:
    if using == "mode":
        cells = f"SELECT {name(column)} AS x FROM {rows.sql}"
        return (
            f"SELECT x::VARCHAR FROM ({cells}) WHERE x NOT NULL GROUP BY x ORDER BY count(*) DESC, x LIMIT 1"
        )
    cells = f"SELECT {cast(column, 'DOUBLE')} AS x FROM {rows.sql}"
    if using == "median":
        (filled,) = rows.first(f"SELECT count({name(column)}) FROM {rows.sql}")
        cells += f" WHERE hash({', '.join(map(name, rows.arrival))}) % {filled // _MEDIAN_ROWS + 1} = 0"
    return f"SELECT {_AGGREGATES[using]} FROM ({cells})"
