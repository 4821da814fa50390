"""What the portal does beside answering: it grants slots, and keeps its records up to date."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread

from noria_core.errors import NoriaError
from noria_core.outages import outage_in
from noria_core.settings import Settings
from noria_pipelines import apart
from noria_pipelines.backups.timetable import Timetable
from noria_pipelines.batches.watching import catch_up_batches
from noria_pipelines.datasets.downloads import drop_stale_downloads
from noria_pipelines.features.storing import refresh_stores
from noria_pipelines.gating.tending import tend_rollouts
from noria_pipelines.jobs.dataset_copies import drop_unused_copies
from noria_pipelines.jobs.models import register_finished
from noria_pipelines.jobs.orphans import cancel_orphans
from noria_pipelines.labelling.upkeep import note_stopped
from noria_pipelines.loop.turning import turn_loops
from noria_pipelines.market.gateway import rebuild_snapshot
from noria_pipelines.market.lanes import tend_lanes
from noria_pipelines.market.presence import store_visits
from noria_pipelines.market.usage import collect_usage
from noria_pipelines.predictions.switch import prune_logs
from noria_pipelines.runs.watching import catch_up_all
from noria_pipelines.sources.outbox import drop_old_deliveries
from noria_pipelines.sources.upkeep import pull_due, run_relays
from noria_pipelines.upkeep.logs import rotate_logs
from noria_pipelines.upkeep.watching import watch
from noria_plugins.scheduler.loop import Scheduler

log = logging.getLogger(__name__)


class Background:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._stop = settings, Event()
        seen: dict[Path, int] = {}
        self._count_calls = lambda: collect_usage(settings, seen)
        chores: list[tuple[int, Callable[[], None]]] = [
            (1, lambda: pull_due(settings)),
            (1, lambda: run_relays(settings)),
            (2, lambda: register_finished(settings)),
            (2, lambda: tend_lanes(settings)),
            (2, lambda: tend_rollouts(settings)),
            (2, lambda: turn_loops(settings)),
            (3, self._count_calls),
            (4, lambda: catch_up_all(settings)),
            (5, lambda: note_stopped(settings)),
            (5, lambda: refresh_stores(settings)),
            (6, lambda: catch_up_batches(settings)),
            (10, lambda: store_visits(settings)),
            (15, lambda: cancel_orphans(settings)),
            # A change may have reached the database and no further, as a revoked key on a full disk.
            (30, lambda: rebuild_snapshot(settings)),
            (20, Timetable(settings).back_up_if_due),
            (15, lambda: watch(settings)),
            (600, lambda: prune_logs(settings)),
            (3600, lambda: rotate_logs(settings.paths)),
            (3600, self._tidy),
        ]
        self._threads = [
            Thread(target=Scheduler(settings).run, args=(self._stop,), daemon=True),
            *(Thread(target=self._repeat, args=chore, daemon=True) for chore in chores),
        ]

    @contextmanager
    def running(self) -> Iterator[None]:
        self._tidy()
        rebuild_snapshot(self._settings)
        _attempt(self._count_calls)
        with apart.workers():
            for thread in self._threads:
                thread.start()
            yield
            self._stop.set()
            _attempt(lambda: store_visits(self._settings))
            self._threads[0].join(timeout=5)

    def is_alive(self) -> bool:
        return all(thread.is_alive() for thread in self._threads)

    def _repeat(self, seconds: int, chore: Callable[[], None]) -> None:
        while not self._stop.wait(seconds):
            _attempt(chore)

    def _tidy(self) -> None:
        drop_unused_copies(self._settings)
        drop_old_deliveries(self._settings)
        for workspace in map(self._settings.paths.workspace, self._settings.paths.workspaces()):
            (workspace / "inbox").mkdir(parents=True, exist_ok=True)
            drop_stale_downloads(workspace)


def _attempt(chore: Callable[[], None]) -> None:
    try:
        chore()
    except NoriaError as error:
        log.warning("%s", error)
    except Exception as error:
        outage = outage_in(error)
        log.error("%s", outage or "A chore failed, and will be tried again.", exc_info=not outage)
