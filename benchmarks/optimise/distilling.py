"""Each table's ensemble, distilled as a user would, beside that ensemble and LightGBM with its defaults.

The test rows are those of `automl.tables`, and no system sees them. A gain is the logarithm of LightGBM's
loss over a model's, so that tables of any unit add up. Times are the CPU's, for `Model.predict`.
"""

import math
import statistics
import time
from pathlib import Path
from typing import Any

import lightgbm

from benchmarks.automl.tables import Case, read_cases, requests
from benchmarks.figures import Figure, at_least
from benchmarks.optimise.teachers import as_frames, teacher
from noria_components.optimising.records import OptimiseOptions
from noria_components.runtime import Model, load_model
from noria_pipelines.local.migrating import optimise_locally

BUDGET_S = 60
_TURNS, _TIMED_ROWS = 5, 1000


def lightgbm_loss(case: Case) -> float:
    known, target, held = as_frames(case)
    if case.entry["task"] == "regression":
        return case.loss(lightgbm.LGBMRegressor(verbosity=-1).fit(known, target).predict(held))
    model = lightgbm.LGBMClassifier(verbosity=-1).fit(known, target)
    return case.loss([dict(zip(model.classes_, row, strict=True)) for row in model.predict_proba(held)])


def row_ms(model: Model, rows: list[dict[str, Any]], at_once: int) -> float:
    calls, started = [rows[at : at + at_once] for at in range(0, len(rows), at_once)], time.thread_time()
    for call in calls:
        model.predict(call)
    return 1000 * (time.thread_time() - started) / len(rows)


def compare(case: Case, scratch: Path) -> dict[str, float]:
    folder, file = teacher(case)
    out = scratch / f"{case.name}-distilled"
    optimise_locally(folder, out, OptimiseOptions(methods=("distil",)), data=file, budget_s=BUDGET_S)
    models = {"ensemble": load_model(folder), "distilled": load_model(out)}
    rows, field = (
        requests(models["ensemble"], case.held),
        "value" if case.entry["task"] == "regression" else "probabilities",
    )
    found = {"test loss, LightGBM": lightgbm_loss(case)}
    for name, model in models.items():
        found[f"test loss, {name}"] = case.loss([answer[field] for answer in model.predict(rows)])
    for way, at_once in (("one row", 1), ("a row of a batch", _TIMED_ROWS)):
        # In turns, so that both meet the same load.
        turns = [
            [row_ms(model, rows[:_TIMED_ROWS], at_once) for model in models.values()] for _ in range(_TURNS)
        ]
        for name, times in zip(models, zip(*turns, strict=True), strict=True):
            found[f"{way}, ms, {name}"] = statistics.median(times)
    print(case.name, {name: float(f"{value:.4g}") for name, value in found.items()}, flush=True)
    return found


def measure(data: Path, scratch: Path) -> list[Figure]:
    runs = {case.name: compare(case, scratch) for case in read_cases(data)}

    def faster(way: str) -> list[float]:
        return [run[f"{way}, ms, ensemble"] / run[f"{way}, ms, distilled"] for run in runs.values()]

    def gain(name: str) -> float:
        return sum(math.log(run["test loss, LightGBM"] / run[f"test loss, {name}"]) for run in runs.values())

    return [
        *(Figure(f"{table}: {name}", value) for table, run in runs.items() for name, value in run.items()),
        at_least(
            "distilled: one row, times faster, geometric mean",
            statistics.geometric_mean(faster("one row")),
            5,
        ),
        Figure("distilled: one row, times faster, the worst table", min(faster("one row"))),
        Figure(
            "distilled: batches, times faster, geometric mean",
            statistics.geometric_mean(faster("a row of a batch")),
        ),
        at_least(
            "distilled: share kept of the gain over LightGBM", gain("distilled") / gain("ensemble"), 0.5
        ),
    ]
