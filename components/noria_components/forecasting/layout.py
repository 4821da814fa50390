"""Chooses the horizon, the seasons and the length of a window, from the step and the series' lengths."""

import numpy as np

from noria_components.runtime.cadence import HOUR, MONTH, Cadence, Integers
from noria_components.runtime.forecasting.panel import Panel, series_of
from noria_components.runtime.forecasting.settings import Known, Layout
from noria_components.training.options import Options

MOST_HORIZON = 1_000
# One horizon to look back on, one to learn from and one to validate on.
HORIZONS_NEEDED = 3
_MOST_BACK = 4_032
_USUAL_HORIZON = 12
_LONGEST_USUAL_HORIZON = 96


def lengths_of(keys: Integers) -> Integers:
    """How many of the keys each series has. One that has none is left out."""
    counts = np.bincount(series_of(keys))
    return counts[counts > 0]


def choose_horizon(options: Options, cadence: Cadence, trained: Integers) -> int:
    """By default the shortest season, or less where the training values, given by their keys, are few."""
    usual = min(next(iter(cadence.cycles), _USUAL_HORIZON), _LONGEST_USUAL_HORIZON)
    return options.horizon or max(1, min(usual, int(lengths_of(trained).max(initial=0)) // HORIZONS_NEEDED))


def choose_layout(
    trained: Panel, cadence: Cadence, horizon: int, known: tuple[Known, ...], has_zone: bool
) -> Layout:
    lengths = np.sort(lengths_of(trained.keys))
    # The length of the series that the middle value is in: many stubs must not cut the others short.
    typical = int(lengths[np.searchsorted(lengths.cumsum(), lengths.sum() / 2)])
    seasons = tuple(cycle for cycle in cadence.cycles if 2 * cycle <= min(typical, _MOST_BACK))
    longest = max(seasons, default=1)
    wanted = min(4 * max(longest, horizon, 12), typical // 2, _MOST_BACK)
    return Layout(
        cadence=cadence,
        seasons=seasons,
        back=max(wanted // longest * longest, 2 * longest, 4),
        ahead=horizon + (HOUR // cadence.seconds if has_zone and cadence.seconds >= 60 else 0),
        known=known,
        many=len(lengths) > 1,
        yearly=typical * cadence.seconds >= 23 * MONTH,
        signed=bool(trained.values.min() < 0),
    )
