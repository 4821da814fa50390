"""The numbers behind each chart. static/charts.js draws them."""

from collections.abc import Mapping, Sequence
from datetime import date
from itertools import accumulate

from noria_components.drift.records import Aspect, Shift
from noria_components.training.measure import signed
from noria_components.training.records import TrialState, TrialSummary
from noria_pipelines.monitoring.records import WindowView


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


def distances(windows: Sequence[WindowView], inputs: str, answers: str) -> dict[str, object]:
    """The largest of each window. A point is `marked` where it has drifted."""

    def series(label: str, of_output: bool) -> dict[str, object]:
        own = [
            [s for s in one.findings.shifts if (s.aspect is Aspect.OUTPUT) == of_output] for one in windows
        ]
        return {
            "label": label,
            "values": [max((shift.distance for shift in shifts), default=None) for shifts in own],
            "marked": [any(shift.drifted for shift in shifts) for shifts in own],
        }

    return {
        "labels": _named(windows),
        "series": [series(inputs, False), series(answers, True)],
        "axis": "share",
    }


def accuracies(windows: Sequence[WindowView], calls: str, tested: str) -> dict[str, object]:
    found = [window.accuracy for window in windows]
    marked = [one and one.dropped for one in found]
    return {
        "labels": _named(windows),
        "series": [
            {"label": calls, "values": [one and one.value for one in found], "marked": marked},
            {"label": tested, "values": [one and one.tested for one in found]},
        ],
    }


def shift(found: Shift, usual: str, now: str) -> dict[str, object]:
    return {
        "labels": [bar.label for bar in found.bars],
        "usual": {"label": usual, "data": [bar.usual for bar in found.bars]},
        "now": {"label": now, "data": [bar.now for bar in found.bars]},
        "drifted": found.drifted,
    }


def _named(windows: Sequence[WindowView]) -> list[str]:
    return [f"v{window.version} · {window.number}" for window in windows]
