"""What trees and networks read beside the history itself: lags by season, and the calendar."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noria_components.runtime.cadence import DAY, MONTH, WEEK, Integers
from noria_components.runtime.forecasting.settings import Layout
from noria_components.runtime.forecasting.windows import Floats, Windows

_CYCLES = 4
_YEAR = 12 * MONTH


def lag_features(windows: Windows, steps: Integers, seasonal: bool) -> tuple[Floats, Floats]:
    """For some `steps` of each window, counted from 0: the features, and the guess that trees correct.

    That guess is the latest value or, if `seasonal`, the median of that time in the latest seasons.
    """
    layout, past = windows.layout, windows.view().past
    last = past[:, -1:]
    cycles = [_earlier(past, steps, season) for season in layout.seasons]
    guess = np.median(cycles[-1], axis=0) if seasonal and cycles else np.broadcast_to(last, steps.shape)
    columns: list[NDArray[Any]] = [steps, guess, last, last - guess]
    columns += [last - past[:, -1 - lag, None] for lag in (1, 2, 3, 6) if lag < layout.back]
    spans = sorted({4, 12, *layout.seasons})
    columns += [past[:, -span:].mean(axis=1, keepdims=True) - guess for span in spans]
    columns.append(np.abs(np.diff(past[:, -max(layout.season, 6) :])).mean(axis=1, keepdims=True))
    for season, earlier in zip(layout.seasons, cycles, strict=True):
        columns += _seasonal(past, season, earlier, guess)
    columns += _calendar(layout, np.take_along_axis(windows.times, steps + 1, axis=1))
    columns += _known(windows, steps)
    features = np.empty((len(columns), *steps.shape), dtype=np.float32)
    for number, column in enumerate(columns):
        features[number] = column
    return np.ascontiguousarray(features.reshape(len(columns), -1).T), guess


def patches(windows: Windows, width: int, count: int) -> Floats:
    """The latest `count` stretches of `width` steps, each with the origin's place in the calendar."""
    past = windows.view().past
    stretches = (past[:, -width * count :] - past[:, -1:]).reshape(len(past), count, width)
    spans = [DAY, DAY // 2, WEEK, WEEK // 2, *([_YEAR] if windows.layout.yearly else [])]
    lasting = np.array([span for span in spans if span > windows.layout.cadence.seconds], dtype=np.int64)
    angles = 2 * np.pi * (windows.times[:, :1] % lasting) / lasting
    fixed = np.hstack((np.sin(angles), np.cos(angles), past[:, -1:]))[:, None].repeat(count, axis=1)
    return np.concatenate((stretches, fixed), axis=2, dtype=np.float32)


def _earlier(past: Floats, steps: Integers, season: int) -> Floats:
    """The values at each step's time of the season, in the latest seasons. The latest comes first."""
    back = past.shape[1]
    latest = back - season + steps % season
    count = min(_CYCLES, back // season)
    return np.stack([np.take_along_axis(past, latest - season * ago, axis=1) for ago in range(count)])


def _seasonal(past: Floats, season: int, earlier: Floats, guess: Floats) -> Iterator[Floats]:
    usual = np.median(earlier, axis=0)
    yield from (one - guess for one in (*earlier[:2], usual))
    yield np.ptp(earlier, axis=0)
    agos = range(1, min(_CYCLES, past.shape[1] // season - 1) + 1)
    # How far the latest steps lie from their own usual values, which tends to last.
    before = np.median([past[:, -season * (ago + 1) : -season * ago] for ago in agos], axis=0)
    surprise = past[:, -season:] - before
    yield usual + surprise[:, -1:] - guess
    yield earlier[0] + past[:, -1:] - past[:, -1 - season, None] - guess
    for span in sorted({1, min(4, season), max(1, season // 7), season}):
        yield surprise[:, -span:].mean(axis=1, keepdims=True)


def _calendar(layout: Layout, times: Integers) -> Iterator[Integers]:
    if layout.cadence.seconds < DAY:
        yield times % DAY
    if layout.cadence.seconds < WEEK:
        yield (times // DAY + 3) % 7
    if layout.yearly:
        days = times.astype("datetime64[s]").astype("datetime64[D]")
        yield from ((days - days.astype(f"datetime64[{unit}]")).astype(np.int64) for unit in "MY")


def _known(windows: Windows, steps: Integers) -> Iterator[Floats]:
    back, season = windows.layout.back, windows.layout.season
    for channel in range(windows.layout.channels):
        known = windows.known[:, :, channel]
        then = np.take_along_axis(known, back + steps, axis=1)
        yield then + windows.known_level[:, :, channel]
        yield then - known[:, back - 1, None]
        yield then - np.take_along_axis(known, back - season + steps % season, axis=1)
