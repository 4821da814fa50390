"""The steps of the `monitor` DAG around its job. Each can run twice with one result."""

import logging
import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from sqlalchemy import delete, update

from noria_components.drift.records import Findings
from noria_core.context import Context
from noria_core.database.base import now
from noria_core.database.tables import Listing, Monitor, Scene, Window
from noria_core.database.tables.monitoring import AlarmKind
from noria_core.errors import NoriaError
from noria_core.jobs.admission import usable_machines
from noria_core.jobs.protocol import Shard
from noria_core.jobs.queue import lead_shard
from noria_core.jobs.records import INFERENCE_CLUSTER, JobRequest, Needs
from noria_core.model_folders import guest_memory_mb
from noria_core.states import ListingState
from noria_pipelines.market.listings import listing_of
from noria_pipelines.models.versions import get_version
from noria_pipelines.monitoring import alarms, job, refusals, staging
from noria_pipelines.monitoring.monitors import monitor_of
from noria_pipelines.monitoring.orders import FAILURE, SAVED, Order
from noria_pipelines.monitoring.reasons import reasons_of
from noria_pipelines.monitoring.truth import update_accuracy
from noria_pipelines.scenes.lookup import get_scene

_KEY = "monitor-"
_MEMORY_MB, _ENCODER_MB = 1024, 2048
_KEPT_WINDOWS = 1000
# Truth reaches the disk a little after its time.
_OVERLAP = timedelta(minutes=1)

log = logging.getLogger(__name__)


def prepare(context: Context, name: str | None = None) -> JobRequest | None:
    """Bring accuracy and alarms up to date, for one scene or for all. None if no window is due."""
    shard = lead_shard(context, key := f"{_KEY}{secrets.token_hex(6)}")
    orders = _prepare(context, shard, get_scene(context, name) if name else None)
    _sweep(context, shard)
    if not orders:
        shutil.rmtree(shard.job.root, ignore_errors=True)
        return None
    wanted_mb = _ENCODER_MB if any(shard.inputs.glob("*/*/*.onnx")) else _MEMORY_MB
    wanted_mb += max(map(guest_memory_mb, shard.inputs.glob("*/*/")), default=0)
    largest_mb = max(machine.memory_mb for machine in usable_machines(context, INFERENCE_CLUSTER))
    return JobRequest(
        key=key,
        name="Monitor",
        command=("python", "-m", job.__name__),
        needs=Needs(memory_mb=min(wanted_mb, largest_mb)),
        cluster=INFERENCE_CLUSTER,
        built_in=True,
    )


def _prepare(context: Context, shard: Shard, scene: Scene | None) -> Sequence[Order]:
    query, orders = context.select(Monitor).filter_by(active=True), []
    for one in context.all(query.filter_by(scene_id=scene.id) if scene else query):
        with _apart(context, one.scene_id):
            if not (monitor := monitor_of(context, one.scene_id)):
                continue
            folder, listing = shard.inputs / str(one.scene_id), _review(context, monitor)
            if listing and (order := staging.stage(context, monitor, listing, folder)):
                orders.append(order)
    if orders:
        shard.create({"orders": [order.model_dump(mode="json") for order in orders]})
    return orders


def collect(context: Context, job_key: str) -> None:
    """Store the job's findings, and raise the alarms that they call for."""
    shard = lead_shard(context, job_key)
    for order in map(Order.model_validate, shard.spec()["orders"]):
        with _apart(context, order.scene_id):
            outputs = shard.outputs / str(order.scene_id)
            if (outputs / FAILURE).exists():
                cause = (outputs / FAILURE).read_text(encoding="utf-8")
                raise NoriaError(f"The monitor's job failed with {cause}. See its log.")
            if outputs.exists() and (monitor := monitor_of(context, order.scene_id)):
                _review(context, monitor, _store(context, order, outputs))
                if (outputs / SAVED).exists():
                    training = get_version(context, monitor.scene.code, order.version)
                    (outputs / SAVED).replace(staging.reference_folder(context, training) / SAVED)
    for folder in (shard.inputs, shard.outputs):
        shutil.rmtree(folder, ignore_errors=True)


def _store(context: Context, order: Order, outputs: Path) -> int:
    """Gives how many windows are new."""
    after = staging.judged_until(context, order.scene_id)
    owner = {"workspace": context.workspace, "scene_id": order.scene_id, "version": order.version}
    windows = [
        Window(
            **owner | span.model_dump(),
            findings=Findings.model_validate_json((outputs / span.file).read_bytes()).model_dump(mode="json"),
        )
        for span in order.spans
        if span.first_cursor > after
    ]
    newest = context.select(Window).filter_by(scene_id=order.scene_id).order_by(Window.id.desc())
    with context.writing() as session:
        session.add_all(windows)
        session.flush()
        session.execute(
            delete(Window).where(Window.id.in_(newest.with_only_columns(Window.id).offset(_KEPT_WINDOWS)))
        )
    return len(windows)


def _review(context: Context, monitor: Monitor, fresh: int = 0) -> Listing | None:
    """Gives the listing, unless the service is closed."""
    scene, began, listing = monitor.scene, now(), listing_of(context, monitor.scene_id)
    update_accuracy(context, scene.id, monitor.looked_at and monitor.looked_at - _OVERLAP, fresh)
    context.update(monitor, looked_at=began, failure=None)
    if not listing or listing.state is not ListingState.PUBLISHED:
        alarms.settle(context, scene, None, {})
        return None
    reasons = reasons_of(context, scene.id, listing.live_version, fresh)
    is_open = any(alarm.kind is AlarmKind.REFUSALS for alarm in alarms.open_alarms(context, scene.id))
    if reason := refusals.reason(context, scene.id, is_open):
        reasons[AlarmKind.REFUSALS] = reason
    alarms.settle(context, scene, listing.live_version, reasons)
    return listing


@contextmanager
def _apart(context: Context, scene_id: int) -> Iterator[None]:
    """A scene's fault is shown on its own page, and holds up no other scene."""
    try:
        with alarms.lock(context, scene_id):
            yield
    except Exception as error:
        log.exception("Scene %d could not be looked at.", scene_id)
        is_named = isinstance(error, NoriaError)
        _fail(context, scene_id, str(error) if is_named else f"{type(error).__name__}. See Airflow's log.")


def _sweep(context: Context, current: Shard) -> None:
    """One run of the DAG is active at a time, so any other inputs are those of a job that failed."""
    for inputs in set(current.job.root.parent.glob(f"{_KEY}*/{current.inputs.name}")) - {current.inputs}:
        for folder in inputs.iterdir():
            _fail(context, int(folder.name), "The monitor's last job did not finish. See its log.")
        shutil.rmtree(inputs, ignore_errors=True)


def _fail(context: Context, scene_id: int, failure: str) -> None:
    with context.writing() as session:
        session.execute(update(Monitor).filter_by(scene_id=scene_id, active=True).values(failure=failure))
