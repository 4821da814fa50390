"""A made-up table of a million rows by 50 columns, from its CSV file to a model: time, memory and loss."""

from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmarks.automl.command import train
from benchmarks.automl.tables import log_loss, requests, row_ms
from benchmarks.figures import Figure, at_most

ROWS, HELD_ROWS, NUMBERS = 1_000_000, 50_000, 45
LEVELS = (3, 8, 20, 100, 2000)
BUDGET_S, MEMORY_MB = 300, 4096


def make_table(rows: int) -> tuple[pd.DataFrame, NDArray[np.float64]]:
    """The table, and each row's true chance of "yes". Half of the columns set it, some as curves."""
    random = np.random.default_rng(0)
    x = random.normal(size=(NUMBERS, rows)).round(4)
    logit = random.normal(0, 0.25, 12) @ x[:12] + np.sin(2 * x[12]) + 0.6 * x[13] * x[14] - 1
    logit += np.abs(x[15]) * (x[16] > 0.5) - 1.5 * ((x[17] > 0) & (x[18] < -0.3) & (x[19] > -1))
    x[::9][random.random(x[::9].shape) < 0.05] = np.nan
    frame = pd.DataFrame(x.T).add_prefix("x")
    for number, count in enumerate(LEVELS):
        codes = (count * random.random(rows) ** 2).astype(int)
        logit += random.normal(0, 0.4, count)[codes]
        frame[f"c{number}"] = pd.Categorical.from_codes(codes, [f"level {code}" for code in range(count)])
    chance = 1 / (1 + np.exp(-logit))
    return frame.assign(y=np.where(random.random(rows) < chance, "yes", "no")), chance


def measure(data: Path, scratch: Path) -> list[Figure]:
    frame, chance = make_table(ROWS + HELD_ROWS)
    known, held = frame[:ROWS], frame[ROWS:]
    known.to_csv(scratch / "large.csv", index=False)
    trained = train(scratch / "large.csv", scratch / "large", "--target", "y", "--budget", str(BUDGET_S))
    rows = requests(trained.model, held)
    peer = lightgbm.LGBMClassifier(verbosity=-1).fit(known.drop(columns="y"), known["y"])
    chances = {
        "Noria": np.array([answer["probabilities"]["yes"] for answer in trained.model.predict(rows)]),
        "default LightGBM": peer.predict_proba(held.drop(columns="y"))[:, 1],
        "the true chances": chance[ROWS:],
    }
    states = [trial.state for trial in trained.result.trials]
    return [
        *(
            Figure(f"large: test loss, {name}", log_loss(np.where(held["y"] == "yes", yes, 1 - yes)))
            for name, yes in chances.items()
        ),
        Figure("large: trials", len(states)),
        Figure("large: trials that were pruned", states.count("pruned")),
        Figure("large: one row, ms", row_ms(trained.model, rows[:2000])),
        Figure("large: the whole command, with reading and checking the CSV, s", trained.command_s),
        at_most("large: training, s", trained.job_s, BUDGET_S),
        at_most("large: peak memory of the command and its job, MB", trained.peak_mb, MEMORY_MB),
    ]
