"""`noria cluster simulate`, which needs no server."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from noria.cli import options
from noria.cli.output import show
from noria.cli.table_options import Reading, reads_tables

group = typer.Typer(help="Replay a trace through the scheduler. Needs no server.")


@group.command()
@reads_tables("encoding", "sep", "decimal")
def pack(
    nodes: Annotated[
        Path, typer.Argument(metavar="NODES.csv", help="A table with cpu_milli, memory_mib and gpu.")
    ],
    pods: Annotated[
        Path,
        typer.Argument(metavar="PODS.csv", help="A table with cpu_milli, memory_mib, num_gpu and gpu_milli."),
    ],
    seed: Annotated[int, typer.Option(metavar="N", help="Decides which pods are drawn.")] = 0,
    placement: Annotated[
        str, typer.Option(metavar="NAME", help="least-waste, which is Noria's, first-fit or best-fit.")
    ] = "least-waste",
    *,
    reading: Reading,
    as_json: options.Json = False,
) -> None:
    """Offer pods that ask for 130% of the GPUs, and print how much is allocated."""
    from noria_plugins.simulator import packing, traces

    machines, asks = traces.read_nodes(nodes, reading), traces.read_pods(pods, reading)
    _show(asdict(packing.pack(machines, asks, seed, placement)), as_json)


@group.command()
@reads_tables("encoding", "sep", "header", "decimal", "sheet")
def queue(
    jobs: Annotated[
        Path, typer.Argument(metavar="JOBS.csv", help="A table with submission_time, duration and num_gpu.")
    ],
    nodes: Annotated[int, typer.Option(metavar="N", min=1, max=100_000, help="How many nodes of 8 GPUs.")],
    policy: Annotated[
        str,
        typer.Option(metavar="P", help="response-time, throughput, utilisation, strict-fifo or greedy-fifo."),
    ] = "response-time",
    *,
    reading: Reading,
    as_json: options.Json = False,
) -> None:
    """Replay jobs through a policy, and print how long they took and waited."""
    from noria_core.extensions import load_extension
    from noria_plugins.simulator import queueing, traces

    chosen = load_extension("policies", policy)()
    _show(asdict(queueing.replay(traces.read_jobs(jobs, reading, nodes), nodes, chosen)), as_json)


def _show(figures: dict[str, float], as_json: bool) -> None:
    show(figures if as_json else {name: f"{round(value, 2):,}" for name, value in figures.items()}, as_json)
