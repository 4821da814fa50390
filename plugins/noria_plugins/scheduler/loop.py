"""The live scheduler: reap what has ended, ask the policy, start what it grants."""

import logging
import signal
from functools import reduce
from threading import Event

from filelock import FileLock
from sqlalchemy import select

from noria_core.context import transaction
from noria_core.database.base import now
from noria_core.database.tables import JobShard
from noria_core.extensions import load_extension
from noria_core.jobs.node import node_capacity
from noria_core.jobs.protocol import Shard
from noria_core.jobs.queue import shard_of
from noria_core.jobs.records import MOVES, JobState, Needs, Slot
from noria_core.settings import Settings
from noria_plugins.engines import Engine
from noria_plugins.scheduler.decision import Policy, Snapshot, Waiting

_PASS_INTERVAL_S = 0.25
log = logging.getLogger(__name__)


class Scheduler:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._capacity = node_capacity(settings)
        self._engine: Engine = load_extension("engines", "subprocess")()
        self._policy: Policy = load_extension("policies", "first-come")()

    def run(self, stop: Event) -> None:
        """Decide until `stop` is set. Running jobs carry on, and the next scheduler adopts them."""
        with FileLock(self._settings.paths.run / "scheduler.lock"):
            while not stop.wait(_PASS_INTERVAL_S):
                try:
                    self.step()
                except Exception:
                    log.exception("A scheduling pass failed; the next one starts afresh.")

    def step(self) -> None:
        with transaction(self._settings, writing=False) as session:
            live = select(JobShard).where(JobShard.state.in_([JobState.RUNNING, JobState.WAITING]))
            shards = list(session.scalars(live))
        running = [shard for shard in shards if shard.state is JobState.RUNNING and not self._reap(shard)]
        waiting = [shard for shard in shards if shard.state is JobState.WAITING and not self._dismiss(shard)]
        # A new try at some work waits until the process of the last try has left their folder.
        busy = {self._folder(shard) for shard in running}
        ready = {shard.id: shard for shard in waiting if self._folder(shard) not in busy}
        snapshot = Snapshot(
            free=reduce(Slot.without, (Slot.model_validate(shard.slot) for shard in running), self._capacity),
            waiting=tuple(Waiting(s.id, Needs(**s.job.needs), s.created_at) for s in ready.values()),
        )
        decision = self._policy.decide(snapshot, now())
        for shard_id, slot in decision.grants.items():
            self._start(ready[shard_id], slot)
        for shard_id, reason in decision.reasons.items():
            if reason != ready[shard_id].reason:
                self._store(ready[shard_id], reason=reason)

    def _start(self, shard: JobShard, slot: Slot) -> None:
        # Recorded first: after a crash in between, a shard with no process fails, and none runs twice.
        self._store(shard, state=JobState.RUNNING, slot=slot.model_dump(), reason="", started_at=now())
        self._engine.start(self._folder(shard), shard.job.command, slot)

    def _reap(self, shard: JobShard) -> bool:
        """End a running shard if it is over. Its slot is free only once every process has gone."""
        folder = self._folder(shard)
        status = self._engine.poll(folder)
        if (status is None and not shard.job.cancelled) or not self._engine.stop(folder):
            return False
        if status == 0:
            self._end(shard, JobState.SUCCEEDED, "")
        elif status is None or shard.job.cancelled:
            self._end(shard, JobState.CANCELLED, "it was cancelled")
        else:
            self._end(shard, JobState.FAILED, _explain(status))
        return True

    def _dismiss(self, shard: JobShard) -> bool:
        """End a waiting shard that will never start."""
        if shard.job.cancelled:
            self._end(shard, JobState.CANCELLED, "it was cancelled")
        elif short := self._capacity.shortfall(Needs(**shard.job.needs)):
            self._end(shard, JobState.FAILED, f"it does not fit this machine ({short})")
        else:
            return False
        return True

    def _end(self, shard: JobShard, state: JobState, reason: str) -> None:
        if state not in MOVES[shard.state]:
            raise ValueError(f"A shard cannot go from {shard.state} to {state}.")
        self._store(shard, state=state, reason=reason, ended_at=now())

    def _store(self, shard: JobShard, **values: object) -> None:
        with transaction(self._settings) as session:
            stored = session.get_one(JobShard, shard.id)
            for name, value in values.items():
                setattr(stored, name, value)

    def _folder(self, shard: JobShard) -> Shard:
        return shard_of(self._settings.paths, shard.workspace, shard.job.key, shard.number)


def _explain(status: int) -> str:
    if status - 128 in set(signal.Signals):
        return f"it was killed by {signal.Signals(status - 128).name}"
    return f"it exited with status {status}"
