"""Waiting, in Airflow's triggerer, for a job or for people. A waiting task holds no worker."""

import asyncio
import time
from collections.abc import AsyncIterator
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from airflow.triggers.base import BaseTrigger, TriggerEvent

from noria_core.polling import pause_after
from noria_core.settings import load_settings

if TYPE_CHECKING:
    from noria_core.context import Context

# Airflow fails a task that resumes before the worker on which it deferred has reported back.
_SHORTEST_WAIT_S = 3.0


@dataclass(eq=False)
class _PollingTrigger(BaseTrigger):
    actor: str
    workspace: str

    interval_s = 0.5

    def __post_init__(self) -> None:
        BaseTrigger.__init__(self)
        self._said = ""

    def serialize(self) -> tuple[str, dict[str, Any]]:
        return f"{type(self).__module__}.{type(self).__qualname__}", asdict(self)

    async def run(self) -> AsyncIterator[TriggerEvent]:
        began = time.monotonic()
        while True:
            try:
                if await asyncio.to_thread(self.finished):
                    break
            except Exception as error:
                # A service that is restarting must not fail a wait that may have lasted days.
                self.say(f"Cannot check just now, and will try again: {error}")
            await asyncio.sleep(pause_after(time.monotonic() - began, self.interval_s))
        await asyncio.sleep(began + _SHORTEST_WAIT_S - time.monotonic())
        yield TriggerEvent(asdict(self))

    def finished(self) -> bool:
        raise NotImplementedError

    def say(self, message: str) -> None:
        if message != self._said:
            self.log.info("%s", message)
            self._said = message

    def context(self) -> "Context":
        from noria_core.context import Context

        return Context(load_settings(), self.actor, self.workspace)


@dataclass(eq=False)
class JobTrigger(_PollingTrigger):
    """Fires when a job has ended, and copies its output into the task's log on the way."""

    job_id: int
    key: str
    log_offset: int

    def finished(self) -> bool:
        from noria_core.jobs import queue

        context = self.context()
        job = queue.status(context, self.job_id)
        if job.slot:
            self.say(f"Slot granted: {job.slot.line}")
        elif job.reason and not job.state.ended:
            self.say(f"Waiting for a slot: {job.waiting_line}")
        if (file := queue.lead_shard(context, self.key).job.log(0)).exists():
            with file.open("rb") as log:
                log.seek(self.log_offset)
                for line in log:
                    if line.endswith(b"\n") or job.state.ended:
                        self.log.info("%s", line.decode(errors="replace").rstrip())
                        self.log_offset += len(line)
        return job.state.ended

    async def on_kill(self) -> None:
        from noria_core.jobs import queue

        await asyncio.to_thread(queue.cancel, self.context(), self.job_id)


@dataclass(eq=False)
class RoundTrigger(_PollingTrigger):
    """Fires when an assignment can go on: its round is over, its start has come, or work must move."""

    assignment_id: int

    interval_s = 2.0

    def finished(self) -> bool:
        from noria_pipelines.labelling.watching import look

        is_due, line = look(self.context(), self.assignment_id)
        self.say(line)
        return is_due
