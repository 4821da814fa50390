"""Runs a command within a shard's slot, reports on it, and passes on the notice to stop."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from functools import partial

from pydantic import ValidationError

from noria_core.errors import NoriaError
from noria_core.files import write_atomically
from noria_core.jobs.folders import ShardFolder
from noria_core.jobs.records import Progress
from noria_core.jobs.regular import read_regular
from noria_core.nodes.records import ShardReport
from noria_core.sandbox.hosts import Command
from noria_plugins.engines import Run
from noria_plugins.nodes.cgroups import Groups
from noria_plugins.nodes.family import Family
from noria_plugins.nodes.limits import Limits
from noria_plugins.nodes.log import Output, note
from noria_plugins.nodes.outcomes import Exit
from noria_plugins.nodes.state import GrantFolder, Order, Stop

_TICK_S = 0.05
_MEASURE_S = 0.5
# A process that has only just started gets this long to begin listening.
_SETTLE_S = 1.0
_LONGEST_PROGRESS = 16 << 10


class Watch:
    def __init__(self, folder: GrantFolder, order: Order, run: Run, family: Family) -> None:
        self._folder, self._run, self._family = folder, run, family
        self._groups = _make_groups(folder, order)
        written = [run.files.root, run.scratch, run.job.shared, *[run.checkpoint] * run.owns_checkpoint]
        self._limits = Limits(order, self._groups, written, partial(note, run.job.log(run.launch.number)))
        self.report = ShardReport()

    def run(self, command: Command, doing: str = "") -> Exit:
        """Returns when the command and all that it started have gone."""
        ended, child = Exit(), None
        output = Output(self._run.job.log(self._run.launch.number))
        try:
            child = self._start(command, output.pipe)
            self._publish(doing)
            self._follow(child, command, ended)
        finally:
            self._family.kill(child)
            output.close()
        self._publish(doing)
        status = child.wait()
        ended.status = 128 - status if command.wrappers and 128 < status < 128 + signal.NSIG else status
        ended.excess = ended.excess or self._limits.ran_out()
        ended.output = output.tail.decode(errors="replace")
        # The signal that ends a machine's processes may reach the job first.
        if ended.notice is None and (stop := self._folder.stop()):
            ended.notice = stop.reason
        return ended

    def _start(self, command: Command, pipe: int) -> subprocess.Popen[bytes]:
        program = command.words[0]
        path = str(command.folder / program) if "/" in program else program
        if not shutil.which(path, path=command.variables.get("PATH")):
            raise NoriaError(f'there is no program "{program}" on this node')
        return subprocess.Popen(
            [*(self._groups.enter() if self._groups else ()), *command.words],
            cwd=command.folder,
            env=command.variables,
            stdin=subprocess.DEVNULL,
            stdout=pipe,
            stderr=pipe,
            pass_fds=command.descriptors,
            start_new_session=True,
        )

    def _follow(self, child: subprocess.Popen[bytes], command: Command, ended: Exit) -> None:
        began = measured = time.monotonic()
        while self._family.reap(child) and child.returncode is None:
            now = time.monotonic()
            if stop := self._folder.stop():
                self._pass_on(stop, command, ended, now - began)
                if now >= stop.deadline:
                    ended.signalled = True
                    return
            if now - measured >= _MEASURE_S:
                measured = now
                ended.excess = self._limits.check(self._family.members())
                self._publish(self.report.reason)
                if ended.excess:
                    return
            self._limits.resume()
            time.sleep(_TICK_S)

    def _pass_on(self, stop: Stop, command: Command, ended: Exit, age_s: float) -> None:
        files = self._run.files
        if ended.notice is None:
            ended.notice = stop.reason
            with suppress(OSError):
                write_atomically(files.notice, stop.reason)
        if not ended.signalled and age_s >= _SETTLE_S and not os.path.lexists(files.listening):
            ended.signalled = True
            self._family.terminate(spared=command.wrappers)
            self._limits.resume(at_once=True)

    def _publish(self, doing: str) -> None:
        files = self._run.files
        self.report = ShardReport(
            reason=doing,
            progress=_progress(files) or self.report.progress,
            usage=self._limits.usage,
            listens=os.path.lexists(files.listening),
        )
        with suppress(OSError):
            self._folder.set_report(self.report)


def _make_groups(folder: GrantFolder, order: Order) -> Groups | None:
    groups = Groups.plan(f"noria-{order.launch.grant}-{order.mark:x}") if order.cgroups else None
    if not groups:
        return None
    # Noted first, so that they are removed even if this keeper dies.
    folder.groups.write_text("\n".join(map(str, groups.folders)))
    return groups if groups.make(order.launch.slot) else None


def _progress(files: ShardFolder) -> Progress | None:
    try:
        progress = Progress.model_validate_json(read_regular(files.progress, _LONGEST_PROGRESS) or b"")
    except (ValidationError, OSError):
        return None
    return progress if all(name.isprintable() for name in progress.metrics) else None
