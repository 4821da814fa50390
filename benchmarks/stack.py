"""Start-up time, idle memory and CPU, and what a run costs beyond its budget, in a new home."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.figures import PUBLIC_DATA, Figure, at_most, report
from noria.services import ports, processes
from noria_core.home import Home
from noria_core.settings import Service, load_settings

BUDGET_SECONDS = 30
IDLE_SECONDS = 30


def timed(*arguments: str) -> float:
    began = time.perf_counter()
    subprocess.run([Path(sys.executable).with_name("noria"), *arguments], check=True, stdout=subprocess.PIPE)
    return time.perf_counter() - began


def first_up(home: Home) -> list[Figure]:
    seconds = timed("up")
    folder = home.service(Service.LABEL_STUDIO)
    # The lock is made as the installation begins, and the stamp as it ends.
    installing = (folder / "installed").stat().st_mtime - (folder / "installed.lock").stat().st_mtime
    return [
        at_most("first `noria up`, s", seconds, 120),
        Figure("of which installing Label Studio with an empty cache, s", installing),
    ]


def idle(home: Home) -> list[Figure]:
    def cpu_seconds() -> float:
        # Children count once they have ended, as each parse of the DAG has.
        return sum(sum(process.cpu_times()[:4]) for process in processes.of_home(home))

    time.sleep(10)
    before = cpu_seconds()
    time.sleep(IDLE_SECONDS)
    share = (cpu_seconds() - before) / IDLE_SECONDS
    return [
        at_most("memory of all services, idle (PSS), GB", memory_gb(home), 2.5),
        Figure("CPU of all services, idle, % of one core", 100 * share),
    ]


def memory_gb(home: Home) -> float:
    return sum(map(proportional_memory, processes.of_home(home))) / 1e9


def proportional_memory(process: psutil.Process) -> int:
    try:
        return process.memory_full_info().pss
    except psutil.AccessDenied:
        # Only root sees into a worker that has run a task. The resident size is an upper bound.
        return process.memory_info().rss
    except psutil.NoSuchProcess:
        return 0


def run_overhead(table: Path) -> list[Figure]:
    seconds = timed("run", str(table), "--target", "Churn", "--budget", str(BUDGET_SECONDS), "--json")
    return [at_most("`noria run` beyond its budget, s", seconds - BUDGET_SECONDS, 45)]


def main(data: Path) -> None:
    table = data / "tables/telco_churn.csv"
    if not table.exists():
        sys.exit(f"{table} is missing. Name the data folder: make bench NAME=stack DATA=FOLDER")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(
            NORIA_HOME=f"{scratch}/home", NORIA_PORT=str(ports.find_free()), UV_CACHE_DIR=f"{scratch}/uv"
        )
        home = load_settings().paths
        figures = [
            at_most("`noria --help`, median of 9, s", sorted(timed("--help") for _ in range(9))[4], 0.3)
        ]
        try:
            figures += first_up(home)
            figures.append(Figure("`noria down`, s", timed("down")))
            figures.append(at_most("later `noria up`, s", timed("up"), 30))
            figures += idle(home)
            figures += run_overhead(table)
            figures.append(Figure("memory of all services after that run (PSS), GB", memory_gb(home)))
        finally:
            timed("down")
            report("stack", figures)


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else PUBLIC_DATA))
