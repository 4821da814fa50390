"""The options that several commands share."""

import csv
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from noria_core.errors import Refusal

if TYPE_CHECKING:
    from noria_components.tables.schema import ReadOptions

_PANEL = "Reading the table"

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


def _reading(name: str, metavar: str, text: str) -> object:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel=_PANEL)


Encoding = Annotated[
    str | None,
    _reading("--encoding", "NAME", "The encoding of a CSV file that is not UTF-8, such as gb18030."),
]
Sep = Annotated[
    str | None, _reading("--sep", "CHAR", "The separator: one character, or tab. By default it is detected.")
]
Na = Annotated[list[str] | None, _reading("--na", "TEXT", "A cell that means a missing value. Repeatable.")]
Type = Annotated[
    list[str] | None,
    _reading("--type", "COL=TYPE", "A column's type: number, category, text, datetime or id. Repeatable."),
]
Header = Annotated[
    str | None, _reading("--header", "A,B,C", "The column names of a file that has no header.")
]
Decimal = Annotated[
    str | None,
    _reading("--decimal", "MARK", "The decimal mark, point or comma, where 1,234 could be either."),
]
DateOrder = Annotated[
    str | None, _reading("--date-order", "ORDER", "dmy or mdy, where 03/04/2024 could be either.")
]
Sheet = Annotated[str | None, _reading("--sheet", "NAME", "The sheet to read from an Excel workbook.")]

_DECIMALS: dict[str, Literal[".", ","]] = {".": ".", "point": ".", ",": ",", "comma": ","}
_DATE_ORDERS: dict[str, Literal["dmy", "mdy"]] = {"dmy": "dmy", "mdy": "mdy"}


def read_options(
    encoding: str | None = None,
    sep: str | None = None,
    na: list[str] | None = None,
    types: list[str] | None = None,
    header: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    sheet: str | None = None,
) -> "ReadOptions":
    """Turn the options as typed into a record, or refuse the one that makes no sense."""
    from noria_components.tables.schema import ColumnType, ReadOptions

    if decimal is not None and decimal not in _DECIMALS:
        raise Refusal(f'--decimal takes point or comma, not "{decimal}".')
    if date_order is not None and date_order.lower() not in _DATE_ORDERS:
        raise Refusal(f'--date-order takes dmy or mdy, not "{date_order}".')
    typed = {}
    for entry in types or ():
        name, _, kind = (part.strip() for part in entry.rpartition("="))
        if not name or kind.lower() not in list(ColumnType):
            raise Refusal(f'--type takes COL=TYPE, not "{entry}". The types are {", ".join(ColumnType)}.')
        typed[name] = ColumnType(kind.lower())
    return ReadOptions(
        encoding=encoding,
        sep="\t" if sep and sep.lower() in ("tab", "\\t") else sep,
        na=tuple(na or ()),
        types=typed,
        header=names(header) if header else (),
        decimal=_DECIMALS[decimal] if decimal else None,
        date_order=_DATE_ORDERS[date_order.lower()] if date_order else None,
        sheet=sheet,
    )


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
