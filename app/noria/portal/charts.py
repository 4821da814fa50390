"""The numbers behind each chart. static/charts.js draws them."""

from collections.abc import Sequence
from itertools import accumulate

from noria_components.training.records import TrialSummary


def search_history(trials: Sequence[TrialSummary]) -> dict[str, object]:
    scored = sorted(
        (trial.number, trial.score, trial.algorithm) for trial in trials if trial.score is not None
    )
    best = accumulate((score for _, score, _ in scored), min)
    return {
        "points": {
            name: [{"x": number, "y": score} for number, score, algorithm in scored if algorithm == name]
            for name in sorted({algorithm for _, _, algorithm in scored})
        },
        "best": [{"x": number, "y": score} for (number, _, _), score in zip(scored, best, strict=True)],
    }
