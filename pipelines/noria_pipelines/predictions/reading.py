"""Logged calls, for the use cases that build on them. Nothing here is masked: see `sensitive_columns`."""

import math
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import datetime
from itertools import islice

from sqlalchemy import select
from sqlalchemy.orm import Session

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import Dataset, DatasetVersion, FeatureJoin, FeatureSet, Scene, Training
from noria_core.errors import NoriaError
from noria_core.gateway.log.reading import Reader, Wanted
from noria_core.gateway.log.records import Logged, Refused
from noria_core.gateway.log.store import FAULTY, REFUSED, Log, logs_folder, opened
from noria_core.settings import Settings
from noria_pipelines.market.gateway import call_every_gateway

_FLUSH_S = 10


@needs(Permission.READ)
def logged(
    context: Context,
    scene_id: int,
    *,
    after: int | None = None,
    since: datetime | None = None,
    version: int | None = None,
    with_truth: bool = False,
    truth_since: datetime | None = None,
    newest: int | None = None,
) -> Iterator[Logged]:
    """Oldest first. `newest` keeps only that many of the rows that match.

    Truth comes late, so `after` passes over truth that has since come for earlier rows: use `truth_since`,
    with the latest `truth_at` that was seen. The clock's time would miss truths that were being stored.
    """
    wanted = Wanted(
        first=(after or 0) + 1,
        since=since.timestamp() if since else -math.inf,
        version=version,
        truth_since=truth_since.timestamp() if truth_since else 0 if with_truth else None,
    )
    with log_of(context, scene_id) as log:
        rows = Reader(log).rows(wanted, backwards=newest is not None)
        yield from rows if newest is None else reversed(list(islice(rows, newest)))


@needs(Permission.READ)
def last_cursor(context: Context, scene_id: int) -> int:
    """0 before the first row. Cursors have no gaps, so the difference of two counts rows."""
    with log_of(context, scene_id) as log:
        return int(log.db.execute("SELECT rows FROM totals").fetchone()[0])


@needs(Permission.READ)
def find(context: Context, request_id: str) -> tuple[Scene, list[Logged]] | None:
    """The call's scene and its rows, among all the workspace's logs."""
    for scene in context.all(context.select(Scene)):
        if (logs_folder(context.settings.paths) / str(scene.id)).exists():
            with opened(context.settings.paths, scene.id) as log:
                if rows := rows_of_call(log, request_id):
                    return scene, rows
    return None


@needs(Permission.READ)
def refused(context: Context, scene_id: int, since: datetime) -> Refused:
    """Refusals are timed to within two seconds."""
    query = "SELECT what, name, sum(calls) FROM incidents WHERE at > ? GROUP BY what, name"
    with log_of(context, scene_id) as log:
        sums = log.db.execute(query, (since.timestamp(),)).fetchall()
    return Refused(
        calls=sum(calls for what, _, calls in sums if what == REFUSED),
        columns={name: calls for what, name, calls in sums if what == FAULTY},
    )


@needs(Permission.READ)
def count_truths(context: Context, scene_id: int, *, after: int, since: datetime | None = None) -> int:
    """Of the rows past this cursor, those whose truth has come since then."""
    query = "SELECT count(*) FROM truths WHERE cursor > ? AND at >= ?"
    with log_of(context, scene_id) as log:
        return int(log.db.execute(query, (after, since.timestamp() if since else 0)).fetchone()[0])


def sensitive_columns(context: Context, scene_id: int) -> set[str]:
    """In any dataset that the scene has ever trained on, with the keys of the feature sets that it joined."""
    with context.reading() as session:
        return _sensitive(session, scene_id)


def keep_masks(session: Session, scene_id: int | None) -> None:
    """Call it before a training, or what that learned from, is deleted: the logged cells outlast them."""
    if scene := session.scalar(select(Scene).filter_by(id=scene_id).with_for_update()):
        scene.sensitive = sorted(_sensitive(session, scene.id))


def flush_log(settings: Settings) -> None:
    """Returns once every call that has been answered is on disk. A gateway that is down holds none."""
    with suppress(NoriaError):
        call_every_gateway(settings, "POST", "/flush", _FLUSH_S)


def rows_of_call(log: Log, request_id: str) -> list[Logged]:
    reader = Reader(log)
    head = reader.head(request_id.strip())
    return list(reader.rows(Wanted(head.first, head.first + head.rows - 1))) if head else []


def log_of(context: Context, scene_id: int) -> closing[Log]:
    """Refuses another workspace's scene."""
    return opened(context.settings.paths, context.get(Scene, scene_id).id)


def _sensitive(session: Session, scene_id: int) -> set[str]:
    marked = select(Dataset.sensitive).join(DatasetVersion, DatasetVersion.dataset_id == Dataset.id)
    trained = marked.join(Training, Training.ingested_id == DatasetVersion.id)
    joined = (
        marked.add_columns(FeatureSet.key)
        .join(FeatureJoin, FeatureJoin.version_id == DatasetVersion.id)
        .join(FeatureSet, FeatureSet.id == FeatureJoin.feature_set_id)
        .join(Training, Training.id == FeatureJoin.training_id)
    )
    own = Training.scene_id == scene_id
    return {
        *(session.scalar(select(Scene.sensitive).filter_by(id=scene_id)) or ()),
        *(name for names in session.scalars(trained.where(own)) for name in names),
        *(key for names, key in session.execute(joined.where(own)) if key in names),
    }
