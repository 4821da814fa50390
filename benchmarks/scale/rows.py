"""A made-up CSV file of 20 columns: numbers with gaps, categories, a date, an id and two classes."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from benchmarks.scale.steps import Steps, Trial

USUAL, WARMING = 100_000, 200
BUDGET_S = 10
TARGET = "churn"
_NUMBERS, _LEVELS, _STRETCH = 13, (3, 8, 50, 2000), 50_000


def write_table(file: Path, rows: int, seed: int = 0) -> Path:
    chance = np.random.default_rng(seed)
    with file.open("wb") as out:
        for start in range(0, rows, _STRETCH):
            options = pyarrow.csv.WriteOptions(include_header=not start)
            pyarrow.csv.write_csv(_stretch(chance, start, min(_STRETCH, rows - start)), out, options)
    return file


def _stretch(chance: np.random.Generator, start: int, rows: int) -> pa.Table:
    x = chance.normal(size=(_NUMBERS, rows)).round(4)
    codes = [chance.integers(count, size=rows) for count in _LEVELS]
    logit = 1.5 * x[0] - x[1] + x[2] * x[3] + codes[0] - 1
    columns = {"customer_id": np.arange(start, start + rows)}
    columns |= {f"x{at}": pa.array(values, mask=chance.random(rows) < 0.02) for at, values in enumerate(x)}
    columns |= {f"c{at}": np.char.add("level ", values.astype(str)) for at, values in enumerate(codes)}
    columns["joined"] = np.datetime64("2020-01-01") + chance.integers(1500, size=rows)
    return pa.table(columns | {TARGET: np.where(chance.logistic(size=rows) < logit, "yes", "no")})


def steps(trial: Trial) -> Steps:
    file = write_table(trial.scratch / f"{trial.name}.csv", trial.size)
    yield "upload, check and store", lambda: trial.store(file, target=TARGET)
    yield "run", lambda: trial.run(dataset=trial.name, budget=BUDGET_S)
