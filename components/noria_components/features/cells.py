"""How a key and a time are compared. The join for training and the lookup for a call both ask here."""

import re
from datetime import UTC, datetime, timedelta, tzinfo

from noria_components.runtime.values import read_text

_EPOCH, _MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)
# pandas writes whole numbers this way once their column has a gap.
_ZERO_FRACTION = re.compile(r"(-?[0-9]+)\.0+")


def key_of(cell: object) -> str | None:
    """Keys are text: 7, 7.0 and "7" are one, and "007" is another."""
    text = read_text(cell, frozenset())
    return whole[1] if text and (whole := _ZERO_FRACTION.fullmatch(text)) else text


def on_clock(moment: datetime, zone: tzinfo) -> datetime:
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def microseconds(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND
