"""Tries detectors on the latest rows of some series, and fits the chosen ones to all."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from optuna.trial import BaseTrial

from noria_components.anomalies.labels import marks
from noria_components.anomalies.planting import Planter
from noria_components.anomalies.quality import Proof, scaled
from noria_components.anomalies.seasons import History, choose_season, fit_season
from noria_components.points.cells import LEAST_ROWS, cells_of
from noria_components.runtime.anomalies.predictor import Timing
from noria_components.runtime.anomalies.series import LEVEL, SHIFT, SPREAD, Residuals, measure, statistic
from noria_components.runtime.arrays import Arrays
from noria_components.runtime.cadence import Integers
from noria_components.runtime.manifest import CategoryStep, DateStep, Matrix, NumberStep, Row, Step
from noria_components.series.ordering import Ordered
from noria_components.tables.table import Table
from noria_components.tables.wording import listed
from noria_components.training.records import Params, TrainingSpec
from noria_core.errors import Refusal

_STRETCHES = 300
# Cells that the search and the final fit read for each second of the budget, and at least.
_SEARCHED, _LEAST_SEARCHED, _MOST_SEARCHED = 1500, 20_000, 80_000
_FITTED, _LEAST_FITTED = 15_000, 100_000
_LEAST_KEPT_ROWS = 200
LONGEST_WINDOW, LONGEST_REFERENCE = 128, 1024


class SeriesBench:
    def __init__(
        self, table: Table, ordered: Ordered, learning: NDArray[np.bool_], spec: TrainingSpec
    ) -> None:
        watched = [NumberStep(column=name) for name in spec.inputs if name not in (spec.time, spec.series)]
        places, names, short = _kept(
            ordered, learning, max(_FITTED * spec.budget_s, _LEAST_FITTED) / len(watched)
        )
        named = [CategoryStep(column=spec.series, levels=names, coded=len(names))] if spec.series else []
        self.steps: Sequence[Step] = [DateStep(column=str(spec.time)), *named, *watched]
        unwatched = f"Series with under {LEAST_ROWS} training rows are treated as new: {listed(short)}."
        self.warnings: Sequence[str] = [unwatched] if short else []
        self._cadence, self._timezone = ordered.cadence, spec.options.timezone

        rows, series = ordered.rows[places], np.unique(ordered.series[places], return_inverse=True)[1]
        known, cleared = (one[rows] for one in marks(table.frame, spec.target, spec.options.positive))
        values = cells_of(table.frame.iloc[rows], watched)
        history = History(np.where(known[:, None], np.nan, values), series, ordered.positions[places])
        cells = np.clip(_SEARCHED * spec.budget_s, _LEAST_SEARCHED, _MOST_SEARCHED)
        tried = _sample(series, known | cleared, int(cells / len(watched)), spec.seed)
        local = np.unique(series[tried], return_inverse=True)[1]
        season = choose_season(
            History(history.values[tried], local, history.positions[tried]), ordered.cadence, len(names)
        )
        self._seasons, self._all = fit_season(history, season, values)
        self._normal = np.flatnonzero(~known)

        valued = ~np.isnan(values[tried]).all(axis=1)
        self._tried_normal, self._tried_known = tried[valued & ~known[tried]], tried[valued & known[tried]]
        planted = Planter(values[tried], local, ~known[tried], spec.seed).copies(_STRETCHES, 20 * len(tried))
        if not planted:
            raise Refusal("The training rows hold no numbers to watch. Add rows with values.")
        jitter, before = self._seasons["jitter"][series[tried]], self._all.before[tried]
        before = np.minimum(before, np.arange(len(tried)) - np.searchsorted(local, local))
        part = Residuals(self._all.values[tried], self._all.noise[tried], series[tried], before)
        self._planted = [
            (replace(part, values=part.values + (one.values - values[tried]) / jitter), one.scored.ravel())
            for one in planted
        ]
        kinds = np.concatenate([one.kinds for one in planted])
        self.proof = Proof(cleared[self._tried_normal], len(self._tried_known), kinds)

        length = int(np.median(np.bincount(series)))
        self._window, self._reference = np.clip(
            [length // 20, length // 4], 4, [LONGEST_WINDOW, LONGEST_REFERENCE]
        )
        self._joint = len(watched) > 1
        self.guards: Mapping[str, Params] = {}
        self.starts: Mapping[str, Sequence[Params]] = {
            SHIFT: self._starts((1, 16), (8, 256), (1, 256), (32, 1024), (1, 4)),
            LEVEL: self._starts((1, None), (8, None), (32, None)),
            SPREAD: self._starts((12, 256), (32, 1024)),
        }
        if not spec.options.algorithms and _wanders(part):
            self.starts = {name: starts for name, starts in self.starts.items() if name != LEVEL}

    def measures(self, algorithm: str, trial: BaseTrial) -> Matrix:
        arrays, normal = self._fitted(algorithm, trial, self._tried_normal)
        window, reference = int(arrays["window"]), int(arrays["reference"])
        others = [
            measure(statistic(algorithm, window, reference, residuals, at), residuals.series[at], arrays)
            for residuals, at in ((self._all, self._tried_known), *self._planted)
        ]
        return np.concatenate((normal, *others))

    def fit(self, algorithm: str, trial: BaseTrial, tried: Matrix) -> tuple[Arrays, Matrix]:
        return self._fitted(algorithm, trial, self._normal)

    def shared(self) -> tuple[Timing, Arrays]:
        found, series = (self._all.values / self._all.noise)[self._normal], self._all.series[self._normal]
        units, usual = self._units(found, series), self._seasons["usual"]
        largest = np.fmax.reduce(units["unit"] * self._seasons["jitter"], initial=1e-12)
        extent = np.stack((np.fmin.reduce(usual, axis=(0, 1)), np.fmax.reduce(usual, axis=(0, 1)), largest))
        alone = scaled(LEVEL, measure(found, series, units))
        timing = Timing(cadence=self._cadence, timezone=self._timezone, alone=alone)
        return timing, {**self._seasons, **units, "range": extent}

    def usual(self, example: Row) -> Row:
        """With the values that are usual for its series at its time, so that the example raises no alarm."""
        time, *others = self.steps
        names = [step.levels for step in others if isinstance(step, CategoryStep)]
        name, moment = example[others[0].column], example[time.column]
        if not isinstance(moment, str) or (names and name not in names[0]):
            return example
        series, usual = names[0].index(name) if names else 0, self._seasons["usual"]
        position = self._cadence.positions(np.array([moment], "datetime64[s]").astype(np.int64))[0]
        values, jitter = usual[series, position % usual.shape[1]], self._seasons["jitter"][series]
        return example | {
            step.column: round(float(value), -int(np.floor(np.log10(size))))
            for step, value, size in zip(others[len(names) :], values, jitter, strict=True)
            if example[step.column] is not None and np.isfinite(value)
        }

    def _starts(self, *pairs: tuple[int, int | None]) -> list[Params]:
        return [
            {"window": int(min(window, self._window))}
            | ({"reference": int(min(reference, self._reference))} if reference else {})
            | ({"joint": joint} if self._joint else {})
            for window, reference in pairs
            for joint in (False, True)[: 1 + self._joint]
        ]

    def _fitted(self, algorithm: str, trial: BaseTrial, at: Integers) -> tuple[Arrays, Matrix]:
        window = trial.suggest_int("window", 4 if algorithm == SPREAD else 1, int(self._window), log=True)
        reference = (
            0 if algorithm == LEVEL else trial.suggest_int("reference", 2, int(self._reference), log=True)
        )
        found, series = statistic(algorithm, window, reference, self._all, at), self._all.series[at]
        arrays = {**self._units(found, series), "window": np.array(window), "reference": np.array(reference)}
        if self._joint and trial.suggest_categorical("joint", [False, True]):
            arrays["lens"] = _lens((found - arrays["centre"][series]) / arrays["unit"][series])
        return arrays, measure(found, series, arrays)

    def _units(self, found: Matrix, series: Integers) -> Arrays:
        every = range(len(self._seasons["jitter"]))
        centre = pd.DataFrame(found).groupby(series).median().reindex(every).to_numpy()
        unit = pd.DataFrame(np.abs(found - centre[series])).groupby(series).quantile(0.9).reindex(every)
        return {"centre": centre, "unit": unit.to_numpy().clip(0.1)}


def _wanders(residuals: Residuals) -> bool:
    """Whether most series have no level to come back to, so that later rows would all be far from it."""
    lengths = np.bincount(residuals.series)[residuals.series]
    values, keys = pd.DataFrame(residuals.values), [residuals.series, 4 * residuals.before // lengths]
    levels = values.groupby(keys).transform("median")
    between = levels.groupby(residuals.series).std()
    within = (values - levels).abs().groupby(residuals.series).mean()
    return bool((between > within / 2).to_numpy().mean() > 0.5)


def _lens(sizes: Matrix) -> Matrix:
    """Takes out of each column what the other columns explain."""
    tame = np.nan_to_num(sizes).clip(-3, 3)
    precision = np.linalg.inv(tame.T @ tame / len(tame) + 0.005 * np.eye(tame.shape[1]))
    lens: Matrix = precision / np.sqrt(np.diag(precision))
    return lens


def _kept(
    ordered: Ordered, learning: NDArray[np.bool_], rows: float
) -> tuple[Integers, tuple[str, ...], list[str]]:
    """The places in `ordered` of each series' latest training rows, those series, and the ones too short."""
    places = np.flatnonzero(learning[ordered.rows])
    series = ordered.series[places]
    lengths = np.bincount(series, minlength=len(ordered.names))
    if not (long := lengths >= LEAST_ROWS).any():
        raise Refusal(f"No series has {LEAST_ROWS} rows before the test rows begin. Add earlier rows.")
    from_the_end = np.searchsorted(series, series, "right") - np.arange(len(series))
    recent = from_the_end <= max(rows / long.sum(), _LEAST_KEPT_ROWS)
    names = np.array(ordered.names)
    return places[long[series] & recent], tuple(names[long].tolist()), names[~long].tolist()


def _sample(series: Integers, labelled: NDArray[np.bool_], most: int, seed: int) -> Integers:
    """Whole series, those with labels first, or the end of one. No labelled row is cut off the first."""
    lengths, labels = np.bincount(series), np.bincount(series, labelled)
    order = np.lexsort((np.random.default_rng(seed).random(len(lengths)), -labels))
    chosen = order[: max(1, int((lengths[order].cumsum() <= most).sum()))]
    rows = np.flatnonzero(np.isin(series, chosen))
    return rows[min(max(len(rows) - most, 0), *np.flatnonzero(labelled[rows])[:1], len(rows)) :]
