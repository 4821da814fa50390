"""Placement and policies on public cluster traces, beside their baselines, and the scheduler's own speed.

python -m benchmarks.scheduler DATA
"""

import argparse
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean, median

from benchmarks.figures import Figure, at_least, at_most, report
from benchmarks.scheduler_passes import NOW, snapshots
from noria_components.tables.schema import ReadOptions
from noria_core.extensions import extension_names, load_extension
from noria_core.nodes.resources import Ask, Machine
from noria_plugins.scheduler.policies import ResponseTime
from noria_plugins.simulator.packing import PLACEMENTS, pack
from noria_plugins.simulator.queueing import replay
from noria_plugins.simulator.traces import read_jobs, read_nodes, read_pods

NODES = 14
SEEDS = range(5)
REPEATS = 5


def packing_figures(machines: Sequence[Machine], pods: Sequence[Ask]) -> Iterator[Figure]:
    for placement in PLACEMENTS:
        name = f"GPU capacity allocated, {placement}, %"
        allocated = fmean(pack(machines, pods, seed, placement).allocated_pct for seed in SEEDS)
        yield at_least(name, allocated, 95.4) if placement == "least-waste" else Figure(name, allocated)


def queueing_figures(trace: Path) -> Iterator[Figure]:
    jobs = read_jobs(trace, ReadOptions(), NODES)
    for policy in extension_names("policies"):
        result = replay(jobs, NODES, load_extension("policies", policy)())
        for name, value, target in (
            (f"mean completion, {policy}, s", result.mean_completion_s, 40_000),
            (f"longest wait, {policy}, s", result.max_wait_s, 900_000),
        ):
            yield at_most(name, value, target) if policy == "response-time" else Figure(name, value)
        yield Figure(f"utilisation, {policy}, %", result.utilisation_pct)
        yield Figure(f"preemptions, {policy}", result.preemptions)


def pass_figures(machines: Sequence[Machine], pods: Sequence[Ask]) -> Iterator[Figure]:
    for name, snapshot in snapshots(machines, pods):
        seconds = []
        for _ in range(REPEATS):
            start = time.perf_counter()
            ResponseTime().decide(snapshot, NOW)
            seconds.append(time.perf_counter() - start)
        yield at_most(f"one pass, {name}, s", median(seconds), 1)


def handover_figures() -> Iterator[Figure]:
    from benchmarks.handover import handover_s

    seconds = handover_s()
    yield Figure("from a free slot to the next process, median, s", median(seconds))
    yield at_most("from a free slot to the next process, longest, s", max(seconds), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    traces = parser.parse_args().data / "traces"
    machines = read_nodes(traces / "openb_node_list_gpu_node.csv", ReadOptions())
    pods = read_pods(traces / "openb_pod_list_default.csv", ReadOptions())
    figures = [
        *packing_figures(machines, pods),
        *queueing_figures(traces / "itp_cluster02.csv"),
        *pass_figures(machines, pods),
        *handover_figures(),
    ]
    report("scheduler", figures)


if __name__ == "__main__":
    main()
