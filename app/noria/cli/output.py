"""Printing the API's answers: as JSON, as a table, or as one line for each field."""

import json
from typing import Annotated, Any

import typer

Search = Annotated[
    str | None, typer.Option("--search", metavar="TEXT", help="Only those that hold this text.")
]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]


def show(answer: dict[str, Any] | list[dict[str, Any]], as_json: bool, *fields: str) -> None:
    """A field may be a path, such as `latest.items`."""
    if as_json:
        return typer.echo(json.dumps(answer, ensure_ascii=False))
    from rich.console import Console
    from rich.table import Column, Table

    # Names are the user's text, so nothing in them is markup. A link must stay in one piece to be copied.
    console = Console(
        markup=False, emoji=False, highlight=False, width=None if Console().is_terminal else 1000
    )
    if isinstance(answer, dict):
        width = max(map(len, fields or answer))
        return typer.echo(
            "\n".join(f"{field:<{width}}  {_cell(answer, field)}" for field in fields or answer)
        )
    table = Table(
        *(Column(field.rpartition(".")[2], overflow="fold") for field in fields), box=None, pad_edge=False
    )
    for item in answer:
        table.add_row(*(_cell(item, field) for field in fields))
    return console.print(table if answer else "There are none.")


def with_capacity(item: dict[str, Any]) -> dict[str, Any]:
    """A cluster or a node, with a cell for what is free of each total."""
    free, total = item["free"], item["total"]
    return item | {
        "gpus": f"{free['gpus']:g}/{total['gpus']:g} free",
        "cores": f"{free['cpus']:g}/{total['cpus']:g} free",
        "memory": f"{free['memory_mb'] / 1024:.1f}/{total['memory_mb'] / 1024:.1f} GiB free",
    }


def confirm(question: str, yes: bool) -> None:
    import sys

    from noria_core.errors import Refusal

    if not yes and not (sys.stdin.isatty() and typer.confirm(question, err=True)):
        raise Refusal(f"{question} Nothing was changed. Answer yes, or pass --yes.")


def _cell(item: Any, field: str) -> str:
    from noria_components.tables.wording import printable

    for part in field.split("."):
        item = item and item[part]
    if field.endswith("_at") and item:
        return f"{item[:10]} {item[11:16]} UTC"
    if isinstance(item, list) and all(
        isinstance(one, str) and one.isascii() and "," not in one for one in item
    ):
        return printable(", ".join(item))
    if isinstance(item, list | dict):
        return json.dumps(item, ensure_ascii=False)
    return "" if item is None else f"{item:.4g}" if isinstance(item, float) else printable(str(item))
