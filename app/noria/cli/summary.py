"""How `noria run` and `noria train` end: scores beside the baseline."""

from collections import defaultdict

import typer
from rich.console import Console
from rich.table import Column, Table

from noria.cli.output import show
from noria_components.tables.wording import counted, printable
from noria_components.training.records import Diagnostics, TrainingResult


def metrics_of(result: TrainingResult) -> dict[str, float]:
    return result.test.values | {f"baseline_{name}": value for name, value in result.baseline.values.items()}


def print_scores(result: TrainingResult) -> None:
    scores = Table(
        f"on {result.test_rows:,} test rows",
        Column("model", justify="right"),
        Column("baseline", justify="right"),
    )
    scores.box = None
    for name, value in result.test.values.items():
        baseline = result.baseline.values.get(name)
        scores.add_row(name, f"{value:.4f}", "" if baseline is None else f"{baseline:.4f}")
    Console(highlight=False).print("", scores, "")
    weights: defaultdict[str, float] = defaultdict(float)
    for member in result.members:
        weights[member.algorithm] += member.weight
    members = ", ".join(f"{algorithm} {weight:.0%}" for algorithm, weight in weights.items())
    trials = counted(len(result.trials), "trial")
    typer.echo(f"Trained on {result.train_rows:,} rows, in {trials}. The model: {members}.")
    if result.unlabelled_rows:
        typer.echo(f"Left out {result.unlabelled_rows:,} rows without a target.")
    print_warnings(result)


def print_warnings(result: TrainingResult, *, err: bool = False) -> None:
    for warning in result.warnings:
        typer.echo(f"warning: {warning}", err=err)


def print_findings(found: Diagnostics) -> None:
    if regions := found.regions:
        lines = [
            dict(one) | {"value": one.value or "(all others)", regions.metric: one.test}
            for one in regions.regions
        ]
        show(lines, False, "value", "outcome", "train_rows", "test_rows", regions.metric)
    for cluster in found.clusters:
        typer.echo(f"Cluster {printable(cluster.spelt)}")
