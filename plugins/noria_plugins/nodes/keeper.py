"""The process that sees one shard through, from fetching its files to its outcome.

It outlives the scheduler or worker that started it. If it dies, another is started to clear up.
"""

import os
import pkgutil
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from noria_core.errors import NoriaError
from noria_core.home import Home
from noria_core.jobs.folders import dataset_folder, job_folder
from noria_core.locks import lock
from noria_core.nodes.records import Outcome, ShardReport
from noria_core.outages import outage_in
from noria_core.removal import remove
from noria_plugins.engines import Command, Engine, Run
from noria_plugins.nodes import cgroups, setting_up
from noria_plugins.nodes.family import Family
from noria_plugins.nodes.log import note
from noria_plugins.nodes.outcomes import judge, printable
from noria_plugins.nodes.state import GrantFolder, Order, boot_id
from noria_plugins.nodes.watch import Watch

if TYPE_CHECKING:
    from noria_plugins.nodes.courier import Courier

# `noria down` waits five seconds before it kills.
_SHUTDOWN_GRACE_S = 3
_KILLED = "its keeper was killed by SIGKILL"


class _Stopped(BaseException):
    """The shard was told to stop before its command started."""


class Keeper:
    def __init__(self, folder: GrantFolder, order: Order) -> None:
        self._folder, self._order = folder, order
        self._family = Family(order.mark)
        self._engine: Engine = pkgutil.resolve_name(order.engine)()
        launch = order.launch
        job = job_folder(order.workspace, launch.key)
        self._run = Run(
            launch=launch,
            home=Home(order.home),
            workspace=order.workspace,
            job=job,
            datasets={name: dataset_folder(order.workspace, copy) for name, copy in launch.datasets.items()},
            scratch=folder.scratch,
            variables={},
            gpus=order.gpus,
            held=ExitStack(),
            step=self._step,
        )
        self._began: float | None = None
        self._watch: Watch | None = None
        self._courier: Courier | None = None
        if order.store:
            # httpx takes a fifth of a second to import, which a local shard is spared.
            from noria_plugins.nodes import courier

            self._courier = courier.Courier(folder, self._run, order.store)

    def keep(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, self._shut_down)
        with self._run.held:
            if not (ending := self._folder.ending()):
                ending = self._ending(*self._attempt())
                _when_there_is_room(self._folder.set_ending, ending)
            self._clear_up()
            if self._courier:
                ending = self._courier.deliver(ending)
        _when_there_is_room(self._folder.set_report, ending)

    def _attempt(self) -> tuple[Outcome, str]:
        if self._order.boot != boot_id():
            return Outcome.LOST, "its machine restarted"
        if self._folder.began.exists():
            if stop := self._folder.stop():
                return Outcome.YIELDED, stop.reason
            crash = self._folder.last_words()
            return (Outcome.BROKEN, f"its keeper failed: {crash}") if crash else (Outcome.FAILED, _KILLED)
        self._folder.began.touch()
        self._began = time.monotonic()
        try:
            with self._until_stopped():
                command = self._prepare()
            assert self._watch
            return judge(self._watch.run(command), self._run.files)
        except _Stopped as stopped:
            return Outcome.YIELDED, str(stopped)
        except NoriaError as error:
            return Outcome.FAILED, str(error)
        except Exception as error:
            traceback.print_exc()
            return Outcome.BROKEN, f"its node could not run it: {error}"

    def _prepare(self) -> Command:
        run = replace(self._run, variables=setting_up.variables(self._order, self._run.files))
        # The shard's last run may still be dying here.
        run.held.enter_context(lock(run.job.root / ".locks" / f"shard-{run.launch.number}"))
        if self._courier:
            self._courier.fetch()
        setting_up.set_up(run)
        self._watch = Watch(self._folder, self._order, run, self._family)
        if self._courier:
            self._courier.start()
        return self._engine.prepare(run)

    def _step(self, doing: str, command: Command) -> tuple[int, str]:
        assert self._watch
        ended = self._watch.run(command, doing)
        self._raise_if_stopped()
        if ended.excess:
            raise NoriaError(f"while {doing}, {ended.excess}")
        return ended.status, ended.output

    @contextmanager
    def _until_stopped(self) -> Iterator[None]:
        """A timer interrupts whatever the block waits for: a lock, a download or pip."""
        self._raise_if_stopped()
        signal.signal(signal.SIGALRM, self._raise_if_stopped)
        signal.setitimer(signal.ITIMER_REAL, 0.2, 0.2)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
        self._raise_if_stopped()

    def _raise_if_stopped(self, *_: object) -> None:
        if stop := self._folder.stop():
            raise _Stopped(stop.reason)

    def _shut_down(self, *_: object) -> None:
        self._folder.set_stop("Noria was stopped on its node", _SHUTDOWN_GRACE_S)

    def _ending(self, outcome: Outcome, reason: str) -> ShardReport:
        self._family.kill()
        reason = printable(reason)
        if outcome is not Outcome.SUCCEEDED and not self._folder.unwanted.exists():
            verb = "was stopped" if outcome is Outcome.YIELDED else "ended"
            note(self._run.job.log(self._run.launch.number), f"The shard {verb}: {reason.rstrip('.')}.")
        ran_s = self._began and time.monotonic() - self._began
        return self._folder.report().model_copy(update={"outcome": outcome, "reason": reason, "ran_s": ran_s})

    def _clear_up(self) -> None:
        self._engine.clean(self._run)
        remove(self._run.scratch)
        self._family.kill()
        if self._folder.groups.exists():
            cgroups.remove(map(Path, self._folder.groups.read_text().splitlines()))


def _when_there_is_room(write: Callable[[ShardReport], None], ending: ShardReport) -> None:
    """Only this process knows how the shard ended, so it outwaits a full disk."""
    while True:
        try:
            return write(ending)
        except OSError as error:
            if not outage_in(error):
                raise
        time.sleep(1)


def main() -> None:
    folder = GrantFolder(Path(sys.argv[1]))
    order = folder.order()
    assert order, "The keeper's order cannot be read."
    Keeper(folder, order).keep()
    # Tearing down the interpreter would only take time from the next shard.
    os._exit(0)


if __name__ == "__main__":
    main()
