"""A shard's log. It only grows, so readers can follow it, and it is bounded."""

import os
from contextlib import suppress
from pathlib import Path
from threading import Thread

MOST_BYTES = 32 << 20
TAIL_BYTES = 64 << 10


def note(log: Path, sentence: str) -> None:
    with suppress(OSError), log.open("a", encoding="utf-8", errors="replace") as file:
        file.write(f"\nNoria: {sentence}\n")


class Output:
    """Copies what is written to `pipe` into the log. Once that is full, only the end is added, on close."""

    def __init__(self, log: Path) -> None:
        self._log, self._held_back = log, 0
        self._source, self.pipe = os.pipe()
        self.tail = b""
        self._thread = Thread(target=self._copy, daemon=True)
        self._thread.start()

    def close(self) -> None:
        os.close(self.pipe)
        # A trusted job may have handed the pipe to a process that is not its own.
        self._thread.join(5)
        if self._held_back > len(self.tail):
            note(self._log, f"{self._held_back - len(self.tail)} bytes are left out here.")
        if self._held_back:
            self._append(self.tail[-self._held_back :])

    def _copy(self) -> None:
        room = MOST_BYTES - (self._log.stat().st_size if self._log.exists() else 0)
        while piece := os.read(self._source, TAIL_BYTES):
            self.tail = (self.tail + piece)[-TAIL_BYTES:]
            if fits := piece[: max(room, 0)]:
                self._append(fits)
            if len(fits) < len(piece) and not self._held_back:
                note(
                    self._log,
                    f"The log is full at {MOST_BYTES >> 20} MB. The end follows when the shard ends.",
                )
            self._held_back += len(piece) - len(fits)
            room -= len(piece)
        os.close(self._source)

    def _append(self, piece: bytes) -> None:
        # A full disk must not block the job on its pipe.
        with suppress(OSError), self._log.open("ab") as file:
            file.write(piece)
