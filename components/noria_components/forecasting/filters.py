"""The statistical models. Each is linear in its window, so running it on the identity gives its weights."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from optuna import Trial

from noria_components.forecasting.learner import Effort
from noria_components.forecasting.origins import Lessons
from noria_components.runtime.arrays import save_arrays
from noria_components.runtime.forecasting.members import effect_of, effect_unit
from noria_components.runtime.forecasting.settings import Format, Layout
from noria_components.runtime.forecasting.windows import Floats
from noria_components.runtime.manifest import Matrix
from noria_components.training.records import Params

_EFFECT_CELLS = 300_000


class Linear(ABC):
    """In logarithms, seasons and known inputs multiply the level."""

    format: Format = "filter"

    @abstractmethod
    def _suggest(self, trial: Trial, layout: Layout) -> Params: ...

    @abstractmethod
    def _weights(self, params: Params, lessons: Lessons, effects: Floats) -> Matrix: ...

    def suggest(self, trial: Trial, layout: Layout) -> Params:
        return self._suggest(trial, layout) | {
            "logarithms": not layout.signed and trial.suggest_categorical("logarithms", [False, True])
        }

    def fit(self, params: Params, lessons: Lessons, effort: Effort) -> bytes:
        effects = _effects(lessons, bool(params["logarithms"]))
        weights = self._weights(params, lessons, effects).astype(np.float32)
        return save_arrays(weights=weights, effects=effects, logarithms=params["logarithms"])


class SeasonalNaive:
    name = "seasonal-naive"
    format: Format = "filter"

    def __init__(self, layout: Layout) -> None:
        self.most_trials = len(self.starts(layout))

    def starts(self, layout: Layout) -> Sequence[Params]:
        return [{"season": season} for season in layout.seasons or (1,)]

    def suggest(self, trial: Trial, layout: Layout) -> Params:
        return {"season": trial.suggest_categorical("season", layout.seasons or (1,))}

    def fit(self, params: Params, lessons: Lessons, effort: Effort) -> bytes:
        season = int(params["season"])
        weights = np.eye(season, dtype=np.float32)[:, np.arange(lessons.windows.layout.ahead) % season]
        return save_arrays(weights=weights, effects=np.zeros(0), logarithms=False)


class Smoothing(Linear):
    """Holt-Winters with a damped trend. `echo` is the share of an error that lasts into the next step."""

    name = "exponential-smoothing"
    most_trials = 40

    def starts(self, layout: Layout) -> Sequence[Params]:
        usual: Params = {"trend": 0.001, "damping": 0.9, "seasonal": 0.1, "echo": 0.0}
        kinds = ({"level": 0.3, "trend": 0.05, "damping": 0.98}, {"level": 0.03, "echo": 0.8})
        return [usual | one | start for one in kinds for start in _starts(layout)]

    def _suggest(self, trial: Trial, layout: Layout) -> Params:
        return {
            "season": trial.suggest_categorical("season", (*layout.seasons, 1)),
            "level": trial.suggest_float("level", 0.003, 1.0, log=True),
            "trend": trial.suggest_float("trend", 0.001, 0.5, log=True),
            "damping": trial.suggest_float("damping", 0.7, 1.0),
            "seasonal": trial.suggest_float("seasonal", 0.01, 0.6, log=True),
            "echo": trial.suggest_float("echo", 0.0, 0.98),
        }

    def _weights(self, params: Params, lessons: Lessons, effects: Floats) -> Matrix:
        layout, season = lessons.windows.layout, int(params["season"])
        alpha, beta, phi, gamma, echo = (
            float(params[name]) for name in ("level", "trend", "damping", "seasonal", "echo")
        )
        level, trend, profile = _decomposed(layout.back, season)
        for step in range(layout.back):
            error = -(level + phi * trend + profile[step % season])
            error[step] += 1
            level, trend = level + phi * trend + alpha * error, phi * trend + alpha * beta * error
            if season > 1:
                profile[step % season] += gamma * (1 - alpha) * error
        ahead = np.arange(1, layout.ahead + 1)
        seasonal = profile[(layout.back - 1 + ahead) % season].T
        moving = np.outer(trend, np.cumsum(phi**ahead)) + np.outer((1 - alpha) * error, echo**ahead)
        weights: Matrix = level[:, None] + seasonal + moving
        return weights


class Theta(Linear):
    """Simple smoothing of the seasonally adjusted series, which drifts by a share of its slope."""

    name = "theta"
    most_trials = 15

    def starts(self, layout: Layout) -> Sequence[Params]:
        return [{"level": 0.5, "drift": 0.5} | start for start in _starts(layout)]

    def _suggest(self, trial: Trial, layout: Layout) -> Params:
        return {
            "season": trial.suggest_categorical("season", (*layout.seasons, 1)),
            "level": trial.suggest_float("level", 0.01, 1.0, log=True),
            "drift": trial.suggest_float("drift", 0.0, 1.0),
        }

    def _weights(self, params: Params, lessons: Lessons, effects: Floats) -> Matrix:
        layout, season, alpha = lessons.windows.layout, int(params["season"]), float(params["level"])
        _, slope, profile = _decomposed(layout.back, season)
        steps, ahead = np.arange(layout.back), np.arange(1, layout.ahead + 1)
        fading = (1 - alpha) ** steps[::-1]
        fading /= fading.sum()
        level = fading - np.bincount(steps % season, fading) @ profile
        drift = float(params["drift"]) * (ahead + fading @ steps[::-1])
        weights: Matrix = (
            level[:, None] + profile[(layout.back - 1 + ahead) % season].T + np.outer(slope, drift)
        )
        return weights


class Autoregression(Linear):
    """A ridge regression for each step ahead, on the latest values less their mean."""

    name = "autoregression"
    most_trials = 20

    def starts(self, layout: Layout) -> Sequence[Params]:
        lags = (max(2, layout.back // 2), layout.back)
        return [{"lags": count, "penalty": 0.01, "logarithms": False} for count in lags]

    def _suggest(self, trial: Trial, layout: Layout) -> Params:
        return {
            "lags": trial.suggest_int("lags", min(max(2, layout.season), layout.back // 2), layout.back),
            "penalty": trial.suggest_float("penalty", 1e-4, 1.0, log=True),
        }

    def _weights(self, params: Params, lessons: Lessons, effects: Floats) -> Matrix:
        lags, logarithms, windows = int(params["lags"]), bool(params["logarithms"]), lessons.windows
        view, back = windows.view(logarithms), windows.layout.back
        past, targets = view.past[:, -lags:], lessons.targets(logarithms, filled=True)
        if effects.any():
            effect = effect_of(windows, view, effects)
            past = (past - effect[:, back - lags : back]).astype(np.float32)
            targets -= effect[:, back:]
        means = past.mean(axis=1, keepdims=True)
        centred = (past - means).astype(np.float32)
        gram = (centred.T @ centred).astype(np.float64) + float(params["penalty"]) * len(past) * np.eye(lags)
        weights: Matrix = np.linalg.solve(gram, centred.T @ (targets - means).astype(np.float32))
        return weights + (1 - weights.sum(axis=0)) / lags  # type: ignore[no-any-return]


def _starts(layout: Layout) -> list[Params]:
    forms = (False,) if layout.signed else (False, True)
    return [{"season": season, "logarithms": form} for season in layout.seasons or (1,) for form in forms]


def _decomposed(back: int, season: int) -> tuple[Matrix, Matrix, Matrix]:
    """As weights on the window: the level before its start, its slope, and each time of the season."""
    steps = np.arange(back)
    phases = steps % season == np.arange(season)[:, None]
    means = phases / phases.sum(axis=1, keepdims=True)
    within = steps - (means @ steps)[steps % season]
    slope = within / (within @ within)
    profile = means - np.outer(means @ (steps + 1), slope)
    level = profile.mean(axis=0)
    return level, slope, profile - level


def _effects(lessons: Lessons, logarithms: bool) -> Floats:
    """What a known input adds, by least squares on the changes over a season."""
    windows, layout = lessons.windows, lessons.windows.layout
    if not layout.channels:
        return np.zeros(0, dtype=np.float32)
    view, lag, back = windows.view(logarithms), layout.season, layout.back
    some = slice(None, None, 1 + view.past.size // _EFFECT_CELLS)
    real = (windows.observed[some, lag:] & windows.observed[some, :-lag]).ravel()
    known, past = windows.known[some, :back], (view.past * effect_unit(windows, view))[some]
    causes = (known[:, lag:] - known[:, :-lag]).reshape(-1, layout.channels)[real].astype(np.float64)
    changes = (past[:, lag:] - past[:, :-lag]).ravel()[real]
    gram = causes.T @ causes + np.eye(layout.channels)
    return np.linalg.solve(gram, causes.T @ changes).astype(np.float32)
