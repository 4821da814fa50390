"""Python's, NumPy's and pandas' values as the JSON rows that the gateway takes."""

import base64
import math
import os
import reprlib
import sys
from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

from noria.calls.sending import Json
from noria_core.errors import Refusal


def plain_row(row: Mapping[Any, object]) -> Json:
    return {str(name): _plain(cell, name) for name, cell in row.items()}


def _plain(cell: object, column: object) -> object:
    if cell is None or isinstance(cell, str | int):
        return cell
    if _is_missing(cell):
        return None
    if isinstance(cell, float):
        # JSON has no infinity. As text it gets the gateway's refusal, which names the row.
        return cell if math.isfinite(cell) else str(cell)
    if isinstance(cell, date):
        return cell.isoformat()
    if isinstance(cell, Decimal):
        return str(cell)
    if isinstance(cell, bytes | bytearray | os.PathLike):
        return base64.b64encode(_read(Path(cell)) if isinstance(cell, os.PathLike) else cell).decode()
    if isinstance(cell, Mapping):
        return plain_row(cell)
    return _composite(cell, column)


def _composite(cell: object, column: object) -> object:
    if isinstance(cell, list | tuple):
        return [_plain(part, column) for part in cell]
    if isinstance(cell, Mapping):
        return {str(name): _plain(part, column) for name, part in cell.items()}
    if (numpy := sys.modules.get("numpy")) and isinstance(cell, numpy.ndarray):
        return _plain(cell.tolist(), column)
    if numpy and isinstance(cell, numpy.generic):
        exact = cell.astype("datetime64[us]") if isinstance(cell, numpy.datetime64) else cell
        return _plain(exact.item(), column)
    raise Refusal(
        f'Column "{column}": {reprlib.repr(cell)} is not text, a number, a date, a file or a tensor.'
    )


def _is_missing(cell: object) -> bool:
    pandas = sys.modules.get("pandas")
    if pandas and (cell is pandas.NA or cell is pandas.NaT):
        return True
    return isinstance(cell, float) and math.isnan(cell)


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise Refusal(f"{file} cannot be read: {error.strerror}.") from error
