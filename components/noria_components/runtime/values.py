"""Reads one cell, however a caller chose to send it. A cell that cannot be read raises `ValueError`."""

import base64
import math
import re
import unicodedata
from datetime import UTC, date, datetime
from decimal import Decimal
from numbers import Real
from pathlib import Path

import numpy as np

from noria_components.tables.schema import ALWAYS_MISSING
from noria_core.errors import Refusal

# In a category these can be real values, so there they only count when training never saw them.
USUAL_NA = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "\\n"})
# Among numbers and dates, these say "no value" too, as they do in a file.
_PLACEHOLDER = re.compile(r"n\.a\.|\(null\)|none|nil|[-–—]+|[?.]|#[a-z/0]+[!?]|0000-00-00( 00:00:00)?")
_BOOLEANS = {"false": 0, "true": 1}
_NO_DATE = "is not a date such as 2024-01-31 or 2024-01-31T09:30:00"
_NO_TEXT = frozenset(ALWAYS_MISSING)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年](\d{1,2})[-/.月](\d{1,2})日?(?:[ T](\d{1,2})(:.*))?")
# `Real` covers the first two, but is slow to ask.
_NUMBER = (int, float, Real, Decimal)
_SCALAR = (*_NUMBER, date)


class InputError(Refusal):
    """A row lacks a column, or holds a value that its column cannot take."""


class TooManyPixels(InputError):
    """An image, or the images of one request together, would take too long to decode."""


class OversizedImage(ValueError):
    """What is wrong with one cell. The model makes it `TooManyPixels`, with the row's number."""


def _plain(value: object) -> object:
    """Text as a file's cells have it, a Python scalar for NumPy's, and None for NaN and NaT."""
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value.strip())
    if value is None or type(value) is int or type(value) is bool:
        return value
    if isinstance(value, np.datetime64):
        return value.astype("datetime64[us]").item()
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, _SCALAR) and value != value:
        return None
    return value


def _is_missing(value: object, na: frozenset[str]) -> bool:
    if isinstance(value, str):
        return value in na or value.lower() in USUAL_NA or bool(_PLACEHOLDER.fullmatch(value.lower()))
    return value is None or (bool(na) and isinstance(value, _NUMBER) and _spell(value) in na)


def _spell(number: object) -> str:
    return str(int(number)) if isinstance(number, float) and number.is_integer() else str(number)


def read_number(value: object, na: frozenset[str]) -> float:
    """NaN stands for a missing value."""
    if not na and (type(value) is float or type(value) is int) and -1e300 < value < 1e300:
        return float(value)
    value = _plain(value)
    if _is_missing(value, na):
        return math.nan
    # A file has only text for the booleans that JSON would give.
    value = _BOOLEANS.get(value.lower(), value) if isinstance(value, str) else value
    try:
        number = float(value) if isinstance(value, (str, *_NUMBER)) else math.nan
    except (ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise ValueError("is not a number")
    return number


def read_text(value: object, na: frozenset[str]) -> str | None:
    """A number is spelt without a trailing `.0`, and a boolean as in JSON."""
    value = _plain(value)
    if value is None:
        return None
    if not isinstance(value, (str, *_SCALAR)):
        raise ValueError("is not text, a number or a boolean")
    text = str(value).lower() if isinstance(value, bool) else _spell(value)
    return None if text in na or text in _NO_TEXT else text


def read_moment(value: object, na: frozenset[str]) -> datetime | None:
    """A time with a zone is moved to UTC."""
    moment = read_clock(value, na)
    try:
        return moment.astimezone(UTC).replace(tzinfo=None) if moment and moment.tzinfo else moment
    except OverflowError:
        raise ValueError(_NO_DATE) from None


def read_clock(value: object, na: frozenset[str]) -> datetime | None:
    """An offset is kept. Dates must start with the year, as 03/04/2024 has two readings."""
    value = _plain(value)
    if _is_missing(value, na):
        return None
    try:
        return value if isinstance(value, datetime) else datetime.fromisoformat(_as_iso(_spell(value)))
    except (ValueError, OverflowError):
        raise ValueError(_NO_DATE) from None


def _as_iso(text: str) -> str:
    if len(text) == 10 and text[4] == text[7] == "-" and text[9].isdecimal():
        return text
    # Python takes any character between date and time, and so would read a Unix time as a date.
    if len(text) > 8 and text[:9].isdecimal():
        raise ValueError(text)
    if not (match := _YEAR_FIRST.fullmatch(text)):
        return text
    year, month, day, hour, rest = match.groups()
    return f"{year}-{month:0>2}-{day:0>2}" + (f"T{hour:0>2}{rest}" if hour else "")


def file_in(cell: object, what: str = "an image") -> Path | bytes:
    """A string comes from a caller, so it is base64, and is never taken for a path or a URL."""
    if isinstance(cell, bytes | Path):
        return cell
    if not isinstance(cell, str):
        raise ValueError(f"is not {what} in base64")
    encoded = cell.partition(",")[2] if cell.startswith("data:") else cell
    try:
        return base64.b64decode("".join(encoded.split()), validate=True)
    except ValueError:
        raise ValueError(f"is not {what} in base64 (a path or a URL is never opened)") from None
