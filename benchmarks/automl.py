"""Test loss on the benchmark tables beside default LightGBM, wall time, and the cost of one row.

python -m benchmarks.automl DATA [TABLE]... [--budget SECONDS]
"""

import argparse
import json
import multiprocessing
import tempfile
import time
import zlib
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.figures import Figure, at_least, at_most, report
from noria_components.runtime import Model, load_model
from noria_components.tables.checking import check_table
from noria_components.tables.items import assign_items, key_columns
from noria_components.tables.reading import read_table
from noria_components.tables.schema import CLASSIFICATION, REGRESSION, Goal, ReadOptions
from noria_components.training.evaluation import rows_of
from noria_components.training.records import TrainingSpec

ROW_MS = 0.25


@dataclass(frozen=True)
class Case:
    name: str
    file: Path
    sep: str
    goal: Goal

    def split(self, frame: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        held = np.array([zlib.crc32(str(row).encode()) % 4 == 0 for row in range(len(frame))])
        frame = frame.drop(columns=list(self.goal.drop))
        return frame[~held], frame[held]

    def cells(self) -> pd.DataFrame:
        """The file's cells as they are typed."""
        return pd.read_csv(self.file, sep=self.sep, dtype=str, keep_default_na=False)


def read_cases(data: Path) -> dict[str, Case]:
    cases = {}
    for name, entry in json.loads((data / "tables/index.json").read_bytes()).items():
        kind = REGRESSION if entry["task"] == "regression" else CLASSIFICATION
        goal = Goal(target=entry["target"], kind=kind, drop=entry["drop"])
        cases[name] = Case(name, data / "tables" / entry["file"], entry["sep"], goal)
    return cases


def log_loss(likelihoods: list[float]) -> float:
    return float(-np.log(np.clip(likelihoods, 1e-6, 1)).mean())


def rmse(predicted: list[float], truth: pd.Series) -> float:
    return float(np.sqrt(np.mean((np.array(predicted) - truth.astype(float).to_numpy()) ** 2)))


def lightgbm_loss(case: Case) -> float:
    import lightgbm

    frame = pd.read_csv(case.file, sep=case.sep)
    texts = [name for name in frame.select_dtypes(exclude="number") if name != case.goal.target]
    known, held = case.split(frame.astype(dict.fromkeys(texts, "category")))
    labels, truth = known.pop(case.goal.target), held.pop(case.goal.target)
    known.columns = held.columns = [f"column_{number}" for number in range(known.shape[1])]
    if case.goal.kind == REGRESSION:
        return rmse(lightgbm.LGBMRegressor(verbosity=-1).fit(known, labels).predict(held), truth)
    model = lightgbm.LGBMClassifier(verbosity=-1).fit(known, labels)
    answers = [dict(zip(model.classes_, row, strict=True)) for row in model.predict_proba(held)]
    return log_loss([answer.get(label, 0.0) for answer, label in zip(answers, truth, strict=True)])


def train_noria(case: Case, budget_s: float, folder: Path) -> float:
    """Train on a file of the non-test rows alone, and return the wall time with the imports."""
    case.split(case.cells())[0].to_csv(folder / "known.csv", index=False)
    goal = case.goal.model_copy(update={"drop": ()})
    table = read_table(folder / "known.csv", ReadOptions(), goal)
    inputs = check_table(table, goal).inputs
    items = assign_items(table, goal.target, key_columns(table, goal))
    spec = TrainingSpec(target=goal.target, kind=goal.kind, inputs=inputs, budget_s=budget_s)
    started = time.monotonic()
    from noria_components.training.training import train

    train(
        table,
        items,
        spec,
        outputs=folder,
        checkpoint=folder / "checkpoint",
        on_progress=lambda progress: None,
        started=started,
    )
    return time.monotonic() - started


def row_ms(model: Model, rows: list[dict[str, object]]) -> float:
    started = time.process_time()
    for row in rows:
        model.predict([row])
    return 1000 * (time.process_time() - started) / len(rows)


def noria_loss_and_row_ms(case: Case, model: Model) -> tuple[float, float]:
    rows = rows_of(read_table(case.file, ReadOptions(), case.goal).frame)
    cells = case.cells()
    if len(rows) != len(cells):
        raise SystemExit(f"Noria read {len(rows)} rows of {case.name}, and pandas {len(cells)}.")
    truth = case.split(cells)[1][case.goal.target].str.strip()
    rows = [rows[index] for index in truth.index]
    answers = model.predict(rows)
    if case.goal.kind == REGRESSION:
        return rmse([answer["value"] for answer in answers], truth), row_ms(model, rows)
    pairs = zip(answers, truth, strict=True)
    return log_loss([answer["probabilities"].get(label, 0.0) for answer, label in pairs]), row_ms(model, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=Path("../shared/data"))
    parser.add_argument("tables", nargs="*")
    parser.add_argument("--budget", type=float, default=60.0)
    arguments = parser.parse_args()
    cases = read_cases(arguments.data)
    if unknown := set(arguments.tables) - set(cases):
        parser.error(f"no table {', '.join(sorted(unknown))}; choose from {', '.join(cases)}")
    figures, wins, walls, latencies = [], [], [], []
    for case in [cases[name] for name in arguments.tables or cases]:
        with tempfile.TemporaryDirectory() as scratch:
            # A fresh process for each table, so that each pays for its imports as a real training does.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                walls.append(pool.submit(train_noria, case, arguments.budget, Path(scratch)).result())
            loss, latency = noria_loss_and_row_ms(case, load_model(Path(scratch, "model")))
        peer = lightgbm_loss(case)
        print(f"{case.name}: Noria {loss:.4f}, LightGBM {peer:.4f}", flush=True)
        wins.append(loss < peer)
        latencies.append(latency)
        figures += [
            Figure(f"{case.name}: test loss, Noria", loss),
            Figure(f"{case.name}: test loss, default LightGBM", peer),
            Figure(f"{case.name}: CPU for one row, ms", latency),
        ]
    # Seven of the eight, or all but one of those that were named.
    figures += [
        at_least(
            f"tables of {len(wins)} where Noria beats default LightGBM", sum(wins), max(1, len(wins) - 1)
        ),
        at_most("longest training, s", max(walls), arguments.budget),
        at_most("most CPU for one row, ms", max(latencies), ROW_MS),
    ]
    report("automl", figures)


if __name__ == "__main__":
    main()
