"""Putting one file of the gateway's tallies into the database."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from sqlalchemy import insert, select, update
from sqlalchemy.orm import Session

from noria_core.database.tables import Caller, DailyUsage, Scene, Subscription, Usage
from noria_core.database.tables.statistics import Counted
from noria_core.gateway.tallies import Tallies, Tally
from noria_core.records import MAX_ID
from noria_pipelines.market.measures import COUNTS, sums_of

_KEYS = ("scene_id", "version", "subscription_id")
_MOST = 2**53


def is_sound(found: Tallies) -> bool:
    """Whether the gateway can have written them."""
    keys = {_key(tally) for tally in found.tallies}
    return len(keys) == len(found.tallies) and found.source.isprintable() and all(map(_fits, found.tallies))


def store_tallies(session: Session, found: Tallies) -> None:
    """Leaves out the scenes that have been deleted."""
    scenes = select(Scene.id, Scene.workspace).where(Scene.id.in_({one.scene_id for one in found.tallies}))
    workspaces = dict(session.execute(scenes).all())
    if grown := _store_counts(session, found, workspaces):
        _add_up(session, found.day, {tally.scene_id for tally in grown})
        _note_callers(session, grown)


def _key(tally: Tally) -> tuple[int, ...]:
    return tally.scene_id, tally.version, tally.subscription


def _counts(tally: Tally) -> tuple[float, ...]:
    return tally.calls, tally.refused, tally.failed, tally.seconds, *tally.latencies


def _fits(tally: Tally) -> bool:
    return (
        len(_counts(tally)) == len(COUNTS)
        and all(0 <= count < _MOST for count in _counts(tally))
        and all(0 <= number <= MAX_ID for number in _key(tally))
        and tally.last_at.tzinfo is not None
    )


def _store_counts(session: Session, found: Tallies, workspaces: dict[int, str]) -> list[Tally]:
    """Returns the tallies that have grown. An older copy of a file changes nothing."""
    place = {"day": found.day, "source": found.source}
    query = select(
        Usage.id, Usage.calls + Usage.refused + Usage.failed, *(getattr(Usage, key) for key in _KEYS)
    )
    query = query.filter_by(**place).where(Usage.scene_id.in_(workspaces))
    stored = {tuple(key): (row_id, total) for row_id, total, *key in session.execute(query)}
    grown, rows = [], []
    for tally in found.tallies:
        row_id, before = stored.get(_key(tally), (None, 0))
        if tally.scene_id in workspaces and tally.calls + tally.refused + tally.failed > before:
            values = dict(zip((*_KEYS, *COUNTS), (*_key(tally), *_counts(tally)), strict=True))
            grown.append(tally)
            rows.append({"id": row_id, "workspace": workspaces[tally.scene_id], **place, **values})
    _save(session, Usage, rows)
    return grown


def _add_up(session: Session, day: date, scene_ids: set[int]) -> None:
    """In place, because new rows every few seconds would use up PostgreSQL's ids."""
    known = select(DailyUsage.scene_id, DailyUsage.version, DailyUsage.id).filter_by(day=day)
    ids = {row[:2]: row.id for row in session.execute(known.where(DailyUsage.scene_id.in_(scene_ids)))}
    keys = Usage.scene_id, Usage.version, Usage.workspace, Usage.day
    sums = select(*keys, *sums_of(Usage)).where(Usage.scene_id.in_(scene_ids), Usage.day == day)
    rows = [{"id": ids.get(row[:2]), **row._asdict()} for row in session.execute(sums.group_by(*keys))]
    _save(session, DailyUsage, rows)


def _save(session: Session, table: type[Counted], rows: list[dict[str, Any]]) -> None:
    """A row whose `id` is None is new."""
    if changed := [row for row in rows if row["id"]]:
        session.execute(update(table), changed)
    if new := [{name: row[name] for name in row if name != "id"} for row in rows if not row["id"]]:
        session.execute(insert(table), new)


def _note_callers(session: Session, tallies: Sequence[Tally]) -> None:
    last = {tally.subscription: tally.last_at for tally in sorted(tallies, key=lambda tally: tally.last_at)}
    query = select(Subscription.id, Subscription.workspace, Caller).outerjoin(Caller)
    for one, workspace, caller in session.execute(query.where(Subscription.id.in_(last))).all():
        if caller is None:
            session.add(Caller(workspace=workspace, subscription_id=one, seen_at=last[one]))
        else:
            caller.seen_at = max(caller.seen_at, last[one])
