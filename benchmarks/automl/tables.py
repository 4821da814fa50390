"""Test loss beside AutoGluon and FLAML at the same budget, wall time, and the time for one row.

Row i is a test row when crc32(str(i)) % 4 is 0, and every system gets only the other rows. Noria sets its own
test split aside from those, so it learns from fewer than its peers.
"""

import json
import statistics
import time
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.automl.command import train
from benchmarks.automl.peers import run_peer
from benchmarks.figures import Figure, at_least, at_most
from noria_components.runtime import Model
from noria_components.tables.schema import CLASSIFICATION, REGRESSION

BUDGET_S = 60
USUAL_ROW_MS = 0.25


@dataclass(frozen=True)
class Case:
    name: str
    entry: dict[str, Any]  # From tables/index.json, with the file's whole path.
    known: pd.DataFrame  # Cells as they are typed.
    held: pd.DataFrame

    def loss(self, answers: list[Any]) -> float:
        """The RMSE of numbers, or the log loss of probabilities by class."""
        truth = self.held[self.entry["target"]].str.strip()
        if self.entry["task"] == "regression":
            return float(np.sqrt(np.mean((np.array(answers) - truth.astype(float).to_numpy()) ** 2)))
        return log_loss([answer.get(label, 0.0) for answer, label in zip(answers, truth, strict=True)])


@dataclass(frozen=True)
class Outcome:
    loss: float
    seconds: float
    row_ms: float


def read_cases(data: Path) -> list[Case]:
    cases = []
    for name, entry in json.loads((data / "tables/index.json").read_bytes()).items():
        file = data / "tables" / entry["file"]
        cells = pd.read_csv(file, sep=entry["sep"], dtype=str, keep_default_na=False).drop(
            columns=entry["drop"]
        )
        held = np.array([zlib.crc32(str(row).encode()) % 4 == 0 for row in range(len(cells))])
        cases.append(Case(name, entry | {"file": file}, cells[~held], cells[held]))
    return cases


def log_loss(likelihoods: Any) -> float:
    return float(-np.log(np.clip(likelihoods, 1e-6, 1)).mean())


def row_ms(model: Model, rows: list[dict[str, Any]]) -> float:
    """The median wall time of a call with one row, as the peers are timed."""
    times = []
    for row in rows:
        started = time.perf_counter()
        model.predict([row])
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times)


def requests(model: Model, cells: pd.DataFrame) -> list[dict[str, Any]]:
    """Rows as a caller sends them in JSON: numbers as numbers."""
    names = {column.name: column.type for column in model.manifest.inputs}
    typed = {
        name: pd.to_numeric(cells[name], errors="coerce") if type_ == "number" else cells[name].str.strip()
        for name, type_ in names.items()
    }
    return json.loads(pd.DataFrame(typed).to_json(orient="records", double_precision=15))


def noria(case: Case, scratch: Path) -> Outcome:
    file, numeric = scratch / f"{case.name}.csv", case.entry["task"] == "regression"
    case.known.to_csv(file, index=False)
    goal = ("--target", case.entry["target"], "--kind", REGRESSION if numeric else CLASSIFICATION)
    trained = train(file, scratch / case.name, *goal, "--budget", str(BUDGET_S))
    rows = requests(trained.model, case.held)
    answers = [answer["value" if numeric else "probabilities"] for answer in trained.model.predict(rows)]
    return Outcome(case.loss(answers), trained.job_s, row_ms(trained.model, rows))


def peer(system: str, case: Case) -> Outcome:
    request = case.entry | {"system": system, "held": case.held.index.tolist(), "budget_s": BUDGET_S}
    found = run_peer("tables.py", request)
    return Outcome(case.loss(found["answers"]), found["seconds"], found["row_ms"])


def measure(data: Path, scratch: Path) -> list[Figure]:
    figures, runs = [], []
    for case in read_cases(data):
        run = {"Noria": noria(case, scratch)} | {name: peer(name, case) for name in ("AutoGluon", "FLAML")}
        runs.append(run)
        for name, outcome in run.items():
            print(f"{case.name}, {name}: {outcome}", flush=True)
            figures += [
                Figure(f"{case.name}: test loss, {name}", outcome.loss),
                Figure(f"{case.name}: training, s, {name}", outcome.seconds),
                Figure(f"{case.name}: one row, ms, {name}", outcome.row_ms),
            ]
    ours = [run["Noria"] for run in runs]
    ratios = [run["Noria"].loss / run["AutoGluon"].loss for run in runs]
    wins = sum(run["Noria"].loss < run["FLAML"].loss for run in runs)
    sooner = statistics.median(run["AutoGluon"].row_ms / run["Noria"].row_ms for run in runs)
    return [
        *figures,
        at_most("tables: loss over AutoGluon's, geometric mean", statistics.geometric_mean(ratios), 1.0),
        at_most("tables: loss over AutoGluon's, the worst table", max(ratios), 1.03),
        at_least(f"tables of {len(runs)} with a lower loss than FLAML's", wins, len(runs) - 1),
        at_least("tables: one row, times sooner than AutoGluon, the median table", sooner, 100),
        at_most("tables: one row, ms, the slowest table", max(one.row_ms for one in ours), USUAL_ROW_MS),
        at_most("tables: the longest training, s", max(one.seconds for one in ours), 1.05 * BUDGET_S),
    ]
