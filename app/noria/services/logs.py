"""Reads the programs' logs, which supervisor writes and rotates."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from noria_core.errors import NotFound
from noria_core.home import Home
from noria_core.settings import Service


@dataclass(frozen=True)
class LogLine:
    program: str
    text: str


def log_file(home: Home, program: str) -> Path:
    return home.logs / f"{program}.log"


def find_logs(home: Home, name: str | None) -> list[Path]:
    """The logs of one service, of one program, or of everything."""
    files = sorted(home.logs.glob("*.log"))
    if not files:
        raise NotFound(f"There are no logs in {home.logs} yet. Start the services with `noria up`.")
    if name is None:
        return files
    if chosen := [file for file in files if f"{file.stem}-".startswith(f"{name}-")]:
        return chosen
    names = sorted({*Service, *(file.stem for file in files)})
    raise NotFound(f'There is no log called "{name}". Choose from: {", ".join(names)}.')


def last_lines(file: Path, count: int) -> list[LogLine]:
    """Reaches back into the previous file when the log has just been rotated."""
    lines: deque[bytes] = deque(maxlen=count)
    for part in (file.with_name(f"{file.name}.1"), file):
        with suppress(FileNotFoundError), part.open("rb") as stream:
            lines.extend(stream)
    return [_decode(file, line) for line in lines]


def follow(files: list[Path]) -> Iterator[LogLine]:
    """Every line that is written from this call on, across rotations, without end."""
    return _poll([_Tail(file) for file in files])


class _Tail:
    def __init__(self, file: Path) -> None:
        self._file = file
        found = file.stat()
        self._inode, self._offset = found.st_ino, found.st_size

    def read(self) -> list[LogLine]:
        lines = []
        with suppress(FileNotFoundError):
            if (inode := self._file.stat().st_ino) != self._inode:
                with suppress(FileNotFoundError):
                    lines += self._whole_lines(self._file.with_name(f"{self._file.name}.1"))
                self._inode, self._offset = inode, 0
            lines += self._whole_lines(self._file)
        return lines

    def _whole_lines(self, part: Path) -> list[LogLine]:
        with part.open("rb") as stream:
            stream.seek(self._offset)
            lines = [line for line in stream if line.endswith(b"\n")]
        self._offset += sum(map(len, lines))
        return [_decode(self._file, line) for line in lines]


def _poll(tails: list[_Tail]) -> Iterator[LogLine]:
    while True:
        for tail in tails:
            yield from tail.read()
        time.sleep(0.2)


def _decode(file: Path, line: bytes) -> LogLine:
    return LogLine(file.stem, line.decode(errors="replace").rstrip())
