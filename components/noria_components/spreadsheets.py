"""CSV that a spreadsheet opens as text."""

import csv
import re
from collections.abc import Iterable
from typing import IO

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")


def write_csv(file: IO[str], rows: Iterable[Iterable[object]]) -> None:
    """A cell that would run as a formula gets an apostrophe. Without the BOM, Excel misreads UTF-8."""
    file.write("\ufeff")
    csv.writer(file).writerows(map(_inert, row) for row in rows)


def _inert(cell: object) -> object:
    is_formula = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell
