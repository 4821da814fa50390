"""`noria contract`: the rules that every version of a dataset must keep."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from noria.cli.connection import connect
from noria_core.errors import Refusal

group = typer.Typer(help="Read and change a dataset's contract.", no_args_is_help=True)
Dataset = Annotated[str, typer.Argument(metavar="NAME", help="The dataset's name.")]
Version = Annotated[
    int | None, typer.Option(metavar="N", help="The dataset version. By default, the latest.")
]


@group.command()
def show(name: Dataset) -> None:
    """Print the contract: a Great Expectations suite, as JSON."""
    typer.echo(_suite(name).rstrip())


@group.command()
def edit(
    name: Dataset,
    file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take the contract from this file, not from $EDITOR.")
    ] = None,
) -> None:
    """Change the contract. Runs enforce it from now on."""
    edited = file or _edit(_suite(name))
    try:
        suite = edited.read_text(encoding="utf-8-sig")
        connect().call("PUT", "datasets", name, "contract", json={"suite": suite})
    except (OSError, UnicodeDecodeError) as error:
        raise Refusal(f"{edited} cannot be read as UTF-8 text: {error}") from error
    except Refusal as error:
        raise Refusal(f"{error} The contract is unchanged; your edit is in {edited}") from error
    if not file:
        edited.unlink()
    typer.echo(f"Saved the contract of {name}.")


@group.command()
def accept(name: Dataset, version: Version = None) -> None:
    """Accept a version's new ranges and categories, so that they no longer warn."""
    from noria_components.validation.records import ValidationReport

    answer = connect().call("POST", "datasets", name, "contract", "accept", params=_query(version))
    typer.echo(ValidationReport(**answer.json()).summary())


@group.command()
def report(
    name: Dataset,
    version: Version = None,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to save it.")] = Path(
        "validation-report.html"
    ),
) -> None:
    """Save a version's validation report as a web page."""
    page = connect().call("GET", "datasets", name, "report", params=_query(version)).content
    try:
        out.write_bytes(page)
    except OSError as error:
        raise Refusal(f"{out} cannot be written: {error.strerror}.") from error
    typer.echo(out.resolve().as_uri())


def _suite(name: str) -> str:
    return str(connect().call("GET", "datasets", name, "contract").json()["suite"])


def _query(version: int | None) -> dict[str, int]:
    return {} if version is None else {"version": version}


def _edit(suite: str) -> Path:
    with tempfile.NamedTemporaryFile(
        "w", encoding="utf-8", prefix="contract-", suffix=".json", delete=False
    ) as draft:
        draft.write(suite)
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    if subprocess.call(f"{editor} {shlex.quote(draft.name)}", shell=True):
        raise Refusal(f'The editor "{editor}" failed. Set $EDITOR, or pass --file.')
    return Path(draft.name)
