"""The `noria` command: which commands there are, and how they end."""

import io
import sys
from collections.abc import Callable, Collection
from pkgutil import resolve_name
from typing import Annotated

import typer

from noria.cli import demo, local, services, trainings
from noria_core.errors import NoriaError, Refusal

_FLOW, _LABELLING, _PEOPLE, _LOCAL = "From data to an endpoint", "Labelling", "People", "With no server"
_COMMANDS: dict[str, tuple[Callable[..., None], ...]] = {
    _FLOW: (demo.demo, trainings.run),
    _LOCAL: (local.train, local.predict),
    "Services": (services.up, services.down, services.status, services.logs),
}
GROUPS = {
    "scenes": (_FLOW, "scenes:group", "Business problems, each with one model."),
    "datasets": (_FLOW, "datasets:group", "Push, inspect, pull and share datasets."),
    "contract": (_FLOW, "contract:group", "Read and change a dataset's contract."),
    "trainings": (_FLOW, "trainings:group", "List, follow, stop and repeat trainings."),
    "models": (_FLOW, "models:group", "Compare, publish and verify models, and manage their keys."),
    "catalogue": (_LABELLING, "catalogue:group", "Industries, categories and labels."),
    "projects": (_LABELLING, "catalogue:projects", "Groups of assignments."),
    "assignments": (_LABELLING, "assignments:group", "Give items to people to label and review."),
    "labels": (_LABELLING, "labels:group", "Import, export, find, settle and audit labels."),
    "workspaces": (_PEOPLE, "people:workspaces", "Tenants, each with its own people and work."),
    "members": (_PEOPLE, "people:members", "The people of a workspace."),
    "accounts": (_PEOPLE, "people:accounts", "Look after accounts."),
    "tokens": (_PEOPLE, "people:tokens", "Tokens for the CLI, the client and the REST API."),
    "data": (_LOCAL, "data:group", "Look at a table before training on it."),
}


def build(wanted: Collection[str]) -> typer.Typer:
    """Only the `wanted` groups get their commands, because Typer takes a millisecond for each."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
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
    # CSV and JSON are UTF-8, whatever the locale.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        build(sys.argv[1:])(prog_name="noria")
    except NoriaError as error:
        print(error, file=sys.stderr)
        sys.exit(2 if isinstance(error, Refusal) else 1)
