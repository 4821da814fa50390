"""Dates as people write them. Each spelling is rewritten to year, month, day and parsed from there."""

import pandas as pd

from noria_components.runtime.periods import DIGITS, period_start

_MONTHS = "january february march april may june july august september october november december"
# Eight digits, or three parts. Most columns fail this, and are spared the rewriting.
_COULD_BE_DATE = "^[0-9０-９]{8}|^[^-+][^-/.年 －／]{0,9}[-/.年 －／].{1,14}[-/.月 －／][0-9０-９]"
_TIME = r"(?:[T ,]+([0-9]{1,2}:[0-9]{2}.*))?$"
_SHORT_YEAR = r"^([0-9]{1,2}/[0-9]{1,2}/|[0-9]{2}[-.][0-9]{2}[-.]|[0-9]{1,2}-[A-Za-z]{3}-)"
_YEAR_LAST = r"^([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]([0-9]{4})" + _TIME
_YEAR_FIRST = r"^([0-9]{4}) ?[-/.年] ?([0-9]{1,2}) ?[-/.月] ?([0-9]{1,2}) ?日?" + _TIME
_COMPACT = r"^((?:19|20)[0-9]{2})([01][0-9])([0-3][0-9])" + _TIME
_COUNTS = (
    (r"[1-7][0-9]{4}(\.[0-9]+)?", "1899-12-30", 86_400e6),
    (r"[0-9]{9,10}(\.[0-9]+)?", "1970-01-01", 1e6),
    (r"[0-9]{12,13}", "1970-01-01", 1e3),
)
_ZONED = r".*:[0-9]{2}(\.[0-9]+)? ?([AP]M )?(Z|UTC|GMT|[-+][0-9]{2}(:?[0-9]{2})?)$|[0-9]{9,13}(\.[0-9]+)?$"
_CLOCKS = ("ISO8601", "%Y-%m-%d %I:%M %p", "%Y-%m-%d %I:%M:%S %p")


def read_dates(texts: pd.Series, native: bool = False) -> dict[str, pd.Series]:
    """The values under each order of day and month, with NaT where a text is no date. Zones become UTC."""
    if not texts.str.contains(_COULD_BE_DATE).any():
        return dict.fromkeys(("dmy", "mdy"), _no_dates(texts))
    if not texts.str.match(r"[0-9]{4}-[0-9]{2}-[0-9]{2}").all():
        texts = _year_first(texts)
    if not texts.str.match(_YEAR_LAST).any():
        return dict.fromkeys(("dmy", "mdy"), _parse(texts))
    readings = {
        order: _parse(texts.str.replace(_YEAR_LAST, rewritten, regex=True))
        for order, rewritten in (("dmy", r"\3-\2-\1 \4"), ("mdy", r"\3-\1-\2 \4"))
    }
    # No country writes the month first with points.
    if texts.str.match(r"[0-9]{1,2}\.").all() and readings["dmy"].notna().all():
        del readings["mdy"]
    return readings


def read_counted_dates(texts: pd.Series) -> pd.Series | None:
    """Dates kept as a spreadsheet's count of days or as Unix time, if every text is of one such kind."""
    for pattern, origin, microseconds in _COUNTS:
        if len(texts) and texts.str.fullmatch(pattern).all():
            # Whole milliseconds, because a fraction of a day is not exact.
            elapsed = (texts.astype("float64") * (microseconds / 1000)).round().astype("int64") * 1000
            return pd.to_timedelta(elapsed, unit="us").dt.as_unit("us") + pd.Timestamp(origin).as_unit("us")
    return None


def read_periods(texts: pd.Series) -> pd.Series | None:
    """The starts of years, quarters, months or hours, if every text is one."""
    if texts.empty or not all(map(period_start, texts)):
        return None
    starts = _parse(texts.map(period_start))
    return None if starts.hasnans else starts


def has_zone(texts: pd.Series) -> pd.Series:
    """Which of these times name a moment, by an offset or as Unix time, and not what some clock showed."""
    return texts.str.match(_ZONED) & ~texts.str.fullmatch(DIGITS)


def _year_first(texts: pd.Series) -> pd.Series:
    """Rewrite whatever needs no choice between day and month."""
    if not texts.str.isascii().all():
        texts = texts.str.normalize("NFKC")
    # Two-digit years follow POSIX: 69 is 1969, and 68 is 2068.
    for years, century in (("[0-5][0-9]|6[0-8]", "20"), ("[6-9][0-9]", "19")):
        texts = texts.str.replace(rf"{_SHORT_YEAR}({years})( |$)", rf"\1@{century}\2\3", regex=True)
    # The mark only kept the century's digits apart from the group number before them.
    texts = texts.str.replace("@", "", regex=False)
    if texts.str.contains("[A-Za-z]{3}").any():
        for number, month in enumerate(_MONTHS.split(), start=1):
            name, day = rf"(?:{month}|{month[:4]}|{month[:3]})\.?", "([0-9]{1,2})(?:st|nd|rd|th)?"
            for order in (f"{day}[-. /]+{name}", f"{name}[- ]{day}"):
                pattern = rf"(?i)^(?:[a-z]+, )?{order}[-, /]+([0-9]{{4}})"
                texts = texts.str.replace(pattern, rf"\2-{number}-\1", regex=True)
    for pattern in (_YEAR_FIRST, _COMPACT):
        texts = texts.str.replace(pattern, r"\1-\2-\3 \4", regex=True)
    return texts


def _no_dates(texts: pd.Series) -> pd.Series:
    return pd.Series(pd.NaT, index=texts.index, dtype="datetime64[us]")


def _parse(texts: pd.Series) -> pd.Series:
    texts = texts.str.strip().str.replace(r" ?(UTC|GMT)$", "Z", regex=True)
    texts = texts.where(texts.str.match(r"[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}($|[T ])"))
    dates = _no_dates(texts)
    for clock in _CLOCKS:
        parsed = pd.to_datetime(texts[dates.isna()].dropna(), format=clock, errors="coerce", utc=True)
        dates = dates.fillna(parsed.dt.tz_localize(None).dt.as_unit("us"))
    return dates
