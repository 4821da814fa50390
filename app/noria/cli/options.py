"""The options that several commands share."""

import csv
from pathlib import Path
from typing import Annotated

import typer

from noria_core.errors import Refusal

Data = Annotated[
    Path,
    typer.Argument(
        metavar="DATA",
        help="A CSV, Excel, Parquet or JSON Lines file, or a folder or zip of part files or media.",
    ),
]
Target = Annotated[str | None, typer.Option("--target", metavar="COL", help="The column to predict.")]
Kind = Annotated[
    str | None,
    typer.Option(
        "--kind",
        metavar="KIND",
        help="text-classification, forecasting, anomaly-detection, clustering or recommendation. By default "
        "it follows from the data: table-classification, table-regression, image-classification, "
        "object-detection, ocr or audio-classification.",
    ),
]
Drop = Annotated[
    list[str] | None,
    typer.Option("--drop", metavar="COL", help="A column that the model must not use. Repeatable."),
]
Name = Annotated[
    str | None,
    typer.Option("--name", metavar="NAME", help="Of the model and its dataset. By default, the file's name."),
]
Sensitive = Annotated[list[str] | None, typer.Option(metavar="COL", help="A column to mask. Repeatable.")]
Budget = Annotated[float, typer.Option("--budget", metavar="SECONDS", help="How long the search may run.")]
Dataset = Annotated[str, typer.Argument(metavar="NAME", help="The dataset's name.")]
DatasetVersion = Annotated[
    int | None, typer.Option("--version", metavar="N", help="The dataset version. By default, the latest.")
]
NewName = Annotated[str | None, typer.Option("--name", metavar="NAME", help="The name that people see.")]
Description = Annotated[str | None, typer.Option("--description", metavar="TEXT", help="What it is for.")]
Out = Annotated[Path, typer.Option("--out", metavar="PATH", help="A file, or a folder to save into.")]
KeyName = Annotated[str, typer.Option("--name", metavar="TEXT", help="Such as the program that will use it.")]
Intervals = Annotated[
    bool, typer.Option("--intervals", help="For regression: add the columns lower and upper.")
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as one JSON document.")]


def names(header: str) -> tuple[str, ...]:
    """Parsed as a line of CSV, so that a name in quotes may hold a comma."""
    rows = csv.reader(header.splitlines(), skipinitialspace=True)
    return tuple(name.strip() for row in rows for name in row)


def pairs(option: str, given: list[str] | None) -> dict[str, str]:
    if bare := [pair for pair in given or () if "=" not in pair]:
        raise Refusal(f'{option} takes NAME=VALUE, and "{bare[0]}" has no value.')
    return dict(pair.split("=", 1) for pair in given or ())


def text_in(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise Refusal(f"{file} cannot be read as UTF-8 text: {error}") from error
