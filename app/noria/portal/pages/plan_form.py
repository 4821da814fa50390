"""From the assignment form to a plan's fields. The form has percentages, and times in the browser's zone."""

from datetime import datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from noria.portal.pages.visits import Visit
from noria_core.errors import Refusal

_LEVELS = 5
_RULE = ("column", "test", "value", "label")


def common(visit: Visit) -> dict[str, object]:
    levels = [
        {"reviewers": people} | _shares(visit, f"_{level}", "sampling_rate", "pass_rate")
        for level in range(_LEVELS)
        if (people := visit.fields(f"reviewers_{level}"))
    ]
    times = {name: _moment(visit, name) for name in ("ends_at", "remind_at")}
    return {"annotators": visit.fields("annotators"), "reviews": levels, **times}


def only_when_new(visit: Visit) -> dict[str, object]:
    counts = {name: visit.field(name) for name in ("batch", "budget", "seconds") if visit.field(name)}
    picking = counts | _shares(visit, "", "target_accuracy", "accept_above")
    rules = zip(*(visit.fields(f"rule_{name}") for name in _RULE), strict=False)
    return {
        "known_share": _shares(visit, "", "known_share").get("known_share"),
        "labels": visit.lines("labels"),
        "prelabel": bool(visit.field("prelabel")),
        "picking": picking if visit.field("pick") else None,
        "rules": [dict(zip(_RULE, rule, strict=True)) for rule in rules if rule[0] or rule[2]],
        "starts_at": _moment(visit, "starts_at"),
    }


def _shares(visit: Visit, suffix: str, *names: str) -> dict[str, object]:
    try:
        return {name: float(text) / 100 for name in names if (text := visit.field(name + suffix))}
    except ValueError:
        raise Refusal("A percentage is a number from 0 to 100.") from None


def _moment(visit: Visit, name: str) -> datetime | None:
    if not visit.field(name):
        return None
    try:
        return datetime.fromisoformat(visit.field(name)).replace(
            tzinfo=ZoneInfo(visit.field("zone") or "UTC")
        )
    except (ValueError, OSError, ZoneInfoNotFoundError):
        raise Refusal("A time could not be read. Pick it again.") from None
