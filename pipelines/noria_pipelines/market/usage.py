"""Calls to published models, by day. The gateway writes running totals, and the portal copies them here."""

import json
from collections.abc import Collection
from datetime import date, timedelta
from pathlib import Path

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs, transaction
from noria_core.database.base import now
from noria_core.database.tables import Scene, Usage
from noria_core.gateway.tallies import usage_folder
from noria_core.settings import Settings
from noria_pipelines.market.listings import get_listing


def collect_usage(settings: Settings, seen: dict[Path, int]) -> None:
    """Totals replace totals, so reading a file twice counts nothing twice. `seen` only spares the work."""
    for file in usage_folder(settings.paths).glob("[0-9]*_*.json"):
        day, changed = date.fromisoformat(file.stem.partition("_")[0]), file.stat().st_mtime_ns
        if seen.get(file) != changed:
            totals = {int(scene): calls for scene, calls in json.loads(file.read_bytes()).items()}
            with transaction(settings) as session:
                _store(session, day, file.stem, totals)
            seen[file] = changed
        elif day < now().date() - timedelta(days=1):
            file.unlink()
            del seen[file]


def days_until_today(count: int) -> list[date]:
    return [now().date() - timedelta(days=ago) for ago in reversed(range(count))]


def daily_calls(session: Session, scene_ids: Collection[int], days: list[date]) -> dict[int, list[int]]:
    query = select(Usage.scene_id, Usage.day, func.sum(Usage.calls)).group_by(Usage.scene_id, Usage.day)
    rows = session.execute(query.where(Usage.scene_id.in_(scene_ids), Usage.day >= days[0]))
    found = {(scene_id, day): int(calls) for scene_id, day, calls in rows}
    return {scene_id: [found.get((scene_id, day), 0) for day in days] for scene_id in scene_ids}


@needs(Permission.CALL)
def recent_calls(context: Context, name: str, count: int = 30) -> dict[date, int]:
    scene_id, days = get_listing(context, name).scene_id, days_until_today(count)
    with context.reading() as session:
        return dict(zip(days, daily_calls(session, [scene_id], days)[scene_id], strict=True))


def _store(session: Session, day: date, source: str, totals: dict[int, int]) -> None:
    known = select(Usage).where(Usage.scene_id.in_(totals)).filter_by(day=day, source=source)
    rows = {row.scene_id: row for row in session.scalars(known)}
    for scene in session.scalars(select(Scene).where(Scene.id.in_(totals))).all():
        row = rows.get(scene.id) or Usage(
            workspace=scene.workspace, scene_id=scene.id, day=day, source=source
        )
        row.calls = totals[scene.id]
        session.add(row)
