"""`noria feeds`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from noria.cli import options
from noria.cli.connection import connect
from noria.cli.output import Search, Yes, confirm, show
from noria.cli.table_options import Reading, reads_tables
from noria_core.errors import Refusal

if TYPE_CHECKING:
    from noria_pipelines.feeds.records import FeedDefinition

group = typer.Typer()

Feed = Annotated[str, typer.Argument(metavar="NAME", help="The feed's name.")]
File = Annotated[Path, typer.Argument(metavar="FILE", help="The feed's definition, in YAML or JSON.")]
_RUN = ("id", "state", "version", "failure.message", "created_at")


@group.command()
@reads_tables()
def preview(
    file: File,
    data: Annotated[list[str], typer.Argument(metavar="SOURCE=DATA...", help="A file for each source.")],
    out: Annotated[
        Path | None, typer.Option("--out", metavar="PATH", help="Save all rows as Parquet.")
    ] = None,
    *,
    reading: Reading,
    as_json: options.Json = False,
) -> None:
    """Try the steps on local files, with no server."""
    from rich.console import Console
    from rich.table import Table

    from noria_components.tables.wording import printable
    from noria_pipelines.feeds.preview import preview

    files = {name: Path(path).expanduser() for name, _, path in (one.partition("=") for one in data)}
    trial = preview(_read(file), files, reading, out)
    if as_json:
        return show(trial.model_dump(mode="json"), as_json)
    table = Table(*map(printable, trial.columns), box=None, pad_edge=False)
    for row in trial.head:
        table.add_row(*(printable(cell or "") for cell in row))
    Console(markup=False, emoji=False, highlight=False, width=10_000).print(table)
    return typer.echo("\nRows: " + ", ".join(f"{one.step} {one.rows:,}" for one in trial.counts))


@group.command("set")
def set_feed(name: Feed, file: File, as_json: options.Json = False) -> None:
    """Make a feed, or replace its definition."""
    definition = _read(file).given()
    show(connect().feeds.set(name, **definition), as_json, "code", "dataset")


@group.command()
def run(
    name: Feed,
    detach: Annotated[bool, typer.Option("--detach", help="Return at once.")] = False,
    as_json: options.Json = False,
) -> None:
    """Pull the sources now, and store a version if anything is new."""
    show(ran := connect().feeds.run(name, wait=not detach), as_json, *_RUN, "url")
    _note([ran])


@group.command("list")
def list_feeds(search: Search = None, as_json: options.Json = False) -> None:
    """Show the workspace's feeds."""
    feeds = connect().feeds.list(search)
    lines = [
        one | {"cron": one["definition"].get("cron"), "last": next(iter(one["runs"]), None)} for one in feeds
    ]
    show(feeds if as_json else lines, as_json, "code", "dataset", "cron", "last.state", "last.created_at")


@group.command("show")
def show_feed(name: Feed, as_json: options.Json = False) -> None:
    """Show a feed's definition and its latest runs."""
    from noria_pipelines.feeds.records import text_of

    feed = connect().feeds.get(name)
    if not as_json:
        typer.echo(text_of(feed["definition"]))
    show(feed if as_json else feed["runs"], as_json, *_RUN)
    _note(feed["runs"][:1])


@group.command()
def delete(name: Feed, yes: Yes = False) -> None:
    """Delete a feed. Its dataset stays."""
    confirm(f"Delete the feed {name}?", yes)
    connect().feeds.delete(name)
    typer.echo(f"Deleted the feed {name}.")


def _note(runs: list[dict[str, Any]]) -> None:
    for one in runs:
        for note in one["notes"]:
            typer.echo(f"note: {note}", err=True)


def _read(file: Path) -> "FeedDefinition":
    from noria_pipelines.feeds.records import FeedDefinition, fields_in

    try:
        return FeedDefinition.parse(fields_in(file.read_text(encoding="utf-8-sig")))
    except (OSError, UnicodeError) as error:
        raise Refusal(f"{file} cannot be read as UTF-8 text: {error}.") from None
