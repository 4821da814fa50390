"""Keeps the artefact store up to date with a shard on a remote node."""

import math
import os
import time
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Thread

from noria_core.errors import NoriaError, Refusal, Unauthenticated
from noria_core.files import write_atomically
from noria_core.jobs import regular, transfer
from noria_core.nodes.records import Outcome, ShardReport
from noria_plugins.engines import Run
from noria_plugins.nodes import fetching, unsent
from noria_plugins.nodes.log import note
from noria_plugins.nodes.saves import Saves
from noria_plugins.nodes.state import GrantFolder
from noria_plugins.nodes.store import Store, Unreachable

_EVERY_S = 1.0
_LONGEST_PAUSE_S = 30.0
# Long enough for the portal to restart.
_OVERTIME_S = 120.0
_LONGEST_DETAILS = 16 << 20
_REVOKED = "its grant has ended"


class Courier:
    def __init__(self, folder: GrantFolder, run: Run, portal_url: str) -> None:
        self._folder, self._run = folder, run
        self._store = Store(portal_url, run.launch.token)
        self._log = run.job.log(run.launch.number)
        self._log_sent: int | None = None
        self._details_sent: bytes | None = None
        self._threads: list[Thread] = []
        self._finished = Event()
        self._saves = Saves(self._store, run, self._finished)

    def fetch(self) -> None:
        """Waits for as long as the portal is away. The keeper interrupts it on a stop."""
        while True:
            try:
                fetching.fetch(self._store, self._run, self._say)
                self._sync_shared(upwards=False)
                break
            except Unauthenticated:
                self._folder.set_stop(_REVOKED, 0)
            except Unreachable as error:
                self._say(f"waiting for its files: {error}")
            except Refusal as refusal:
                raise NoriaError(f"its files could not be fetched: {refusal}") from refusal
            time.sleep(_EVERY_S)
        self._saves.note_fetched()
        write_atomically(self._folder.fetched, str(self._log.stat().st_size if self._log.exists() else 0))

    def start(self) -> None:
        """The checkpoint has a thread of its own, so that a large one does not hold up the log."""
        for errands in ([self._send_log, self._send_details, self._sync_shared], [self._saves.send_if_saved]):
            self._threads.append(Thread(target=self._repeat, args=[errands], daemon=True))
            self._threads[-1].start()

    def deliver(self, ending: ShardReport) -> ShardReport:
        """Send what is left, until the store has it, refuses it or no longer wants it, or time is up."""
        self._finished.set()
        for thread in self._threads:
            thread.join()
        if not self._folder.fetched.exists():
            return ending
        errands: dict[str, Callable[[], None]] = {
            "outputs": self._saves.send_outputs,
            "checkpoint": self._saves.send_checkpoint,
            "shared files": self._sync_shared,
            "details": self._send_details,
            "log": self._send_log,
        }
        is_cut_off = False
        for name, errand in errands.items():
            # A run that resumed from this checkpoint would lack the outputs that went with it.
            if name == "checkpoint" and is_cut_off:
                continue
            is_needed = name != "checkpoint" or ending.outcome is not Outcome.SUCCEEDED
            try:
                self._insist(errand, ending, math.inf if is_needed else time.monotonic())
            except Unauthenticated:
                return ending.model_copy(update={"outcome": Outcome.YIELDED, "reason": _REVOKED})
            except (Refusal, Unreachable) as error:
                is_cut_off = isinstance(error, Unreachable)
                if is_needed:
                    ending = self._without(name, error, ending)
                else:
                    note(self._log, f"The last checkpoint is not kept, and is not needed: {error}")
        return ending

    def _insist(self, errand: Callable[[], None], ending: ShardReport, deadline: float) -> None:
        """It gives up some time after the deadline, or after that of a stop."""
        pause_s, next_try = _EVERY_S, 0.0
        while not self._folder.unwanted.exists():
            now, stop = time.monotonic(), self._folder.stop()
            is_late = now > min(deadline, stop.deadline if stop else math.inf) + _OVERTIME_S
            if now < next_try and not is_late:
                time.sleep(_EVERY_S / 4)
                continue
            try:
                return errand()
            except Unreachable as error:
                if is_late:
                    raise
                waiting = {"outcome": None, "reason": f"waiting to send its files: {error}"}
                self._folder.set_report(ending.model_copy(update=waiting))
                pause_s, next_try = min(2 * pause_s, _LONGEST_PAUSE_S), time.monotonic() + pause_s
        raise Unauthenticated(_REVOKED)

    def _without(self, name: str, error: NoriaError, ending: ShardReport) -> ShardReport:
        """A refusal would come again, so it fails the shard. After an outage the shard can run again."""
        is_refused = isinstance(error, Refusal)
        verb = "refused" if is_refused else "did not get"
        reason = f"the store {verb} its {name}: {str(error).rstrip('.')}."
        if folder := {"outputs": self._run.files.outputs, "checkpoint": self._run.checkpoint}.get(name):
            try:
                kept = unsent.keep(self._run, folder, name)
                reason += f' The node "{self._run.launch.slot.node}" keeps the files for a week, in {kept}.'
            except (OSError, NoriaError) as failure:
                reason += f" The node could not keep the files: {failure}"
        note(self._log, f"The shard {'failed' if is_refused else 'is unfinished'}, because {reason}")
        if ending.outcome not in (Outcome.SUCCEEDED, Outcome.YIELDED):
            return ending
        outcome = Outcome.FAILED if is_refused else Outcome.YIELDED
        return ending.model_copy(update={"outcome": outcome, "reason": reason})

    def _repeat(self, errands: list[Callable[[], None]]) -> None:
        told: set[Callable[[], None]] = set()
        while not self._finished.wait(_EVERY_S):
            for errand in errands:
                try:
                    errand()
                except Unauthenticated:
                    self._folder.set_stop(_REVOKED, 0)
                except (Unreachable, regular.Changed):
                    continue
                except Exception as error:
                    if errand not in told:
                        told.add(errand)
                        note(self._log, f"Files did not reach the store: {error}")

    def _say(self, doing: str) -> None:
        self._folder.set_report(ShardReport(reason=doing))

    def _send_log(self) -> None:
        if self._log_sent is None:
            self._log_sent = int(self._folder.fetched.read_bytes())
        with suppress(FileNotFoundError), self._log.open("rb") as log:
            while piece := os.pread(log.fileno(), transfer.CHUNK, self._log_sent):
                self._log_sent = int(self._store.put("/log", piece, offset=self._log_sent))

    def _send_details(self) -> None:
        details = regular.read_regular(self._run.files.details, _LONGEST_DETAILS + 1)
        if details and len(details) > _LONGEST_DETAILS:
            raise Refusal(f"details.json is larger than {_LONGEST_DETAILS >> 20} MB.")
        if details is not None and details != self._details_sent:
            self._store.put("/details", details)
            self._details_sent = details

    def _sync_shared(self, upwards: bool = True) -> None:
        """A file is written once, so of two copies the longer is the later."""
        job = self._run.job
        theirs, ours = self._store.shared(), regular.flat_sizes(job.shared)
        for name, size in ours.items() if upwards else ():
            if size > theirs.get(name, -1) and (file := regular.open_regular(job.shared / name)):
                with file:
                    self._store.put("/shared/file", transfer.chunks(file), name=name)
        for name, size in theirs.items():
            if size > ours.get(name, -1) and not self._finished.is_set():
                self._store.get_file("/shared/file", job.shared / name, job.root, name=name)
