"""A prediction log, as people are shown it."""

from dataclasses import asdict
from itertools import islice
from pathlib import Path

from noria_components.labels.media import media_type, mime_type
from noria_components.tables.masking import MASK
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import Training
from noria_core.errors import NotFound
from noria_core.gateway.log.reading import Reader, Wanted
from noria_core.gateway.log.records import Logged
from noria_core.gateway.log.store import DROPPED, REFUSED, Log
from noria_core.paging import Page
from noria_pipelines.market.gateway import logging_of
from noria_pipelines.predictions.reading import log_of, rows_of_call, sensitive_columns
from noria_pipelines.predictions.records import LogStatus, Prediction, PredictionSearch
from noria_pipelines.scenes.lookup import get_scene

_HELD = "rows - coalesce((SELECT first - 1 FROM blocks ORDER BY last LIMIT 1), rows)"
_TRUTHS = "(SELECT count(*) FROM truths)"
_INCIDENTS = "(SELECT total(calls) FROM incidents WHERE what = ?)"


@needs(Permission.READ)
def describe_log(context: Context, name: str) -> LogStatus:
    scene = get_scene(context, name)
    with log_of(context, scene.id) as log:
        figures = f"SELECT {_HELD}, {_TRUTHS}, bytes / 1048576.0, {_INCIDENTS}, {_INCIDENTS} FROM totals"
        found = log.db.execute(figures, (REFUSED, DROPPED)).fetchone()
    names = ("rows", "truths", "megabytes", "refused", "dropped")
    return LogStatus(logging=logging_of(scene), **dict(zip(names, found, strict=True)))


@needs(Permission.READ)
def list_predictions(context: Context, name: str, search: PredictionSearch) -> Page[Prediction]:
    """The newest first."""
    scene = get_scene(context, name)
    with log_of(context, scene.id) as log:
        if search.q.strip():
            rows = [row for row in rows_of_call(log, search.q) if row.truth_at or not search.with_truth]
            total, rows = len(rows), rows[(search.page - 1) * search.page_size :][: search.page_size]
        else:
            total, rows = _newest(log, search)
    sensitive = sensitive_columns(context, scene.id)
    goals = (
        [one.goal for one in context.all(context.select(Training).filter_by(scene_id=scene.id))]
        if sensitive
        else []
    )
    hides_target = any(goal and goal.get("target") in sensitive for goal in goals)
    items = [_shown(row, sensitive, hides_target) for row in rows]
    return Page(items=items, total=total, page=search.page, page_size=search.page_size)


@needs(Permission.READ)
def logged_file(context: Context, name: str, cursor: int) -> tuple[Path, str]:
    """The image or the sound of a row, and its MIME type."""
    scene = get_scene(context, name)
    with log_of(context, scene.id) as log:
        cells = [cell for row in Reader(log).rows(Wanted(cursor, cursor)) for cell in row.inputs.values()]
    for cell in cells:
        if isinstance(cell, Path) and cell.exists():
            return cell, mime_type(cell.name)
    raise NotFound(f"The log has no file at {cursor}.")


def _newest(log: Log, search: PredictionSearch) -> tuple[int, list[Logged]]:
    """The page's first cursor is worked out, so that no block before it is opened."""
    if search.with_truth:
        count, start = (
            _TRUTHS,
            "coalesce((SELECT cursor FROM truths ORDER BY cursor DESC LIMIT 1 OFFSET ?), 0)",
        )
    else:
        count, start = _HELD, "rows - ?"
    skipped = (search.page - 1) * search.page_size
    total, last = log.db.execute(f"SELECT {count}, {start} FROM totals", (skipped,)).fetchone()
    rows = Reader(log).rows(Wanted(last=last, truth_since=0 if search.with_truth else None), backwards=True)
    return total, list(islice(rows, search.page_size))


def _shown(row: Logged, sensitive: set[str], hides_target: bool) -> Prediction:
    inputs = {name: MASK if name in sensitive else cell for name, cell in row.inputs.items()}
    files = {name: cell.name for name, cell in inputs.items() if isinstance(cell, Path)}
    shown: dict[str, object] = {"inputs": inputs | files, "file": next(map(media_type, files.values()), None)}
    if hides_target:
        shown |= {"answer": dict.fromkeys(row.answer, MASK), "truth": row.truth_at and MASK}
    return Prediction(**asdict(row) | shown)
