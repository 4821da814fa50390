"""Hours of the week, as they are typed: `mon-fri,sun 08:00-20:00`."""

import re
from typing import Any

_HOURS = re.compile(r"\s*(?:([a-z,\s-]+?)\s+)?(\d\d?):(\d\d)\s*-\s*(\d\d?):(\d\d)\s*", re.ASCII)


def read_hours(text: str) -> dict[str, Any] | None:
    """The fields of an `Hours`, if the text is one."""
    from noria_core.timetables import DAYS

    if not (match := _HOURS.fullmatch(text.lower())):
        return None
    days: list[str] = []
    for span in (match[1] or "mon-sun").replace(" ", "").split(","):
        ends = span.split("-")
        if len(ends) > 2 or not all(day in DAYS for day in ends):
            return None
        first, last = DAYS.index(ends[0]), DAYS.index(ends[-1])
        days += (DAYS * 2)[first : first + (last - first) % 7 + 1]
    start, end = (f"{match[n]:0>2}:{match[n + 1]}".replace("24:00", "00:00") for n in (2, 4))
    return {"days": list(dict.fromkeys(days)), "start": start, "end": end}
