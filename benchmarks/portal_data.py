"""Fills a workspace with copies of one real training, for the portal's benchmark."""

import random
from datetime import timedelta
from typing import Any

from sqlalchemy import insert

from noria_core.context import Context
from noria_core.database.base import Owned, now
from noria_core.database.tables import (
    AuditEntry,
    Dataset,
    DatasetVersion,
    ListedVersion,
    Listing,
    Scene,
    Training,
)
from noria_core.gateway.tallies import LATENCY_BOUNDS_MS, Tallies, Tally, usage_folder
from noria_pipelines.datasets.lookup import notes_folder
from noria_pipelines.market.usage import collect_usage, days_until_today
from noria_pipelines.runs import ledger

SCENES, VERSIONS, CALLS, DAYS = 1000, 10, 10_000_000, 180


def fill(context: Context) -> None:
    """Each scene gets a dataset, its versions and a listing. Their files are links to the real ones."""
    training, listing = context.get(Training, 1), context.get(Listing, 1)
    dataset = context.get(Dataset, 1)
    scenes = range(2, SCENES + 1)
    named = [{"id": n, "code": f"scene-{n}", "name": f"Scene {n}"} for n in scenes]
    _copy(context, context.get(Scene, 1), named)
    _copy(context, dataset, named)
    _copy(context, context.get(DatasetVersion, 1), [{"id": n, "dataset_id": n} for n in scenes])
    _copy(context, listing, [{"id": n, "scene_id": n} for n in scenes])
    _copy(context, context.get(ListedVersion, 1), [{"id": n, "listing_id": n} for n in scenes])
    trainings = [
        {
            "id": n + 1,
            "dag_run_id": f"copy_{n}",
            "scene_id": n % SCENES + 1,
            "ingested_id": n % SCENES + 1,
            "model_version": n // SCENES + 1,
            "created_at": now() - timedelta(days=DAYS * (1 - n / (SCENES * VERSIONS))),
        }
        for n in range(1, SCENES * VERSIONS)
    ]
    _copy(context, training, trainings)
    _copy(context, context.first(context.select(AuditEntry)), [{"id": 1000 + n} for n in range(50_000)])
    job, notes = ledger.job_shard(context, training).job.root, notes_folder(context, dataset)
    for copy in trainings:
        job.with_name(ledger.job_key(Training(id=copy["id"]))).symlink_to(job)
    for copy in named:
        notes.with_name(str(copy["code"])).symlink_to(notes)
    _record_calls(context)


def _copy(context: Context, row: Owned | None, changes: list[dict[str, Any]]) -> None:
    assert row is not None
    values = {column.key: getattr(row, column.key) for column in row.__table__.columns}
    with context.writing() as session:
        session.execute(insert(type(row)), [values | change for change in changes])


def _record_calls(context: Context) -> None:
    """As the gateway's meter would. Every scene is called on every day, which makes the most rows."""
    chance, folder = random.Random(0), usage_folder(context.settings.paths)
    folder.mkdir(exist_ok=True)
    mean = CALLS // (SCENES * DAYS) + 2
    for day in days_until_today(DAYS):
        tallies = tuple(_tally(scene, chance.randint(1, 2 * mean - 1)) for scene in range(1, SCENES + 1))
        found = Tallies(day=day, source="bench", tallies=tallies)
        (folder / f"{day}_bench.json").write_text(found.model_dump_json(), encoding="utf-8")
    collect_usage(context.settings, {})
    for file in folder.glob("*_bench.json"):
        file.unlink()


def _tally(scene: int, calls: int) -> Tally:
    """Each call takes a millisecond."""
    latencies = (*(calls * (bound == 1) for bound in LATENCY_BOUNDS_MS), 0)
    return Tally(
        scene_id=scene,
        version=1,
        subscription=0,
        calls=calls,
        seconds=calls / 1000,
        latencies=latencies,
        last_at=now(),
    )
