"""The tables that a training leaves for MLflow, in the layout that its pages show."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from noria_components.training.importance import Importance
from noria_components.training.measure import signed
from noria_components.training.records import TrainingResult, TrialState
from noria_core.files import write_atomically

LEADERBOARD, IMPORTANCE = "leaderboard.json", "importance.json"


def write_leaderboard(
    outputs: Path,
    result: TrainingResult,
    metric: str,
    costs_us: Mapping[int, float] = {},
    measured_us: float | None = None,
) -> None:
    """The finished model, then each algorithm's best trial, the best first.

    `costs_us` are estimates for one row, by trial. `measured_us` is a real call, with its features.
    """
    costs = [costs_us[member.trial] for member in result.members if member.trial in costs_us]
    score, spent_s = signed(metric, result.validation_loss), sum(trial.seconds for trial in result.trials)
    whole = ["ensemble", score, 1.0, sum(costs) if costs else None, measured_us]
    columns = ["model", f"validation_{metric}", "weight", "estimated_us_per_row", "measured_us_per_row"]
    write_table(
        outputs / LEADERBOARD,
        [*columns, "trials", "seconds", "best_trial", "its_state"],
        [[*whole, len(result.trials), spent_s, None, None], *_algorithms(result, metric, costs_us)],
    )


def write_importance(outputs: Path, importance: Importance) -> None:
    if shares := importance.shares:
        lines = [[name, rise, shares[name], importance.rows] for name, rise in importance.rises.items()]
        write_table(outputs / IMPORTANCE, ["column", f"rise_in_{importance.metric}", "share", "rows"], lines)


def _algorithms(result: TrainingResult, metric: str, costs_us: Mapping[int, float]) -> Iterator[list[object]]:
    # A pruned trial's score is from a sample, so it stands for its algorithm only if none was completed.
    states = (TrialState.COMPLETE, TrialState.PRUNED, TrialState.FAILED)
    ranked = sorted(result.trials, key=lambda trial: (states.index(trial.state), trial.score or 0))
    for name in dict.fromkeys(trial.algorithm for trial in ranked):
        best, *_ = own = [trial for trial in ranked if trial.algorithm == name]
        score = None if best.score is None else signed(metric, best.score)
        weight = sum(member.weight for member in result.members if member.algorithm == name)
        spent_s = sum(trial.seconds for trial in own)
        yield [
            name,
            score,
            weight,
            costs_us.get(best.number),
            None,
            len(own),
            spent_s,
            best.number,
            best.state,
        ]


def write_table(file: Path, columns: Sequence[str], lines: Sequence[Sequence[object]]) -> None:
    write_atomically(file, json.dumps({"columns": columns, "data": lines}, ensure_ascii=False))
