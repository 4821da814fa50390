"""Verifying a home and collecting its garbage. Both depend on which of its processes run."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import psutil

from noria.services import processes, stack
from noria_core.context import Context
from noria_core.errors import Refusal
from noria_core.settings import Service, Settings
from noria_pipelines.own_stores import require_own_storage
from noria_pipelines.upkeep.checks.faults import Fault, examine
from noria_pipelines.upkeep.garbage.collecting import collect
from noria_pipelines.upkeep.records import Collection, Finding, Store, Verification
from noria_pipelines.upkeep.workspaces import contexts

_HOUR_S, _DAY_S = 3600, 24 * 3600


def verify(settings: Settings, *, mend: bool = False, workspace: str | None = None) -> Verification:
    from noria_pipelines.upkeep.checks import databases, gateway

    _require_installation(settings)
    if processes.running_port(settings.paths) is None:
        raise Refusal("Noria is not running, so its stores cannot be compared. Start it with `noria up`.")
    require_own_storage(settings)
    settings = stack.as_running(settings)
    findings = examine(Store.DATABASE, None, partial(databases.check_files, settings), mend=False)
    if any(one.subject == settings.paths.database_file.name for one in findings):
        # Nothing is mended by what a damaged database says.
        return Verification(checked={}, findings=findings)
    workspaces = contexts(settings, workspace)
    if workspace is None:
        findings += examine(Store.DATABASE, None, partial(databases.check_workspaces, settings), mend=False)
    findings += examine(Store.GATEWAY, None, partial(gateway.check_snapshot, settings), mend=mend)
    for store, check in _checks().items():
        for context in workspaces:
            if not _is_down(store, findings):
                findings += examine(store, context.workspace, partial(check, context), mend=mend)
    for context in workspaces:
        _audit(context, findings)
    return Verification(checked=databases.counts(workspaces), findings=findings)


def collect_garbage(settings: Settings, *, dry_run: bool = False) -> Collection:
    _require_installation(settings)
    has_mlflow = bool(processes.of_program(settings.paths, Service.MLFLOW))
    return collect(
        stack.as_running(settings), _in_use_since(settings), dry_run=dry_run, has_mlflow=has_mlflow
    )


def _checks() -> dict[Store, Callable[[Context], Iterator[Fault]]]:
    """MLflow comes before the gateway, whose models are built from it. Late, so that `gc` starts quickly."""
    from noria_pipelines.upkeep.checks import databases, datasets, gateway, registry, studio
    from noria_plugins.scheduler.slot_check import check_slots

    return {
        Store.DATABASE: databases.check_age,
        Store.DVC: datasets.check_datasets,
        Store.MLFLOW: registry.check_registry,
        Store.LABEL_STUDIO: studio.check_studio,
        Store.GATEWAY: gateway.check_listings,
        Store.SLOTS: check_slots,
    }


def _is_down(store: Store, findings: list[Finding]) -> bool:
    """A server that does not answer for one workspace is not waited for again."""
    is_server = store in (Store.MLFLOW, Store.LABEL_STUDIO, Store.GATEWAY)
    return is_server and any(one.store == one.subject == store for one in findings)


def _audit(context: Context, findings: list[Finding]) -> None:
    for one in findings:
        if one.mended and one.workspace == context.workspace:
            context.audit("store.mended", one.subject, store=one.store, problem=one.problem)


def _require_installation(settings: Settings) -> None:
    home = settings.paths
    home.check_format()
    if home.node_file.exists() or home.site_file.exists():
        raise Refusal(f"{home.root} belongs to a node or a remote site. Run this on the head.")
    if not (settings.database_url or home.database_file.exists()):
        raise Refusal(f"{home.root} holds no installation. Set NORIA_HOME to the folder that does.")


def _in_use_since(settings: Settings) -> float:
    """What is older than every process of this home is not being written. Otherwise a day must pass."""
    started = [time.time()]
    for process in processes.of_home(settings.paths):
        with suppress(psutil.Error):
            started.append(process.create_time())
    return max(min(started) - _HOUR_S, time.time() - _DAY_S)
