"""The numbers behind each chart. static/charts.js draws them."""

from collections.abc import Mapping, Sequence
from datetime import date
from itertools import accumulate

from noria_components.training.measure import signed
from noria_components.training.records import TrialState, TrialSummary


def search_history(trials: Sequence[TrialSummary], metric: str) -> dict[str, object]:
    scored = sorted(
        (trial.number, trial.score, trial.algorithm)
        for trial in trials
        if trial.score is not None and trial.state is TrialState.COMPLETE
    )
    best = accumulate((score for _, score, _ in scored), min)
    return {
        "points": {
            name: [
                {"x": number, "y": signed(metric, score)}
                for number, score, algorithm in scored
                if algorithm == name
            ]
            for name in sorted({algorithm for _, _, algorithm in scored})
        },
        "best": [
            {"x": number, "y": signed(metric, score)}
            for (number, _, _), score in zip(scored, best, strict=True)
        ],
    }


def daily(by_day: Mapping[date, object], series: Mapping[str, Mapping[str, object]]) -> dict[str, object]:
    """`series` has the look of each, by the path to its value, such as `latency.mean_ms`."""
    return {
        "labels": list(map(str, by_day)),
        "series": [
            {**look, "values": [_value_at(day, path) for day in by_day.values()]}
            for path, look in series.items()
        ],
    }


def _value_at(value: object, path: str) -> object:
    for name in path.split("."):
        value = value and getattr(value, name)
    return value
