"""Runs that start in the same moment, each on a table of its own, and each followed until it is published."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.scale.rows import TARGET, write_table
from benchmarks.scale.steps import Steps, Trial

USUAL, WARMING = 2, 0
ROWS, BUDGET_S = 1000, 2


def steps(trial: Trial) -> Steps:
    files = [
        write_table(trial.scratch / f"{trial.name}-{seed}.csv", ROWS, seed) for seed in range(trial.size)
    ]

    def run(file: Path) -> None:
        trial.run(file, target=TARGET, budget=BUDGET_S)

    with ThreadPoolExecutor(trial.size) as people:
        yield "from the files to endpoints", lambda: list(people.map(run, files))
