"""The type of a column that nobody has named."""

import re

import numpy as np
import pandas as pd

from noria_components.tables.cells import TextColumn
from noria_components.tables.dates import read_counted_dates
from noria_components.tables.notation import Interpreter
from noria_components.tables.schema import ColumnType

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|key|no\.?|nr\.?)$|^id[\W_]|^(index|idx|row|#|unnamed[_: ]+\d+)$"
    r"|^(row|record|serial|order|invoice|account|customer|client|user|item|product|case|ticket)[\W_]?(id|num|number)$)"
    r"|[^A-Z]I[Dd]$|编号|序号|单号|账号"
)
_DATE_NAME = re.compile(r"(?i)(^|[\W_])(date|timestamp|at|on)($|[\W_])|日期|时间")
# Leading zeros, or more digits than a float holds: reading these as numbers would change them.
_CODE = r"0[0-9]+|[0-9]{16,}"
_HAN = "[\u3040-\u30ff\u4e00-\u9fff]"
# A column of numbers with fewer stray cells than this is a column of numbers with mistakes in it.
_STRAY_SHARE = 0.05
_FEW_VALUES = 10


def infer_type(column: TextColumn, interpreter: Interpreter) -> ColumnType:
    if column.values.empty:
        return ColumnType.CATEGORY
    named_as_id = _ID_NAME.search(column.name) is not None
    if not named_as_id and reads_as(column, ColumnType.DATETIME, interpreter):
        return ColumnType.DATETIME
    codes = column.codes[interpreter.table.originals]
    codes = codes[codes >= 0]
    distinct_share = len(column.values) / len(codes)
    # Among ids, a few with a letter in them are no mistake.
    lettered = named_as_id and interpreter.share(column, ColumnType.NUMBER) < 1
    if lettered or holds_codes(column) or not reads_as(column, ColumnType.NUMBER, interpreter):
        if nearly(column, interpreter):
            return ColumnType.CATEGORY
        return _type_of_text(column.values, distinct_share, named_as_id)
    numbers = interpreter.readings(column, ColumnType.NUMBER).any.dropna()
    is_serial = (named_as_id and len(numbers) > 1) or (distinct_share >= 0.99 and _is_counter(numbers))
    is_id = is_serial and distinct_share >= 0.9 and (numbers % 1 == 0).all()
    return ColumnType.ID if is_id else ColumnType.NUMBER


def nearly(column: TextColumn, interpreter: Interpreter) -> ColumnType | None:
    """The type that most cells of a column of text have, if that is number or datetime."""
    if len(column.values) < 4 or holds_codes(column) or _ID_NAME.search(column.name):
        return None
    kinds = (ColumnType.NUMBER, ColumnType.DATETIME)
    return next((kind for kind in kinds if 0.7 <= interpreter.share(column, kind) < 1), None)


def may_be_dates(column: TextColumn) -> bool:
    return _DATE_NAME.search(column.name) is not None and read_counted_dates(column.values) is not None


def holds_codes(column: TextColumn) -> bool:
    return not column.native and bool(column.values.str.fullmatch(_CODE).any())


def reads_as(column: TextColumn, kind: ColumnType, interpreter: Interpreter) -> bool:
    """Whether every cell is of this kind, or so many that the others must be mistakes."""
    share = interpreter.share(column, kind)
    if share in (0, 1):
        return share == 1
    # Eight-digit amounts can pass for dates by chance.
    if kind is ColumnType.DATETIME and interpreter.share(column, ColumnType.NUMBER) == 1:
        return False
    return share >= 1 - _STRAY_SHARE and len(column.values) > _FEW_VALUES


def _is_counter(numbers: pd.Series) -> bool:
    """Distinct whole numbers that fill their range. A measurement that happens to be unique leaves gaps."""
    low, high, count = numbers.min(), numbers.max(), len(numbers)
    if count < _FEW_VALUES or (low >= 1800 and high <= 2200):
        return False
    density = count / (high - low + 1)
    steps = np.diff(numbers.to_numpy())
    if (steps > 0).all() or (steps < 0).all():
        return bool(density >= (0.5 if count >= 50 else 0.9))
    return bool(density >= 0.9 and (low in (0, 1) or count >= 200))


def _type_of_text(values: pd.Series, distinct_share: float, named_as_id: bool) -> ColumnType:
    if named_as_id and distinct_share >= 0.9 and len(values) > 1:
        return ColumnType.ID
    sample = values.iloc[:: len(values) // 2_000 + 1]
    # Chinese and Japanese have no spaces, and about two characters to a word.
    words = (sample.str.count(r"\s+") + (sample.str.count(_HAN) / 2).clip(lower=1)).mean()
    if words < 1.5:
        is_id = distinct_share >= 0.95 and len(values) >= 2 * _FEW_VALUES
        is_long_code = distinct_share >= 0.95 and sample.str.fullmatch("[0-9]{16,}").all()
        return ColumnType.ID if is_id or is_long_code else ColumnType.CATEGORY
    varied = distinct_share >= 0.3 and len(values) > 50
    wordy = words >= 5 and (distinct_share >= 0.5 or len(values) > 50)
    return ColumnType.TEXT if varied or wordy else ColumnType.CATEGORY
