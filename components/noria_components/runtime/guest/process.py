"""A guest that stays: started once, asked many times, and started again if it ends."""

import io
import logging
import socket
import struct
import threading
import time
import weakref
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self
from zipfile import ZipFile

from pydantic import Field

from noria_components.runtime.graphs.ports import Port
from noria_components.runtime.guest import side
from noria_components.runtime.manifest import Manifest
from noria_components.runtime.values import InputError
from noria_core.environments.guests import GuestFailed, guest_command
from noria_core.environments.hosting import Child, hosting, printable
from noria_core.environments.records import Environment
from noria_core.model_folders import GUEST_FILE
from noria_core.records import Record

SCRIPT_FILE, FILES_FILE, SETTINGS_FILE = "guest.py", "guest.zip", GUEST_FILE
# Both are below the 120 s after which the gateway gives a lane up.
LOAD_S, ANSWER_S = 110, 60
LONGEST_ANSWER = 64 << 20
Listener = Callable[[float], None]

logger = logging.getLogger(__name__)


class GuestSettings(Record):
    settings: dict[str, Any] = Field({}, description="For the script's `load`.")
    inputs: tuple[Port, ...] = Field((), description="Only where it stands in for a graph.")
    outputs: tuple[Port, ...] = ()
    memory_mb: int = Field(0, ge=0, description="What its processes took, once it had answered.")


class Declined(InputError):
    """The script raised an error for one message, and goes on."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"The model could not answer: {cause}.")
        self.cause = cause


class Guest:
    """Threads may share it, and take turns. It ends when it is closed or forgotten."""

    def __init__(self, environment: Environment, script: bytes, files: Path | bytes, settings: Any) -> None:
        """`files` is a folder, or a zip of one."""
        self._environment, self._settings, self._lock = environment, settings, threading.Lock()
        held, self._running = ExitStack(), ExitStack()
        self.close = weakref.finalize(self, held.close)
        try:
            self._host = held.enter_context(hosting())
            held.push(self._running)
            self._script = self._host.scratch / SCRIPT_FILE
            self._script.write_bytes(script)
            self._folder = files.absolute() if isinstance(files, Path) else self._unpacked(files)
            self._child: Child | None = None
            self._start()
        except BaseException:
            self.close()
            raise

    @classmethod
    def of(cls, manifest: Manifest, files: Mapping[str, bytes]) -> Self:
        if manifest.environment is None:
            raise ValueError("it names no environment")
        settings = GuestSettings.model_validate_json(files[SETTINGS_FILE]).settings
        try:
            return cls(manifest.environment, files[SCRIPT_FILE], files[FILES_FILE], settings)
        except GuestFailed as error:
            where = f'in the environment "{manifest.environment.name}"'
            raise GuestFailed(f"The model did not load {where}: {error}.", error.output) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def pid(self) -> int | None:
        """The sandbox's, of which the guest's processes descend."""
        return self._child.process.pid if self._child else None

    def runs_as(self, pid: int | None) -> bool:
        """Whether it is still that process, and so knows what that one was told."""
        return self._child is not None and self._child.process.returncode is None and self.pid == pid

    def call(self, message: Any, listener: Listener | None = None) -> Any:
        """The script's answer, which nobody has checked. Raises `Declined` or `GuestFailed`.

        With a listener, the guest gets its time afresh whenever it reports its progress.
        """
        with self._lock:
            if self._child is None or self._child.process.returncode is not None:
                self._start()
            return self._exchange(message, ANSWER_S, listener)

    def _unpacked(self, packed: bytes) -> Path:
        folder = self._host.scratch / "model"
        folder.mkdir()
        with ZipFile(io.BytesIO(packed)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > len(packed):
                raise ValueError(f"{FILES_FILE} is compressed")
            archive.extractall(folder)
        return folder

    def _start(self) -> None:
        self._stop()
        host = self._running.enter_context(hosting())
        self._line, theirs = socket.socketpair()
        self._running.enter_context(self._line)
        with theirs:
            shown = [self._script, self._folder]
            arguments = [str(theirs.fileno()), *map(str, shown)]
            command = guest_command(host, self._environment, Path(side.__file__), arguments, shown)
            self._child = child = Child(command, theirs.fileno())
        self._running.callback(child.kill)
        try:
            self._exchange(self._settings, LOAD_S)
        except Declined as error:
            self._stop()
            raise GuestFailed(error.cause, child.output) from None

    def _stop(self) -> None:
        self._running.close()
        self._child = None

    def _exchange(self, message: Any, seconds: float, listener: Listener | None = None) -> Any:
        child, sent, deadline = self._child, side.pack(message), time.monotonic() + seconds
        assert child
        try:
            self._line.settimeout(seconds)
            self._line.sendall(sent)
            reply = self._reply(deadline)
            while listener and "progress" in reply:
                listener(float(reply["progress"]))
                reply = self._reply(time.monotonic() + seconds)
            if "error" not in reply:
                return reply["answer"]
            cause = printable(reply["error"])
        except BaseException as error:
            # What is left on the line would pass for the next answer.
            failure = _failure(error, child, seconds)
            self._stop()
            if failure is None:
                raise
            logger.warning("A guest was ended: %s. It last printed: %r", failure, child.output[-2000:])
            raise GuestFailed(failure, child.output) from None
        raise Declined(cause)

    def _reply(self, deadline: float) -> Any:
        return side.unpack(lambda size: self._read(size, deadline), LONGEST_ANSWER)

    def _read(self, size: int, deadline: float) -> bytes:
        received = bytearray()
        while len(received) < size:
            self._line.settimeout(max(deadline - time.monotonic(), 1e-6))
            if not (piece := self._line.recv(min(size - len(received), 1 << 20))):
                raise ConnectionResetError
            received += piece
        return bytes(received)


def _failure(error: BaseException, child: Child, seconds: float) -> str | None:
    if isinstance(error, TimeoutError):
        return f"it took more than {seconds:g} seconds"
    if isinstance(error, OSError):
        child.wait(5)
        return child.last_words()
    if isinstance(
        error, ValueError | LookupError | TypeError | RecursionError | OverflowError | struct.error
    ):
        return f"its answer cannot be read ({printable(error)})"
    return None
