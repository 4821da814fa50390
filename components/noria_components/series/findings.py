"""What there is to say about the times of series: their step, gaps, repeats and changes of the clock."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from noria_components.runtime.cadence import DAY, HOUR, Integers, spell_time
from noria_components.series.ordering import Ordered, came_with_offsets
from noria_components.tables.schema import Problem
from noria_components.tables.table import Table
from noria_components.tables.wording import counted, flag, listed, note, quoted, warning

_MANY = 0.2
_EPOCH = datetime.fromisoformat("1970-01-01")


def describe_times(
    table: Table, ordered: Ordered, time: str, series: str | None, timezone: str | None = None
) -> Iterator[Problem]:
    """What holds for every kind. What becomes of gaps and repeats is for the kind to say."""
    if unplaced := len(table.frame) - len(ordered.rows):
        names = " or ".join(quoted(name) for name in (time, series) if name)
        yield warning(f"{names} is empty in {counted(unplaced, 'row')}, which training leaves out.", time)
    if not len(ordered.rows):
        return
    count = f"{len(ordered.names):,} series" if series else "One series"
    span = f"from {spell_time(ordered.times.min())} to {spell_time(ordered.times.max())}"
    yield note(f"{count} {span}, in steps of {ordered.cadence.spell()}.", time)
    # In an hour that daylight saving repeats, a sorted file goes back in time too.
    if not (np.diff(ordered.rows) > 0)[ordered.follows & ~_beside_repeats(ordered)].all():
        yield note("The rows are not in order of time, and are sorted.", time)
    yield from _alike(ordered.names, series)
    yield from _clock(table, ordered, time, timezone)


def repeated(ordered: Ordered) -> Integers:
    """The places in `ordered` of the rows that share their step with the row before."""
    return np.flatnonzero(ordered.follows & (np.diff(ordered.positions) == 0)) + 1


def missing_series(table: Table, ordered: Ordered, time: str, taken: tuple[str | None, ...]) -> str | None:
    """Advice for a table in which another column tells most of the repeated times apart."""
    if (repeats := len(repeated(ordered))) <= _MANY * len(ordered.rows):
        return None
    frame = table.frame.iloc[ordered.rows]
    others = [name for name in frame.columns if name not in (time, *taken)]
    for _, name in sorted((frame[name].nunique(), name) for name in others):
        lasts = frame[name].nunique() <= len(frame) / 5
        if lasts and frame.duplicated([time, name]).sum() <= 0.1 * repeats:
            return (
                f"{counted(repeats, 'row')} repeat the time of another, and {quoted(name)} tells them apart. "
                f"If it names the series, pass {flag('--series', name)}."
            )
    return None


def _alike(names: tuple[str, ...], series: str | None) -> Iterator[Problem]:
    spellings = defaultdict(list)
    for name in names:
        spellings[re.sub(r"[\s\x00-\x1f]", "", name).casefold()].append(name)
    if twins := [name for same in spellings.values() if len(same) > 1 for name in same]:
        fix = "Each is a series of its own. If they are one, spell them alike."
        yield warning(f"Some names differ only in case or spacing: {listed(twins)}. {fix}", series)


def _beside_repeats(ordered: Ordered) -> NDArray[np.bool_]:
    return np.isin(np.arange(len(ordered.rows) - 1), repeated(ordered))


def _clock(table: Table, ordered: Ordered, time: str, timezone: str | None) -> Iterator[Problem]:
    if came_with_offsets(table, time):
        if not timezone:
            fix = "If the days follow a clock with daylight saving, name its zone with --timezone."
            yield note(f"{quoted(time)} has offsets or is Unix time, and is read in UTC. {fix}", time)
            return
        yield note(
            f"{quoted(time)} has offsets or is Unix time, and is put on the clock of {timezone}.", time
        )
    if ordered.cadence.seconds > HOUR:
        return
    twice = np.unique(ordered.times[repeated(ordered)])
    if changes := [moment for moment in twice[:2_000].tolist() if _is_set_back(moment, twice, timezone)]:
        fix = "" if timezone else " Name the zone with --timezone, so that requests can carry offsets."
        yield note(
            f"{spell_time(changes[0])} occurs twice, as when daylight saving ends. Steps follow the local "
            f"clock, on which that hour is repeated and one in spring is missing.{fix}",
            time,
        )


def _is_set_back(time: int, twice: Integers, timezone: str | None) -> bool:
    moment = _EPOCH + timedelta(seconds=time)
    if timezone:
        local = moment.replace(tzinfo=ZoneInfo(timezone))
        return local.utcoffset() > local.replace(fold=1).utcoffset()  # type: ignore[operator]
    # Without a zone: one hour in the night to a Sunday in spring or autumn, and no other that day.
    alone = np.ptp(twice[np.abs(twice - time) < DAY]) < HOUR
    return bool(alone and moment.weekday() == 6 and moment.hour < 4 and moment.month in (3, 4, 9, 10, 11))
