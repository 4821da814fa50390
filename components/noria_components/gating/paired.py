"""The paired test: a jackknife of the difference between two models, over blocks of rows.

For a mean of losses it is the t-test of the blocks' means. It also serves metrics that are no mean.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtr

from noria_components.gating.records import FEWEST_BLOCKS, Paired
from noria_components.gating.sheets import Mask, Sheet
from noria_components.training.measure import signed

Blocks = NDArray[np.intp]

_BLOCKS = 40
# Neighbours in time err alike, so stretches are few and long.
STRETCHES = 12


def blocks_of(groups: pd.Series, times: pd.Series | None = None, reach: int = 1) -> Blocks:
    """Stretches of time where there are enough times, or else whole groups, in the order of their hashes."""
    if times is None or times.nunique() < FEWEST_BLOCKS:
        return cut(groups, _BLOCKS)
    return cut(times, min(STRETCHES, max(FEWEST_BLOCKS, times.nunique() // reach)))


def cut(keys: pd.Series, count: int) -> Blocks:
    """Up to `count` runs of the sorted keys, of about one size. Equal keys stay together."""
    codes = keys.factorize(sort=True, use_na_sentinel=False)[0]
    sizes = np.bincount(codes)
    if len(sizes) <= count:
        return codes
    blocks: Blocks = ((sizes.cumsum() - sizes) * count // len(codes))[codes]
    return blocks


def compare(ours: Sheet, theirs: Sheet, blocks: Blocks) -> Paired:
    """`blocks` has the block of each result, which is the same on both sheets."""
    metric, names = ours.scores.metric, np.unique(blocks)
    gain, count = theirs.scores.loss - ours.scores.loss, len(names)
    error, p_better, p_worse = None, 1.0, 1.0
    if count >= FEWEST_BLOCKS:
        gains = np.array([_gain(ours, theirs, blocks != name) for name in names])
        # A metric that is undefined without some block rests on that one alone.
        if np.isfinite(gains).all():
            error = float(np.sqrt((count - 1) * gains.var()))
            p_better, p_worse = _chance(gain, error, count), _chance(-gain, error, count)
    return Paired(
        metric=metric,
        ours=ours.scores.value,
        theirs=theirs.scores.value,
        gain=gain,
        error=error,
        p_better=p_better,
        p_worse=p_worse,
        rows=ours.scores.rows,
        blocks=count,
    )


def _gain(ours: Sheet, theirs: Sheet, kept: Mask) -> float:
    """RMSE is tested by its square, which is a mean: the root would blow up the pull of one block."""
    own, other, both = ours.value(kept), theirs.value(kept), ours.scores.value + theirs.scores.value
    if ours.scores.metric == "rmse" and both:
        return (other**2 - own**2) / both
    return signed(ours.scores.metric, other - own)


def _chance(gain: float, error: float, blocks: int) -> float:
    """Where every block gains the same, it is that of as many coins falling alike."""
    if error:
        return float(stdtr(blocks - 1, -gain / error))
    return 0.5**blocks if gain > 0 else 1.0
