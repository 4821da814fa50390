"""Cuts a scene's log into windows, and puts those that are due in a job's folder."""

import json
import os
import shutil
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from sqlalchemy import func, select

from noria_components.drift.sampling import Sample, sample_of
from noria_components.runtime import Manifest
from noria_core.context import Context
from noria_core.database.tables import Listing, Monitor, Training, Window
from noria_core.errors import Refusal
from noria_core.files import write_atomically
from noria_core.gateway.log.records import Logged
from noria_pipelines.datasets import media
from noria_pipelines.datasets.contracts import read_contract
from noria_pipelines.datasets.lookup import address_of
from noria_pipelines.market.interfaces import read_manifest
from noria_pipelines.market.listings import live_folder
from noria_pipelines.models.versions import get_version
from noria_pipelines.monitoring.orders import MEDIA, MODEL, SAMPLE, SAVED, Order, Span
from noria_pipelines.monitoring.records import Watch
from noria_pipelines.predictions.reading import last_cursor, logged
from noria_pipelines.runs import ledger
from noria_pipelines.runs.outputs import outputs_of
from noria_pipelines.runs.train import training_content

# Of one look. Older rows are passed over, or a busy model's monitor would fall ever further behind.
_MOST_ROWS, _MOST_EMBEDDED = 10_000, 2000
_MOST_WINDOWS = 20
# How many logged rows of history are read for each one that asks for a forecast.
_HISTORY = 100


def stage(context: Context, monitor: Monitor, listing: Listing, folder: Path) -> Order | None:
    """None if no window is full."""
    watch, model = Watch(**monitor.watch), live_folder(context, listing)
    manifest = Manifest.model_validate(read_manifest(model))
    if not (windows := _due(context, listing, manifest, watch.window)):
        return None
    training = get_version(context, listing.scene.code, listing.live_version)
    shutil.copytree(model, folder / MODEL, copy_function=os.link)
    if is_bare := ledger.is_bare(context, training):
        _stage_first_window(reference_folder(context, training), windows[0], manifest, folder)
    else:
        _stage_reference(context, training, manifest, folder)
    done = _highest(context, "number", scene_id=listing.scene_id, version=listing.live_version)
    return Order(
        scene_id=listing.scene_id,
        version=listing.live_version,
        ignore=watch.ignore,
        contract=None if is_bare else _contract(context, training),
        spans=tuple(_stage_window(rows, number, folder) for number, rows in enumerate(windows, done + 1)),
    )


def reference_folder(context: Context, training: Training) -> Path:
    """It goes when the version is deleted."""
    return ledger.job_shard(context, training).job.root / "reference"


def judged_until(context: Context, scene_id: int) -> int:
    return _highest(context, "last_cursor", scene_id=scene_id)


def _highest(context: Context, column: str, **which: int) -> int:
    with context.reading() as session:
        return session.scalar(select(func.max(getattr(Window, column))).filter_by(**which)) or 0


def _due(context: Context, listing: Listing, manifest: Manifest, size: int) -> list[list[Logged]]:
    after = judged_until(context, listing.scene_id)
    if last_cursor(context, listing.scene_id) - after < size:
        return []
    most = size * max(1, min(_MOST_WINDOWS, (_MOST_EMBEDDED if manifest.embeds else _MOST_ROWS) // size))
    newest = most * _HISTORY if manifest.target in manifest.optional else most
    found = logged(context, listing.scene_id, after=after, version=listing.live_version, newest=newest)
    rows = list(deque((row for row in found if _is_watched(row, manifest)), most))
    return [rows[at : at + size] for at in range(0, len(rows) - size + 1, size)]


def _is_watched(row: Logged, manifest: Manifest) -> bool:
    if manifest.takes:
        return all(isinstance(cell, Path) and cell.exists() for cell in row.inputs.values())
    return not row.is_history(manifest.target)


def _stage_window(rows: Sequence[Logged], number: int, folder: Path) -> Span:
    def linked(file: Path) -> str:
        os.link(file, folder / MEDIA / (name := f"{number}-{next(names)}"))
        return name

    names, first, last = iter(range(len(rows))), rows[0], rows[-1]
    span = Span(
        number=number,
        first_cursor=first.cursor,
        last_cursor=last.cursor,
        first_at=first.at,
        last_at=last.at,
        rows=len(rows),
    )
    content = [row.inputs for row in rows], [row.answer for row in rows]
    (folder / span.file).write_text(json.dumps(content, default=linked), encoding="ascii")
    return span


def _stage_reference(context: Context, training: Training, manifest: Manifest, folder: Path) -> None:
    """The dataset is read once for each version."""
    kept = reference_folder(context, training)
    if not (kept / SAMPLE).exists():
        content, trained = training_content(context, training), outputs_of(context, training).trained_items
        sample = sample_of(manifest, content.table, content.items, trained)
        write_atomically(kept / SAMPLE, sample.model_dump_json())
    shutil.copytree(kept, folder, copy_function=os.link, dirs_exist_ok=True)
    if manifest.takes:
        held = []
        if not (folder / SAVED).exists():
            sample = Sample.model_validate_json((kept / SAMPLE).read_bytes())
            held = [*sample.held, *sample.called_held]
        md5s = list(dict.fromkeys(md5 for row in held for md5 in row.values()))
        media.stage(context, ledger.data_of(training).dataset, md5s, folder / MEDIA)


def _stage_first_window(kept: Path, window: Sequence[Logged], manifest: Manifest, folder: Path) -> None:
    """A version that came without data is compared with the first traffic that it got."""
    if not (kept / SAMPLE).exists():
        rows = [row.inputs for row in window]
        if manifest.takes:
            shutil.rmtree(kept / MEDIA, ignore_errors=True)
            (kept / MEDIA).mkdir(parents=True)
            for at, row in enumerate(rows):
                os.link(row[manifest.inputs[0].name], kept / MEDIA / f"first-{at}")
            rows = [{manifest.inputs[0].name: f"first-{at}"} for at in range(len(rows))]
        sample = Sample(known=[] if manifest.takes else rows, held=rows, levels={})
        write_atomically(kept / SAMPLE, sample.model_dump_json())
    shutil.copytree(kept, folder, copy_function=os.link, dirs_exist_ok=True)


def _contract(context: Context, training: Training) -> str | None:
    # Only a table has one.
    with suppress(Refusal):
        return read_contract(context, address_of(context, ledger.data_of(training).dataset))
    return None
