"""The times of a series: also years, quarters, months and runs of digits, and on whose clock they are."""

import re
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo

from noria_components.runtime.values import read_clock

_PERIOD = re.compile(
    r"(?P<year>[12][0-9]{3})(?:\.0|年)?(?:"
    r"(?:[-/M]|(?<=年))(?P<month>0?[1-9]|1[0-2])月?"
    r"|(?P<compact>0[1-9]|1[0-2])(?:\.0)?"
    r"|[- ]?[Qq](?P<quarter>[1-4])"
    r")?"
)
# 2024013109, perhaps with minutes and seconds. Warehouses write hours so, and it looks like Unix time.
DIGITS = r"((?:19|20)[0-9]{2})(0[1-9]|1[0-2])([0-3][0-9])([01][0-9]|2[0-3])([0-5][0-9])?([0-5][0-9])?"


def period_start(text: str) -> str | None:
    """When 2024, 2024Q1, 2024-01, 202401 or 2024013109 begins, in ISO form. None for any other text."""
    if match := re.fullmatch(DIGITS, text.strip()):
        return "{}-{}-{}T{}:{}:{}".format(*match.groups("00"))
    if not (match := _PERIOD.fullmatch(text.strip())):
        return None
    month = int(match["month"] or match["compact"] or 3 * int(match["quarter"] or 1) - 2)
    return f"{match['year']}-{month:02}-01"


def read_local_time(cell: object, na: frozenset[str], zone: tzinfo | None) -> datetime | None:
    """On the clock of `zone`, or of a series that has none. A time without an offset is on it already."""
    moment = read_clock(period_start(str(cell)) or cell, na)
    if moment is None or moment.tzinfo is None:
        return moment
    if zone is None and moment.utcoffset():
        raise ValueError(
            "has an offset, but the model learned from times without a zone. Leave the offset out, "
            "or train with --timezone"
        )
    try:
        return moment.astimezone(zone or UTC).replace(tzinfo=None)
    except OverflowError:
        raise ValueError("lies outside the calendar") from None


def zone_of(timezone: str | None, utc: bool) -> tzinfo | None:
    """From --timezone, and from whether the training's times came with offsets."""
    return ZoneInfo(timezone) if timezone else UTC if utc else None
