"""Calls that the model could not read. They fill no window, so they are judged by the hour."""

from datetime import timedelta
from itertools import islice

from noria_components.tables.wording import listed
from noria_core.context import Context
from noria_core.database.base import now
from noria_core.gateway.log.records import Refused
from noria_pipelines.predictions.reading import logged, refused

_SPAN = timedelta(hours=1)
_LEAST_CALLS, _ONE_IN = 20, 10


def lately(context: Context, scene_id: int) -> Refused:
    return refused(context, scene_id, since=now() - _SPAN)


def reason(context: Context, scene_id: int, is_open: bool) -> str | None:
    """Half as many keep an alarm open, so that it does not come and go at the limit."""
    found = lately(context, scene_id)
    if (weight := found.calls * (2 if is_open else 1)) < _LEAST_CALLS:
        return None
    answered = (row for row in logged(context, scene_id, since=now() - _SPAN) if row.row == 0)
    if any(islice(answered, weight * _ONE_IN - found.calls, None)):
        return None
    columns = sorted(found.columns, key=found.columns.__getitem__, reverse=True)
    at_fault = f" At fault: {listed(columns)}." if columns else ""
    return f"In the last hour, {found.calls:,} calls were refused.{at_fault}"
