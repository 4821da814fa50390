"""Finds the step of series from their times, in spite of gaps and of clocks that run a little late."""

import numpy as np

from noria_components.runtime.cadence import DAY, HOUR, MINUTE, MONTH, WEEK, Cadence, Integers

_ROUND_STEPS = np.array(
    [1, 2, 5, 10, 15, 20, 30]
    + [minutes * MINUTE for minutes in (1, 2, 3, 5, 10, 15, 20, 30)]
    + [hours * HOUR for hours in (1, 2, 3, 4, 6, 8, 12)]
    + [DAY, WEEK, 2 * WEEK]
    + [months * MONTH for months in (1, 2, 3, 4, 6, 12)]
)
# How far a distance may be from a round step. February is 8% short of the mean month.
_NEAR = 0.12
# A weekday that never occurs is a day off, if the others occur this often.
_WEEKS_OF_EVIDENCE = 3


def find_cadence(times: Integers, distances: Integers) -> Cadence:
    """`distances` are those between neighbours of one series, and are all above 0."""
    if not len(distances):
        return Cadence(count=DAY)
    exact, share = _commonest(distances)
    lengths, places = np.unique(distances, return_inverse=True)
    nearest = _ROUND_STEPS[np.abs(np.log(lengths[:, None] / _ROUND_STEPS)).argmin(axis=1)]
    step = _commonest(np.where(np.abs(lengths / nearest - 1) < _NEAR, nearest, lengths)[places])[0]
    # Every 28 or 30 days is not monthly, and every 55 minutes is not hourly.
    if share > (0.9 if step % MONTH == 0 else 0.5) and exact < 365 * DAY:
        step = exact
    if step % MONTH == 0:
        return _monthly(times, step // MONTH)
    shift = _shift(times, step)
    if step == DAY:
        days = np.unique((times - shift + DAY // 2) // DAY)
        counts = np.bincount((days + 3) % 7, minlength=7)
        if not counts.all() and np.median(counts[counts > 0]) >= _WEEKS_OF_EVIDENCE:
            weekdays = "".join("1" if count else "0" for count in counts)
            return Cadence(unit="working-day", shift=shift, weekdays=weekdays)
    return Cadence(count=step, shift=shift)


def _commonest(numbers: Integers) -> tuple[int, float]:
    """The smallest of the most frequent numbers, and its share."""
    values, counts = np.unique(numbers, return_counts=True)
    return int(values[counts.argmax()]), counts.max() / len(numbers)


def _shift(times: Integers, step: int) -> int:
    shift, share = _commonest(times % step)
    if share > 0.3:
        return shift
    # A mean on the circle, since times that scatter around a full hour have remainders at both ends.
    angle = np.angle(np.exp(2j * np.pi * (times % step) / step).mean())
    return round(float(angle) / (2 * np.pi) * step) % step


def _monthly(times: Integers, count: int) -> Cadence:
    """Times keep their distance either from the month's start or, as the last day does, from its end."""
    months = times.astype("datetime64[s]").astype("datetime64[M]").astype(np.int64)
    readings = []
    for anchors in (months, months + 1):
        shift, share = _commonest(times - Cadence(unit="month").times(anchors))
        first = _commonest(anchors % count)[0]
        readings.append((share, Cadence(unit="month", count=count, shift=shift, first_month=first)))
    return max(readings, key=lambda reading: (reading[0], -abs(reading[1].shift)))[1]
