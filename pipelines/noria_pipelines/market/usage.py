"""Calls to published models, by day. The gateway writes running totals, and the portal copies them here."""

import logging
from collections.abc import Collection, Sequence
from datetime import date, timedelta
from pathlib import Path

from filelock import FileLock
from sqlalchemy import delete, func, insert, select, update
from sqlalchemy.exc import DataError, IntegrityError
from sqlalchemy.orm import Session

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs, transaction
from noria_core.database.base import now
from noria_core.database.tables import Caller, DailyUsage, Listing, Scene, Subscription, Usage
from noria_core.gateway.tallies import Tallies, Tally, usage_folder
from noria_core.settings import Settings
from noria_pipelines.market.measures import COUNTS, Latency, measures_of, sums_of

LATENCY_DAYS = 30

log = logging.getLogger(__name__)


def collect_usage(settings: Settings, seen: dict[Path, int]) -> None:
    """Totals replace totals, so reading a file twice counts nothing twice. `seen` only spares the work."""
    with FileLock(settings.paths.run / "usage.lock"):
        for file in sorted(usage_folder(settings.paths).glob("[0-9]*_*.json")):
            try:
                _collect(settings, file, seen)
            except (OSError, IntegrityError) as error:
                log.warning("The calls in %s are not counted yet: %s", file, error)


def days_until_today(count: int) -> list[date]:
    today = now().date()
    return [today - timedelta(days=ago) for ago in reversed(range(count))]


def daily_calls(session: Session, scene_ids: Collection[int], days: list[date]) -> dict[int, list[int]]:
    keys = DailyUsage.scene_id, DailyUsage.day
    query = select(*keys, func.sum(DailyUsage.calls)).group_by(*keys)
    rows = session.execute(query.where(DailyUsage.scene_id.in_(scene_ids), DailyUsage.day >= days[0]))
    found = {(scene_id, day): int(calls) for scene_id, day, calls in rows}
    return {scene_id: [found.get((scene_id, day), 0) for day in days] for scene_id in scene_ids}


def served_latency(context: Context, listing: Listing) -> Latency | None:
    """Of the live version's answers in the last `LATENCY_DAYS` days, if it gave any."""
    query = select(*sums_of(DailyUsage)).where(
        DailyUsage.scene_id == listing.scene_id,
        DailyUsage.version == listing.live_version,
        DailyUsage.day >= days_until_today(LATENCY_DAYS)[0],
    )
    with context.reading() as session:
        return measures_of(session.execute(query).one()).latency


@needs(Permission.CALL)
def recent_calls(context: Context, name: str, count: int = 30) -> dict[date, int]:
    from noria_pipelines.market.listings import get_listing

    scene_id, days = get_listing(context, name).scene_id, days_until_today(count)
    with context.reading() as session:
        return dict(zip(days, daily_calls(session, [scene_id], days)[scene_id], strict=True))


def _collect(settings: Settings, file: Path, seen: dict[Path, int]) -> None:
    """The gateway writes only today's file and, just after midnight, yesterday's."""
    changed = file.stat().st_mtime_ns
    if seen.get(file) != changed:
        try:
            tallies = Tallies.model_validate_json(file.read_bytes())
            with transaction(settings) as session:
                _store(session, tallies)
        except (ValueError, OverflowError, DataError) as error:
            kept = file.replace(file.with_suffix(".damaged"))
            log.warning("%s is damaged, so its calls are not counted: %s", kept, error)
            return
        seen[file] = changed
    elif file.name < str(now().date() - timedelta(days=1)):
        file.unlink()
        del seen[file]


def _store(session: Session, found: Tallies) -> None:
    """Leaves out the scenes that have been deleted."""
    scenes = select(Scene.id, Scene.workspace).where(Scene.id.in_({one.scene_id for one in found.tallies}))
    homes = dict(session.execute(scenes).all())
    changed = _store_counts(session, found, homes)
    if changed:
        _add_up(session, found.day, {tally.scene_id for tally in changed})
        _note_callers(session, changed, homes)


def _store_counts(session: Session, found: Tallies, homes: dict[int, str]) -> list[Tally]:
    """Returns the tallies that have grown. An older copy of a file changes nothing."""
    place = {"day": found.day, "source": found.source}
    keys = Usage.scene_id, Usage.version, Usage.subscription_id
    query = select(*keys, Usage.id, Usage.calls + Usage.refused + Usage.failed).filter_by(**place)
    stored = {row[:3]: row[3:] for row in session.execute(query.where(Usage.scene_id.in_(homes)))}
    changed, new, grown = [], [], []
    for tally in found.tallies:
        row_id, before = stored.get((tally.scene_id, tally.version, tally.subscription), (None, 0))
        if tally.scene_id in homes and tally.calls + tally.refused + tally.failed > before:
            changed.append(tally)
            if row_id:
                grown.append({"id": row_id} | _counts(tally))
            else:
                new.append({"workspace": homes[tally.scene_id]} | place | _keys(tally) | _counts(tally))
    for statement, rows in ((insert(Usage), new), (update(Usage), grown)):
        if rows:
            session.execute(statement, rows)
    return changed


def _keys(tally: Tally) -> dict[str, int]:
    return {"scene_id": tally.scene_id, "version": tally.version, "subscription_id": tally.subscription}


def _counts(tally: Tally) -> dict[str, float]:
    counts = (tally.calls, tally.refused, tally.failed, tally.seconds, *tally.latencies)
    if not all(0 <= count < 2**53 for count in counts):
        raise ValueError("a count is out of range")
    return dict(zip(COUNTS, counts, strict=True))


def _add_up(session: Session, day: date, scene_ids: set[int]) -> None:
    session.execute(delete(DailyUsage).where(DailyUsage.scene_id.in_(scene_ids), DailyUsage.day == day))
    keys = Usage.workspace, Usage.scene_id, Usage.day, Usage.version
    sums = select(*keys, *sums_of(Usage)).where(Usage.scene_id.in_(scene_ids), Usage.day == day)
    names = [*(key.key for key in keys), *COUNTS]
    session.execute(insert(DailyUsage).from_select(names, sums.group_by(*keys)))


def _note_callers(session: Session, tallies: Sequence[Tally], homes: dict[int, str]) -> None:
    last = {
        (one.scene_id, one.subscription): one.last_at for one in sorted(tallies, key=lambda one: one.last_at)
    }
    scene_ids = {scene_id for scene_id, _ in last}
    known = select(Caller).where(Caller.scene_id.in_(scene_ids))
    for caller in session.scalars(known):
        caller.seen_at = max(
            caller.seen_at, last.pop((caller.scene_id, caller.subscription_id), caller.seen_at)
        )
    holders = select(Subscription.id, Subscription.username).where(
        Subscription.id.in_({one for _, one in last})
    )
    names = dict(session.execute(holders).all())
    session.add_all(
        Caller(workspace=homes[scene], scene_id=scene, subscription_id=one, username=names[one], seen_at=at)
        for (scene, one), at in last.items()
        if one in names
    )
