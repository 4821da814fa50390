"""Keeps each window's accuracy up with the truth that has come in, however late."""

from collections.abc import Sequence
from datetime import datetime
from itertools import groupby, takewhile

from sqlalchemy.orm import defer

from noria_components.drift.accuracy import errors_of, flipped, has_dropped, metric_of
from noria_components.drift.records import Accuracy, Errors
from noria_components.training.records import Scores
from noria_core.context import Context
from noria_core.database.tables import Window
from noria_pipelines.models.versions import versions_of
from noria_pipelines.predictions.reading import logged

_MOST_POOLED = 20


def update_accuracy(context: Context, scene_id: int, since: datetime | None, fresh: int = 0) -> None:
    """Of the `fresh` newest windows, and of those whose rows have got truth since then."""
    query = context.select(Window).filter_by(scene_id=scene_id).options(defer(Window.findings))
    windows = context.all(query.order_by(Window.id))
    older = len(windows) - fresh
    stale = _with_news(context, scene_id, windows[:older], since) | {one.id for one in windows[older:]}
    # Truth that is withdrawn leaves no trace, so the windows behind an alarm are always counted again.
    stale.update([one.id for one in windows if one.accuracy][-_MOST_POOLED:])
    for version, run in groupby(windows if stale else (), lambda window: window.version):
        training = context.first(versions_of(context, scene_id).filter_by(model_version=version))
        if training and training.scores and (metric := metric_of(tested := Scores(**training.scores))):
            _update(context, list(run), stale, metric, tested, (training.goal or {}).get("target"))


def _with_news(
    context: Context, scene_id: int, windows: Sequence[Window], since: datetime | None
) -> set[int]:
    found, cursor = set(), 0
    for window in windows:
        if cursor < window.first_cursor:
            rows = logged(
                context, scene_id, after=window.first_cursor - 1, with_truth=True, truth_since=since
            )
            if (row := next(rows, None)) is None:
                break
            cursor = row.cursor
        if cursor <= window.last_cursor:
            found.add(window.id)
    return found


def _update(
    context: Context, windows: list[Window], stale: set[int], metric: str, tested: Scores, target: str | None
) -> None:
    sums: list[Errors] = []
    for window in windows:
        errors = Accuracy(**window.accuracy).errors if window.accuracy else Errors()
        if window.id in stale and _is_logged(context, window):
            errors = _count(context, window, metric, target)
        sums.append(errors)
        accuracy = None
        if errors.weight:
            accuracy = Accuracy(
                metric=metric,
                value=flipped(metric, errors.error / errors.weight),
                tested=tested.values[metric],
                dropped=has_dropped(metric, _pooled(sums, window.rows), tested, window.number),
                errors=errors,
            ).model_dump()
        if accuracy != window.accuracy:
            context.update(window, accuracy=accuracy)


def _is_logged(context: Context, window: Window) -> bool:
    """The log drops its oldest rows, and their sums must then stay as they are."""
    first = next(logged(context, window.scene_id, after=window.first_cursor - 1), None)
    return first is not None and first.cursor == window.first_cursor


def _count(context: Context, window: Window, metric: str, target: str | None) -> Errors:
    rows = logged(context, window.scene_id, after=window.first_cursor - 1, with_truth=True)
    inside = takewhile(lambda row: row.cursor <= window.last_cursor, rows)
    own = (row for row in inside if row.version == window.version and not row.is_history(target))
    return errors_of(metric, ((row.answer, row.truth) for row in own))


def _pooled(sums: Sequence[Errors], wanted: int) -> Errors:
    """Where only some rows get truth, the windows before the last make up the number."""
    total = Errors()
    for errors in reversed(sums[-_MOST_POOLED:]):
        if (total := total + errors).rows * 2 >= wanted:
            break
    return total
