"""The `noria` command: which commands there are, and how they end."""

import sys

import typer

from noria.cli import data, services
from noria_core.errors import NoriaError, Refusal

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (services.up, services.down, services.status, services.logs):
    app.command()(command)
group = typer.Typer()
group.command()(data.check)
app.add_typer(group, name="data")


def main() -> None:
    try:
        app()
    except NoriaError as error:
        print(error, file=sys.stderr)
        sys.exit(2 if isinstance(error, Refusal) else 1)
