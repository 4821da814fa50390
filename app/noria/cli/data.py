"""`noria data check`."""

from typing import TYPE_CHECKING

import typer

from noria.cli import learning, options
from noria.cli.table_options import Reading, reads_tables

if TYPE_CHECKING:
    from noria_components.tables.schema import Goal, TableCheck

_MOST_CLASSES_SHOWN = 20

group = typer.Typer()


@group.command()
@learning.asking(learning.GOAL | learning.OPTIONS)
@reads_tables()
def check(
    data: options.Data,
    asked: learning.Asked,
    test: learning.Test = None,
    *,
    reading: Reading,
    as_json: options.Json = False,
) -> None:
    """Show how a table, images or sounds are read and what stands in the way of training. Needs no server."""
    from noria_components.intake.checking import check_media
    from noria_components.tables.checking import check_table, require_trainable
    from noria_components.tables.items import key_columns
    from noria_components.tables.roles import settle_goal
    from noria_components.tables.splits import split_table
    from noria_pipelines.local.reading import opened
    from noria_pipelines.runs.records import RunRequest

    request = RunRequest.parse(asked)
    with opened(data, reading, request.goal(), test=test) as read:
        table, goal = read.table, read.goal
    if read.items is not None:
        result = check_media(table, read.items, goal, request.options())
    else:
        goal = settle_goal(table, goal)
        if read.tested:
            table, _ = split_table(table, goal, key_columns(table, goal), tested=read.tested)
        result = check_table(table, goal, request.options())
    if as_json:
        typer.echo(result.model_dump_json(indent=2))
    else:
        _show(table.name, result, goal, of_files=read.items is not None)
    require_trainable(result)


def _show(name: str, result: "TableCheck", goal: "Goal", *, of_files: bool) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    from noria_components.tables.schema import OBJECT_DETECTION
    from noria_components.tables.wording import counted, printable

    # Names and values are the user's text, so nothing in them is markup.
    console = Console(markup=False, emoji=False, highlight=False)
    unit, size = ("file", None) if of_files else ("row", counted(len(result.columns), "column"))
    facts = [counted(result.rows, unit), size, result.kind]
    console.print(f"{name}: {', '.join(filter(None, facts))}\n", style="bold")
    columns = Table(
        Column("column", overflow="fold"), "type", Column("missing", justify="right"), "use", box=None
    )
    roles = {getattr(goal, role): role for role in ("target", "time", "group", "series")}
    for column in result.columns:
        use = roles.get(column.name, "input" if column.name in result.inputs else "left out")
        cells = (printable(column.name), column.type, f"{column.missing:,}", use)
        columns.add_row(*map(Text, cells), style={"target": "bold", "left out": "dim"}.get(use))
    if not of_files:
        console.print(columns, "")
    if result.classes:
        units = "boxes" if result.kind == OBJECT_DETECTION else f"{unit}s"
        classes = Table(Column("class", overflow="fold"), Column(units, justify="right"), box=None)
        for label, rows in sorted(result.classes.items(), key=lambda pair: -pair[1])[:_MOST_CLASSES_SHOWN]:
            classes.add_row(Text(printable(label)), f"{rows:,}")
        if (hidden := len(result.classes) - _MOST_CLASSES_SHOWN) > 0:
            classes.add_row(f"and {hidden:,} more", style="dim")
        console.print(classes, "")
    # The first error is left to the refusal on stderr.
    refused = any(problem.severity == "error" for problem in result.problems)
    for problem in result.problems[int(refused) :]:
        colour = {"error": "red", "warning": "yellow", "note": "cyan"}[problem.severity]
        console.print(Text.assemble((f"{problem.severity}: ", colour), problem.message), soft_wrap=True)
    if not result.problems:
        console.print("No problems found.", style="green")
