"""The `noria` command: which commands there are, and how they end."""

import io
import sys
from collections.abc import Callable, Collection
from pkgutil import resolve_name
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from noria.cli import (
    backups,
    bundle,
    demo,
    doctor,
    gc,
    lineage,
    local,
    move,
    running,
    services,
    verify,
)
from noria_core.collector import collect_rarely
from noria_core.errors import NoriaError, Refusal
from noria_core.outages import outage_in

_FLOW, _LABELLING, _PEOPLE, _LOCAL = "From data to an endpoint", "Labelling", "People", "With no server"
_MARKET, _MACHINES, _SERVICES = "The market and serving", "Jobs and machines", "Services"
_COMMANDS: dict[str, tuple[Callable[..., None], ...]] = {
    _FLOW: (demo.demo, running.run, lineage.reproduce),
    _LOCAL: (local.train, local.predict),
    _SERVICES: (
        services.up,
        services.down,
        services.status,
        services.logs,
        doctor.doctor,
        verify.verify,
        gc.gc,
        backups.backup,
        backups.restore,
        move.move,
        bundle.bundle,
    ),
}
GROUPS = {
    "scenes": (_FLOW, "scenes:group", "Business problems, each with one model."),
    "datasets": (_FLOW, "datasets:group", "Push, inspect, pull and share datasets."),
    "sources": (_FLOW, "sources:group", "Folders, S3, SQL, pushes and streams to read and write."),
    "contract": (_FLOW, "contract:group", "Read and change a dataset's contract."),
    "feeds": (_FLOW, "feeds:group", "Prepare the records of sources as versions of a dataset."),
    "features": (_FLOW, "features:group", "Feature sets, joined for training and looked up for calls."),
    "trainings": (_FLOW, "trainings:group", "List, follow, stop and repeat trainings."),
    "models": (_FLOW, "models:group", "Import, optimise, compare and publish models, and their keys."),
    "lineage": (_FLOW, "lineage:group", "From an answer to its data and votes, and back."),
    "capabilities": (_MARKET, "capabilities:group", "Install ready-made models for text, images and more."),
    "market": (_MARKET, "market:group", "Find models, and describe and share your own."),
    "shelves": (_MARKET, "shelves:group", "The lists, examples and galleries that models answer from."),
    "subscriptions": (_MARKET, "subscriptions:group", "Ask for access to a model, approve it and limit it."),
    "ratings": (_MARKET, "statistics:group", "Rate models, and read their ratings."),
    "statistics": (_MARKET, "statistics:figures", "Users, calls, errors, latency and scores."),
    "serving": (_MARKET, "serving:group", "Canaries, shadows, aliases, lanes and loading."),
    "predictions": (_MARKET, "predictions:group", "Log a model's calls, and send their true answers."),
    "gate": (_MARKET, "gating:group", "What a new version must show, approvals and rollouts."),
    "batches": (_MARKET, "batches:group", "Score a dataset or a file, now or on a timetable."),
    "loop": (_MARKET, "loop:group", "Relabel and retrain on drift, new data or a timetable."),
    "monitor": (_MARKET, "monitoring:group", "Drift, broken contracts, accuracy over time and alerts."),
    "gateway": (_MARKET, "gateway:group", "Serve another installation's models at this site."),
    "catalogue": (_LABELLING, "catalogue:group", "Industries, categories and labels."),
    "projects": (_LABELLING, "catalogue:projects", "Groups of assignments."),
    "assignments": (_LABELLING, "assignments:group", "Give items to people to label and review."),
    "labels": (_LABELLING, "labels:group", "Import, export, find, settle and audit labels."),
    "jobs": (_MACHINES, "jobs:group", "Run your own scripts in slots, and steer any job."),
    "environments": (_MACHINES, "environments:group", "Sets of packages for jobs and imported models."),
    "cluster": (_MACHINES, "cluster:group", "Clusters, quotas, the queue, GPU-hours and the simulator."),
    "node": (_MACHINES, "node:group", "Add, join, suspend and delete machines."),
    "workspaces": (_PEOPLE, "people:workspaces", "Tenants, each with its own people and work."),
    "members": (_PEOPLE, "people:members", "The people of a workspace."),
    "accounts": (_PEOPLE, "people:accounts", "Look after accounts."),
    "tokens": (_PEOPLE, "people:tokens", "Tokens for the CLI, the client and the REST API."),
    "data": (_LOCAL, "data:group", "Look at a table before training on it."),
}


class _Overview(TyperGroup):
    """Lists the commands as plain text. Importing Rich's panels would double the time of `noria --help`."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        self.format_usage(ctx, formatter)
        self.format_help_text(ctx, formatter)
        with formatter.section("Options"):
            formatter.write_dl([param.get_help_record(ctx) for param in self.get_params(ctx)])
        for panel in (_FLOW, _MARKET, _LABELLING, _MACHINES, _PEOPLE, _LOCAL, _SERVICES):
            listed = [one for one in self.commands.values() if getattr(one, "rich_help_panel", None) == panel]
            with formatter.section(panel):
                formatter.write_dl([(one.name, one.get_short_help_str(200)) for one in listed])


def build(wanted: Collection[str]) -> typer.Typer:
    """Only the `wanted` groups get their commands, because Typer takes a millisecond for each."""
    app = typer.Typer(cls=_Overview, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_root)
    for panel, commands in _COMMANDS.items():
        for command in commands:
            app.command(rich_help_panel=panel)(command)
    for name, (panel, place, text) in GROUPS.items():
        group = resolve_name(f"noria.cli.{place}") if name in wanted else typer.Typer()
        app.add_typer(group, name=name, help=text, no_args_is_help=True, rich_help_panel=panel)
    return app


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"noria {version('noria')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the release.")
    ] = False,
) -> None:
    """From raw data to a served model, on your own machines. Start with `noria demo`."""


def main() -> None:
    collect_rarely()
    # CSV and JSON are UTF-8, whatever the locale.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        build(sys.argv[1:])(sys.argv[1:] or ["--help"], prog_name="noria")
    except NoriaError as error:
        print(error, file=sys.stderr)
        sys.exit(2 if isinstance(error, Refusal) else 1)
    except Exception as error:
        if outage := outage_in(error):
            sys.exit(str(outage))
        raise
