"""Fits that note their course, and the same fits again without a clock."""

import math
from dataclasses import replace
from itertools import count

from threadpoolctl import threadpool_limits

from noria_components.algorithms.protocol import Alarm, Algorithm, Data, Fit, Weights
from noria_components.training.recipes import Course
from noria_components.training.records import Params


class _Counted:
    def __init__(self, alarm: Alarm) -> None:
        self._alarm, self._calls = alarm, 0
        self.rang_at: int | None = None

    def __call__(self) -> bool:
        self._calls += 1
        if self.rang_at is None and self._alarm():
            self.rang_at = self._calls
        return self.rang_at is not None


def noted_fit(algorithm: Algorithm, params: Params, data: Data, alarm: Alarm) -> Fit:
    fit = algorithm.fit(params, data, counted := _Counted(alarm))
    to_beat = data.to_beat if math.isfinite(data.to_beat) else None
    course = Course(threads=data.threads, sample=data.sample, to_beat=to_beat, rang_at=counted.rang_at)
    return replace(fit, weights=replace(fit.weights, course=course))


def noted_refit(algorithm: Algorithm, params: Params, data: Data, fit: Fit, alarm: Alarm) -> Weights:
    weights = algorithm.refit(params, data, fit, counted := _Counted(alarm))
    course = fit.weights.course.model_copy(update={"refitted": True, "refit_rang_at": counted.rang_at})
    return replace(weights, course=course)


def fit_again(algorithm: Algorithm, params: Params, data: Data, course: Course) -> Fit:
    """With the weights that the model got."""
    data = replace(data, threads=course.threads)
    to_beat = math.inf if course.to_beat is None else course.to_beat
    # As in the search, since a matrix product rounds differently on other threads.
    with threadpool_limits(data.threads, "blas"):
        fit = algorithm.fit(params, replace(data, sample=course.sample, to_beat=to_beat), _at(course.rang_at))
    if not course.refitted:
        return fit
    return replace(fit, weights=algorithm.refit(params, data, fit, _at(course.refit_rang_at)))


def _at(call: int | None) -> Alarm:
    calls = count(1)
    return lambda: call is not None and next(calls) >= call
