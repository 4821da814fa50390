"""Inputs that give the target away, so that a model scores well in testing and fails in use."""

import numpy as np
import pandas as pd

from noria_components.tables.schema import Problem
from noria_components.tables.wording import flag, listed, quoted, warning

_SAMPLE_ROWS = 20_000
_FEWEST_ROWS = 20
# A column restates the target when it leaves less than this share of the target's variation unexplained.
_UNEXPLAINED = 0.02


def find_leaks(inputs: pd.DataFrame, target: pd.Series) -> list[Problem]:
    labelled = np.flatnonzero(target.notna())
    # Shuffled, so that the order of a file sorted by its target cannot pass for a pattern.
    rows = np.random.default_rng(0).permutation(labelled)[:_SAMPLE_ROWS]
    inputs, target = inputs.iloc[rows], target.iloc[rows]
    if len(target) < _FEWEST_ROWS or target.nunique() < 2:
        return []
    leaks = [
        warning(
            f"{quoted(name)} looks like a leak: it restates the target {quoted(str(target.name))}. "
            f"If it is not known at the time of predicting, leave it out with {flag('--drop', name)}.",
            name,
        )
        for name in inputs.columns
        if _restates(inputs[name], target)
    ]
    return leaks or _leaking_sum(inputs, target)


def _restates(column: pd.Series, target: pd.Series) -> bool:
    """Sort by the column, and see how often neighbouring rows still disagree about the target."""
    codes = pd.factorize(column, sort=True)[0]
    order = np.argsort(codes, kind="stable")
    if target.dtype.kind == "f":
        values = target.to_numpy()
        # A far tighter bar: a strong honest predictor of a number is common.
        gaps, chance = np.diff(values[order]) ** 2, 2 * values.var() / 10
    else:
        classes = pd.factorize(target)[0]
        gaps, chance = np.diff(classes[order]) != 0, 1 - ((np.bincount(classes) / len(classes)) ** 2).sum()
    alike = np.diff(codes[order]) == 0
    if alike.mean() >= 0.5:
        return bool(gaps[alike].mean() <= _UNEXPLAINED * chance)
    if column.dtype.kind not in "fM":
        return False
    if target.dtype.kind == "f":
        return bool(abs(np.corrcoef(pd.Series(codes).rank(), target.rank())[0, 1]) >= 0.999)
    # Even a perfect ordering changes class once at each border.
    return bool((gaps.sum() - (target.nunique() - 1)) / len(gaps) <= _UNEXPLAINED * chance)


def _leaking_sum(inputs: pd.DataFrame, target: pd.Series) -> list[Problem]:
    """Columns that add up to a numeric target, as the parts of a total do."""
    numbers = inputs.select_dtypes("float").dropna(axis="columns")
    numbers = numbers.loc[:, numbers.std() > 0]
    if target.dtype.kind != "f" or not 2 <= numbers.shape[1] <= min(200, len(target) // 4):
        return []
    x, y = ((numbers - numbers.mean()) / numbers.std()).to_numpy(), (target - target.mean()) / target.std()
    if not (np.isfinite(x).all() and np.isfinite(y).all()):
        return []
    weights = np.linalg.lstsq(x, y.to_numpy())[0]
    if np.var(y.to_numpy() - x @ weights) > 1e-8:
        return []
    names = list(numbers.columns[np.abs(weights) > 1e-3])
    fix = " ".join(flag("--drop", name) for name in names[:5])
    return [
        warning(
            f"{listed(names)} look like a leak: together they add up to the target "
            f"{quoted(str(target.name))}. If they are not known at the time of predicting, use {fix}.",
            names[0],
        )
    ]
