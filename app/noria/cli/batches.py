"""`noria batches`, and `noria batches timetables`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from noria.cli import options
from noria.cli.connection import connect
from noria.cli.flags import flag
from noria.cli.output import Yes, confirm, show
from noria.cli.table_options import Reading, reads_tables
from noria_core.errors import Refusal

if TYPE_CHECKING:
    from noria.client import Client

group, timetables = typer.Typer(), typer.Typer()
group.add_typer(
    timetables, name="timetables", help="List, pause and delete timetables.", no_args_is_help=True
)

Batch = Annotated[int, typer.Argument(metavar="ID", help="The batch's number.")]
Timetable = Annotated[int, typer.Argument(metavar="ID", help="The timetable's number.")]
OfModel = Annotated[str | None, typer.Option("--model", metavar="NAME", help="Only this model's.")]
Result = Annotated[
    Path | None, typer.Option("--out", metavar="PATH", help="Save the result as, or into, this.")
]
_SHOWN = ("id", "state", "model", "version", "source", "scored", "total", "created_by", "created_at")
_TIMES = ("id", "model", "version", "dataset", "file", "cron", "timezone", "paused", "next_at")
_INTERRUPTED = 130


@group.command()
@reads_tables()
def new(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A model that this workspace has published.")],
    data: Annotated[
        Path | None,
        typer.Argument(metavar="[DATA]", help="A table or images to upload, as for `noria predict`."),
    ] = None,
    dataset: Annotated[str | None, flag("--dataset", "NAME", "Score a dataset instead.")] = None,
    dataset_version: Annotated[int | None, flag("--dataset-version", "N", "By default, the latest.")] = None,
    file: Annotated[str | None, flag("--file", "NAME", "Score a file in the inbox instead.")] = None,
    version: Annotated[str, flag("--version", "VERSION", "The model's: a number or an alias.")] = "live",
    keep: Annotated[list[str] | None, flag("--keep", "COL", "A column to carry through. Repeatable.")] = None,
    intervals: options.Intervals = False,
    values: Annotated[
        list[str] | None, flag("--set", "OPTION=VALUE", "A capability's, for every row. Repeatable.")
    ] = None,
    out: Result = None,
    detach: Annotated[bool, typer.Option("--detach", help="Return at once.")] = False,
    cron: Annotated[
        str | None,
        flag("--cron", "TIMES", 'Make a timetable instead, such as "30 6 * * 1-5".', "Timetable"),
    ] = None,
    timezone: Annotated[str | None, flag("--timezone", "ZONE", "By default, UTC.", "Timetable")] = None,
    retain: Annotated[
        int | None, flag("--retain", "N", "Results to keep: 30 by default.", "Timetable")
    ] = None,
    cpus: Annotated[float | None, flag("--cpus", "N", "By default, one.", "Slot")] = None,
    memory_mb: Annotated[int | None, flag("--memory-mb", "N", "By default, by the model.", "Slot")] = None,
    cluster: Annotated[str | None, flag("--cluster", "CODE", "By default, inference.", "Slot")] = None,
    priority: Annotated[str | None, flag("--priority", "LEVEL", "low, normal or high.", "Slot")] = None,
    *,
    reading: Reading,
    as_json: options.Json = False,
) -> None:
    """Score a file or a dataset in a slot and follow it, or do so on a timetable."""
    if sum(one is not None for one in (data, dataset, file)) != 1:
        raise Refusal("Give one of DATA, --dataset NAME and --file NAME.")
    if cron is None and (timezone or retain):
        raise Refusal("--timezone and --retain go with --cron.")
    if cron is not None and data:
        raise Refusal("A timetable reads a --dataset, or a --file in the inbox, afresh each time. Give one.")
    if out and (detach or cron is not None):
        raise Refusal("--out waits for one batch. Fetch a result later with `noria batches download`.")
    asked: dict[str, Any] = {"dataset": dataset, "dataset_version": dataset_version, "file": file}
    asked |= {"version": version, "keep": keep, "cpus": cpus, "memory_mb": memory_mb}
    asked |= {"cluster": cluster, "priority": priority, "intervals": intervals}
    asked |= {"values": options.pairs("--set", values)}
    asked |= dict(reading)
    client = connect()
    if cron is not None:
        made = client.timetables.create(model, cron, timezone=timezone, retain=retain, **asked)
        return show(made, as_json, *_TIMES)
    batch = client.batches.create(model, data, **asked)
    return show(batch, as_json, *_SHOWN) if detach else _follow(client, batch["id"], out, as_json)


@group.command("list")
def list_batches(
    model: OfModel = None,
    state: Annotated[str | None, flag("--state", "NAME", "running, succeeded, failed or cancelled.")] = None,
    timetable: Annotated[int | None, flag("--timetable", "ID", "Only those that it started.")] = None,
    as_json: options.Json = False,
) -> None:
    """Show the workspace's batches, the newest first."""
    show(connect().batches.list(model=model, state=state, timetable=timetable), as_json, *_SHOWN)


@group.command("show")
def show_batch(batch: Batch, as_json: options.Json = False) -> None:
    """Show where a batch stands."""
    more = ("dataset_version", "keep", "timetable", "job.id", "job.state", "notes", "failure.message", "url")
    show(connect().batches.get(batch), as_json, *_SHOWN, *more)


@group.command()
def watch(batch: Batch, out: Result = None, as_json: options.Json = False) -> None:
    """Follow a batch until it ends."""
    _follow(connect(), batch, out, as_json)


@group.command()
def download(
    batch: Batch,
    out: options.Out = Path(),
    spreadsheet: Annotated[
        bool, typer.Option("--spreadsheet", help="As CSV that Excel opens, in which no cell is a formula.")
    ] = False,
) -> None:
    """Save a batch's result."""
    typer.echo(connect().batches.download(batch, out, spreadsheet=spreadsheet))


@group.command()
def cancel(batch: Batch, as_json: options.Json = False) -> None:
    """End a batch that runs, and free its slot."""
    show(connect().batches.cancel(batch), as_json, *_SHOWN)


@group.command()
def delete(batch: Batch, yes: Yes = False) -> None:
    """Delete a batch and its result."""
    confirm(f"Delete batch {batch} and its result?", yes)
    connect().batches.delete(batch)
    typer.echo(f"Deleted batch {batch}.")


@timetables.command("list")
def list_timetables(model: OfModel = None, as_json: options.Json = False) -> None:
    """Show the workspace's timetables. `noria batches new --cron` makes one."""
    show(connect().timetables.list(model=model), as_json, *_TIMES)


@timetables.command()
def pause(timetable: Timetable, as_json: options.Json = False) -> None:
    """Start no more batches until it is resumed."""
    show(connect().timetables.pause(timetable), as_json, *_TIMES)


@timetables.command()
def resume(timetable: Timetable, as_json: options.Json = False) -> None:
    """Go on from its next time."""
    show(connect().timetables.resume(timetable), as_json, *_TIMES)


@timetables.command("delete")
def delete_timetable(timetable: Timetable, yes: Yes = False) -> None:
    """Delete a timetable. Its batches stay."""
    confirm(f"Delete timetable {timetable}?", yes)
    connect().timetables.delete(timetable)
    typer.echo(f"Deleted timetable {timetable}.")


def _follow(client: "Client", number: int, out: Path | None, as_json: bool) -> None:
    typer.echo(f"Batch {number}: {client.batches.get(number)['url'] or 'refused'}", err=True)
    try:
        batch = client.batches.wait(number)
    except KeyboardInterrupt:
        typer.echo(f"\nThe batch goes on. `noria batches cancel {number}` ends it.", err=True)
        raise typer.Exit(_INTERRUPTED) from None
    for note in batch["notes"]:
        typer.echo(f"note: {note}", err=True)
    saved = out and client.batches.download(number, out)
    if as_json:
        return show(batch, as_json)
    where = f"Saved as {saved}" if saved else f"To fetch the result: noria batches download {number}"
    return typer.echo(
        f"Version {batch['version']} of {batch['model']} scored {batch['total']:,} rows. {where}"
    )
