"""The `noria` command: which commands there are, and how they end."""

import sys
from typing import Annotated

import typer

from noria.cli import contract, data, datasets, demo, local, models, people, scenes, services, trainings
from noria_core.errors import NoriaError, Refusal

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
_data = typer.Typer(help="Look at a table before training on it.", no_args_is_help=True)
_data.command()(data.check)

for _panel, _commands, _groups in (
    (
        "From data to an endpoint",
        (demo.demo, trainings.run),
        {
            "scenes": scenes.group,
            "datasets": datasets.group,
            "contract": contract.group,
            "trainings": trainings.group,
            "models": models.group,
        },
    ),
    (
        "People",
        (),
        {
            "workspaces": people.workspaces,
            "members": people.members,
            "accounts": people.accounts,
            "tokens": people.tokens,
        },
    ),
    ("With no server", (local.train, local.predict), {"data": _data}),
    ("Services", (services.up, services.down, services.status, services.logs), {}),
):
    for _command in _commands:
        app.command(rich_help_panel=_panel)(_command)
    for _name, _group in _groups.items():
        app.add_typer(_group, name=_name, rich_help_panel=_panel)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"noria {version('noria')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the release.")
    ] = False,
) -> None:
    """From raw data to a served model, on your own machines. Start with `noria demo`."""


def main() -> None:
    try:
        app(prog_name="noria")
    except NoriaError as error:
        print(error, file=sys.stderr)
        sys.exit(2 if isinstance(error, Refusal) else 1)
