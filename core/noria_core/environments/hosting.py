"""Starts sandboxes from any process, where no keeper does."""

import signal
import subprocess
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from noria_core import cache
from noria_core.errors import Refusal
from noria_core.home import Home, current_home
from noria_core.sandbox.bubblewrap import problem
from noria_core.sandbox.hosts import Command

_LONGEST_BUILD_S = 3600
_TAIL = 16_384


class Child:
    """A sandbox that ends with this process. Only the end of its output is kept."""

    def __init__(self, command: Command, *descriptors: int) -> None:
        self._tail = b""
        started: Future[subprocess.Popen[bytes]] = Future()
        # The kernel ends the sandbox when the thread that started it ends, so it gets a thread of its own.
        self._thread = threading.Thread(target=self._run, args=(command, descriptors, started), daemon=True)
        self._thread.start()
        self.process = started.result()

    @property
    def output(self) -> str:
        return self._tail.decode(errors="replace")

    def wait(self, seconds: float) -> int | None:
        """Its status, or None if it had to be killed."""
        try:
            self._thread.join(seconds)
            return self.process.returncode
        finally:
            self.kill()

    def kill(self) -> None:
        self.process.kill()
        self._thread.join(10)

    def last_words(self) -> str:
        """Why it ended, as far as can be told."""
        status = self.process.returncode or 0
        if (number := -status if status < 0 else status - 128) in set(signal.Signals):
            return f"it was ended by {signal.Signals(number).name}"
        return printable(self.output.strip().rpartition("\n")[2]) or f"it ended with status {status}"

    def _run(
        self, command: Command, descriptors: tuple[int, ...], started: Future[subprocess.Popen[bytes]]
    ) -> None:
        try:
            process = subprocess.Popen(
                command.words,
                env=command.variables,
                cwd=command.folder,
                pass_fds=(*command.descriptors, *descriptors),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                bufsize=0,
                # Ctrl-C is for the host, which then ends its guests.
                process_group=0,
            )
        except Exception as error:
            started.set_exception(error)
            return
        with process:
            started.set_result(process)
            while process.stdout and (piece := process.stdout.read(_TAIL)):
                self._tail = (self._tail + piece)[-_TAIL:]


@dataclass(frozen=True)
class OwnHost:
    home: Home
    scratch: Path
    held: ExitStack
    marks: Mapping[str, str] = field(default_factory=dict)

    def step(self, what: str, command: Command) -> tuple[int, str]:
        child = Child(command)
        status = child.wait(_LONGEST_BUILD_S)
        return (1, f"error: {what} took over an hour") if status is None else (status, child.output)


@contextmanager
def hosting() -> Iterator[OwnHost]:
    if cause := problem():
        raise Refusal(
            f"This needs a sandbox, and on this machine {cause}. "
            "Install bubblewrap, and allow user namespaces."
        )
    home = current_home()
    home.root.mkdir(0o700, parents=True, exist_ok=True)
    with cache.scratch(home.run / "guests") as scratch, ExitStack() as held:
        yield OwnHost(home, scratch, held)


def printable(text: object) -> str:
    """A guest's own words, fit for one line of a message."""
    return "".join(filter(str.isprintable, " ".join(str(text).split())))[:500].rstrip(".")
