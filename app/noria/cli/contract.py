"""`noria contract`: the rules that every version of a dataset must keep."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from noria.cli.connection import connect
from noria.cli.options import Dataset, DatasetVersion
from noria_core.errors import Refusal

group = typer.Typer()


@group.command()
def show(name: Dataset) -> None:
    """Print the contract: a Great Expectations suite, as JSON."""
    typer.echo(connect().datasets.contract(name).rstrip())


@group.command()
def edit(
    name: Dataset,
    file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take the contract from this file, not from $EDITOR.")
    ] = None,
) -> None:
    """Change the contract. Runs enforce it from now on."""
    edited = file or _edit(connect().datasets.contract(name))
    try:
        suite = edited.read_text(encoding="utf-8-sig")
        connect().datasets.set_contract(name, suite)
    except (OSError, UnicodeDecodeError) as error:
        raise Refusal(f"{edited} cannot be read as UTF-8 text: {error}") from error
    except Refusal as error:
        raise Refusal(f"{error} The contract is unchanged; your edit is in {edited}") from error
    if not file:
        edited.unlink()
    typer.echo(f"Saved the contract of {name}.")


@group.command()
def accept(name: Dataset, version: DatasetVersion = None) -> None:
    """Accept a version's new ranges and categories, so that they no longer warn."""
    from noria_components.validation.records import ValidationReport

    typer.echo(ValidationReport(**connect().datasets.accept(name, version)).summary())


@group.command()
def report(
    name: Dataset,
    version: DatasetVersion = None,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to save it.")] = Path(
        "validation-report.html"
    ),
) -> None:
    """Save a version's validation report as a web page."""
    from noria_components.validation.records import ValidationReport
    from noria_components.validation.report import render_report

    datasets = connect().datasets
    version = version or datasets.get(name)["latest"]["number"]
    page = render_report(ValidationReport(**datasets.validation(name, version)), f"{name}, version {version}")
    try:
        out.write_text(page, encoding="utf-8")
    except OSError as error:
        raise Refusal(f"{out} cannot be written: {error.strerror}.") from error
    typer.echo(out.resolve().as_uri())


def _edit(suite: str) -> Path:
    with tempfile.NamedTemporaryFile(
        "w", encoding="utf-8", prefix="contract-", suffix=".json", delete=False
    ) as draft:
        draft.write(suite)
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    if subprocess.call(f"{editor} {shlex.quote(draft.name)}", shell=True):
        raise Refusal(f'The editor "{editor}" failed. Set $EDITOR, or pass --file.')
    return Path(draft.name)
