"""Sends a remote shard's checkpoint and outputs to the artefact store."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event

from noria_core.errors import Refusal, Unauthenticated
from noria_core.jobs import checkpoints, regular, transfer
from noria_core.jobs.snapshots import snapshot
from noria_plugins.engines import Run
from noria_plugins.nodes.log import note
from noria_plugins.nodes.store import Store


class Saves:
    def __init__(self, store: Store, run: Run, finished: Event) -> None:
        self._store, self._run, self._finished = store, run, finished
        self._mark: bytes | None = None
        self._newest_sent: str | None = None
        self._outputs_sent: int | None = None
        self._outputs_refused = False

    def note_fetched(self) -> None:
        """The store has what has just come from it."""
        self._newest_sent, self._outputs_sent = self._newest(), _signature(self._run.files.outputs)

    def send_if_saved(self) -> None:
        """Outputs go first, since a run that resumes from the checkpoint does not write them again."""
        mark = regular.read_regular(self._run.files.saved, 256)
        if not self._run.owns_checkpoint or mark == self._mark:
            return
        try:
            with self._packed() as (newest, pieces):
                self._send_changed_outputs()
                if not newest or newest != self._newest_sent:
                    self._put(newest, self._until_finished(pieces, newest))
        except Refusal:
            self._mark = mark
            raise
        self._mark = mark

    def send_checkpoint(self) -> None:
        """At the end. A folder that is written in place may have changed since its last mark."""
        if not self._run.owns_checkpoint:
            return
        if not checkpoints.is_managed(self._run.checkpoint):
            self._put(None, transfer.pack(self._run.checkpoint))
        elif self._newest() not in (None, self._newest_sent):
            with self._packed() as (newest, pieces):
                self._put(newest, pieces)

    def send_outputs(self) -> None:
        self._store.put_folder("/outputs", transfer.pack(self._run.files.outputs))

    def _send_changed_outputs(self) -> None:
        outputs = self._run.files.outputs
        try:
            if not self._outputs_refused and (signature := _signature(outputs)) != self._outputs_sent:
                self._store.put_folder("/outputs", self._until_finished(transfer.pack(outputs)))
                self._outputs_sent = signature
        except Unauthenticated:
            raise
        except Refusal as refusal:
            self._outputs_refused = True
            note(self._run.job.log(self._run.launch.number), f"The store refused its outputs: {refusal}")

    def _put(self, newest: str | None, pieces: Iterable[bytes]) -> None:
        self._store.put_folder("/checkpoint", pieces)
        self._newest_sent = newest

    def _newest(self) -> str | None:
        folder = self._run.checkpoint
        return max(checkpoints.names(folder), default=None) if checkpoints.is_managed(folder) else None

    @contextmanager
    def _packed(self) -> Iterator[tuple[str | None, Iterator[bytes]]]:
        """The newest of `noria.job`'s checkpoints and its name, or else the whole folder."""
        folder = self._run.checkpoint
        if not (newest := self._newest()):
            with snapshot(folder) as packed:
                yield None, transfer.chunks(packed)
            return
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".snapshot.") as links:
            regular.link_files(folder / newest, Path(links, newest))
            # Its removal begins only once there are two after it.
            if newest not in checkpoints.names(folder)[-2:]:
                raise regular.Changed("The checkpoint was replaced while it was read.")
            yield newest, transfer.pack(Path(links))

    def _until_finished(self, pieces: Iterable[bytes], name: str | None = None) -> Iterator[bytes]:
        """A named checkpoint goes on past the end, if it is still the newest."""
        for piece in pieces:
            if self._finished.is_set() and not (name and name == self._newest()):
                raise regular.Changed("The last state is sent instead.")
            yield piece


def _signature(folder: Path) -> int:
    found = ((name, os.fstat(file.fileno())) for name, file in regular.regular_files(folder))
    return hash(tuple((name, status.st_ino, status.st_size, status.st_ctime_ns) for name, status in found))
