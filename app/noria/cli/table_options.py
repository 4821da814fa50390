"""The options that say how a table is read."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal, TypeAlias

from noria.cli.flags import Command, expanding, flag
from noria.cli.options import names
from noria_core.errors import Refusal

if TYPE_CHECKING:
    from noria_components.tables.schema import ReadOptions

Reading: TypeAlias = "ReadOptions"

_flag = partial(flag, panel="Reading the table")
Encoding = Annotated[
    str | None, _flag("--encoding", "NAME", "The encoding of a CSV file that is not UTF-8, such as gb18030.")
]
FLAGS = {
    "encoding": Encoding,
    "sep": Annotated[
        str | None, _flag("--sep", "CHAR", "The separator: one character, or tab. By default it is detected.")
    ],
    "na": Annotated[
        list[str] | None, _flag("--na", "TEXT", "A cell that means a missing value. Repeatable.")
    ],
    "types": Annotated[
        list[str] | None,
        _flag("--type", "COL=TYPE", "A column's type: number, category, text, datetime or id. Repeatable."),
    ],
    "header": Annotated[
        str | None, _flag("--header", "A,B,C", "The column names of a file that has no header.")
    ],
    "decimal": Annotated[
        str | None,
        _flag("--decimal", "MARK", "The decimal mark, point or comma, where 1,234 could be either."),
    ],
    "date_order": Annotated[
        str | None, _flag("--date-order", "ORDER", "dmy or mdy, where 03/04/2024 could be either.")
    ],
    "sheet": Annotated[str | None, _flag("--sheet", "NAME", "The sheet to read from an Excel workbook.")],
}
_DECIMALS: dict[str, Literal[".", ","]] = {".": ".", "point": ".", ",": ",", "comma": ","}
_DATE_ORDERS: dict[str, Literal["dmy", "mdy"]] = {"dmy": "dmy", "mdy": "mdy"}


def reads_tables(*only: str) -> Callable[[Command], Command]:
    """Put these options, or all, in the place of a command's parameter `reading`."""
    return expanding("reading", {name: FLAGS[name] for name in only or FLAGS}, read_options)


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
