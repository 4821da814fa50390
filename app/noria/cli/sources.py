"""`noria sources`, and `noria sources relays`."""

import json
import sys
from contextlib import suppress
from typing import Annotated, Any

import typer

from noria.cli import options
from noria.cli.connection import connect
from noria.cli.flags import flag
from noria.cli.output import Yes, confirm, show
from noria.cli.table_options import Reading, reads_tables
from noria_core.errors import NotFound, Refusal

group, relays = typer.Typer(), typer.Typer()
group.add_typer(relays, name="relays", help="Write answers or labels back.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="NAME", help="The source's name.")]
_SHOWN = ("code", "kind", "spec.address", "spec.out", "rows", "pulled_at", "problem")
_CONSTANTS = {"NaN": None, "Infinity": "inf", "-Infinity": "-inf"}
_RELAYS = ("id", "source", "model", "dataset", "sink", "rows", "problem")


@group.command("set")
@reads_tables()
def set_source(
    name: Name,
    address: Annotated[
        str | None,
        typer.Argument(metavar="[ADDRESS]", help="A folder, or an S3, Redis or SQL URL. None for pushes."),
    ] = None,
    out: Annotated[str | None, flag("--out", "PLACE", "A folder, URL, table or stream to write to.")] = None,
    every: Annotated[int | None, flag("--every", "SECONDS", "Between pulls: 10. 0 for never.")] = None,
    secret: Annotated[bool, typer.Option("--secret", help="Ask for a password or S3's secret key.")] = False,
    settle: Annotated[int | None, flag("--settle", "SECONDS", "A file's quiet time: 10.", "Folder")] = None,
    endpoint: Annotated[str | None, flag("--endpoint", "URL", "If it is not Amazon's.", "S3")] = None,
    region: Annotated[str | None, flag("--region", "NAME", "The bucket's region.", "S3")] = None,
    access_key: Annotated[str | None, flag("--access-key", "ID", "Goes with --secret.", "S3")] = None,
    query: Annotated[str | None, flag("--query", "SELECT", "The rows to read.", "SQL")] = None,
    cursor: Annotated[str | None, flag("--cursor", "COL", "The column that grows.", "SQL")] = None,
    key: Annotated[list[str] | None, flag("--key", "COL", "Identifies a row. Repeatable.", "SQL")] = None,
    overlap: Annotated[
        int | None, flag("--overlap", "N", "Seconds, or numbers, that a row may be late: 1000.", "SQL")
    ] = None,
    stream: Annotated[str | None, flag("--stream", "KEY", "The stream to read.", "Redis")] = None,
    *,
    reading: Reading,
    as_json: options.Json = False,
) -> None:
    """Add a source, or change what is given of one that is there."""
    asked: dict[str, Any] = {"address": address, "out": out, "every_s": every, "settle_s": settle}
    asked |= {"endpoint": endpoint, "region": region, "access_key": access_key, "stream": stream}
    asked |= {"query": query, "cursor": cursor, "key": key, "overlap": overlap}
    asked |= reading.model_dump(exclude_defaults=True) | {"secret": _secret() if secret else None}
    sources = connect().sources
    try:
        source = sources.change(name, **asked)
    except NotFound:
        source = sources.add(name, **asked)
    show(source, as_json, *_SHOWN)


@group.command("list")
def list_sources(as_json: options.Json = False) -> None:
    """Show the workspace's sources."""
    show(connect().sources.list(), as_json, *_SHOWN)


@group.command("show")
def show_source(name: Name, as_json: options.Json = False) -> None:
    """Show a source, and the files that it leaves out."""
    show(source := connect().sources.get(name), as_json, *_SHOWN, "columns")
    _warn([one["problem"] for one in source["broken"]])


@group.command()
def pull(name: Name, as_json: options.Json = False) -> None:
    """Land what is new, now."""
    show(pulled := connect().sources.pull(name), as_json, "rows")
    _warn(pulled["problems"])


@group.command()
def push(
    name: Name,
    records: Annotated[
        typer.FileBinaryRead, typer.Argument(metavar="FILE", help="JSON Lines, or - for standard input.")
    ],
    key: Annotated[str, flag("--key", "TEXT", "The same key again lands nothing.")],
    as_json: options.Json = False,
) -> None:
    """Send records to a push source."""
    rows = [_record(line, number) for number, line in enumerate(records, 1) if line.strip()]
    show(connect().sources.push(name, rows, key), as_json)


@group.command()
def results(
    name: Name, after: Annotated[int, flag("--after", "N", "Where the last call ended.")] = 0
) -> None:
    """Print what has been written back to a push source, as JSON Lines."""
    sources = connect().sources
    while (found := sources.results(name, after))["rows"]:
        typer.echo("\n".join(json.dumps(row, ensure_ascii=False) for row in found["rows"]))
        after = found["after"]
    typer.echo(f"To go on from here: --after {after}", err=True)


@group.command()
def delete(name: Name, yes: Yes = False) -> None:
    """Delete a source, and Noria's copy of its records."""
    confirm(f'Delete "{name}" and the records that have landed from it?', yes)
    connect().sources.delete(name)
    typer.echo(f'Deleted "{name}".')


@relays.command("add")
def add_relay(
    source: Annotated[str | None, flag("--source", "NAME", "Score its records.")] = None,
    model: Annotated[str | None, flag("--model", "NAME", "With this published model.")] = None,
    dataset: Annotated[str | None, flag("--dataset", "NAME", "Or write its labels.")] = None,
    sink: Annotated[str | None, flag("--sink", "NAME", "By default, the source that is read.")] = None,
    keep: Annotated[list[str] | None, flag("--keep", "COL", "Carry only these. Repeatable.")] = None,
    as_json: options.Json = False,
) -> None:
    """Write a model's answers, or a dataset's labels, to a source from now on."""
    show(connect().relays.add(source, model=model, dataset=dataset, sink=sink, keep=keep), as_json, *_RELAYS)


@relays.command("list")
def list_relays(as_json: options.Json = False) -> None:
    """Show the workspace's relays, and what stops them."""
    show(connect().relays.list(), as_json, *_RELAYS)


@relays.command("delete")
def delete_relay(
    relay: Annotated[int, typer.Argument(metavar="ID", help="The relay's number.")], yes: Yes = False
) -> None:
    """Delete a relay. What it has written stays."""
    confirm(f"Delete relay {relay}?", yes)
    connect().relays.delete(relay)
    typer.echo(f"Deleted relay {relay}.")


def _record(line: bytes, number: int) -> dict[str, Any]:
    """Numbers keep their spelling. NaN is how Python writes a missing one."""
    with suppress(ValueError, RecursionError):
        row = json.loads(line.decode("utf-8-sig"), parse_float=str, parse_constant=_CONSTANTS.get)
        if isinstance(row, dict):
            return row
    raise Refusal(f"Line {number} is not a JSON object. Write one whole object on each line, in UTF-8.")


def _secret() -> str:
    """Never an argument, which other users of the machine could see."""
    return str(typer.prompt("Secret", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.read())


def _warn(problems: list[str]) -> None:
    for problem in problems:
        typer.echo(f"warning: {problem}", err=True)
