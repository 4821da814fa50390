"""Calls to published models, by day. The gateway writes running totals, and the portal copies them here."""

import logging
from collections.abc import Collection
from datetime import date, timedelta
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError
from sqlalchemy import func, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from noria_core.context import Context, transaction
from noria_core.database.base import now
from noria_core.database.tables import DailyUsage, Listing
from noria_core.gateway.tallies import Tallies, usage_folder
from noria_core.settings import Settings
from noria_pipelines.market.counting import is_sound, store_tallies
from noria_pipelines.market.measures import Latency, measures_of, sums_of

LATENCY_DAYS = 30

log = logging.getLogger(__name__)


def collect_usage(settings: Settings, seen: dict[Path, int]) -> None:
    """Totals replace totals, so reading a file twice counts nothing twice. `seen` only spares the work."""
    with FileLock(settings.paths.run / "usage.lock"):
        for file in sorted(usage_folder(settings.paths).glob("[0-9]*_*.json")):
            try:
                _collect(settings, file, seen)
            # On PostgreSQL, a scene can be deleted meanwhile.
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


def _collect(settings: Settings, file: Path, seen: dict[Path, int]) -> None:
    status = file.stat()
    # Two writes can fall in one tick of the file system's clock, but each makes a new file.
    stamp = hash((status.st_mtime_ns, status.st_ino, status.st_size))
    if seen.get(file) == stamp:
        # Just after midnight, the gateway still writes yesterday's file.
        if file.name < str(now().date() - timedelta(days=1)):
            file.unlink()
            del seen[file]
    elif found := _read(file):
        with transaction(settings) as session:
            store_tallies(session, found)
        seen[file] = stamp
    else:
        kept = file.replace(file.with_suffix(".damaged"))
        log.warning("%s is damaged, so what it adds to the count of calls is left out.", kept)


def _read(file: Path) -> Tallies | None:
    try:
        found = Tallies.model_validate_json(file.read_bytes())
    except ValidationError:
        return None
    return found if is_sound(found) else None
