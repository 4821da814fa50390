"""Puts users' SPARQL to a child process: Oxigraph can be neither interrupted nor kept off the network."""

import contextlib
import json
import signal
import subprocess
import sys
import weakref
from pathlib import Path
from typing import IO, cast

from pyoxigraph import RdfFormat

from noria_components.capabilities.knowledge import sparql_script
from noria_components.capabilities.knowledge.cards import Query, Solutions
from noria_components.capabilities.knowledge.graph import Graph
from noria_components.capabilities.shelves import Shelf
from noria_components.runtime.values import InputError


class Endpoint:
    def __init__(self, weights: Path) -> None:
        self._child: _Child | None = None

    def restock(self, shelf: Shelf) -> None:
        graph = Graph(shelf)
        self._quads, self._warning = graph.store.dump(format=RdfFormat.N_QUADS) or b"", graph.warning
        self._child = None

    def answer(self, row: Query) -> Solutions:
        # Only a child that has answered is kept: any other may yet write what would pass for the next answer.
        child, self._child = self._child, None
        if child is None or child.process.poll() is not None:
            child = _Child(self._quads)
        if not (line := child.ask(row.model_dump_json().encode())).endswith(b"\n"):
            if child.process.wait() == -signal.SIGALRM:
                raise InputError(f"The query was stopped after {row.seconds:g} s. Narrow it.")
            raise InputError("The query was stopped: it nests too deeply, or needs too much memory.")
        self._child, reply = child, json.loads(line)
        if "refused" in reply:
            raise InputError(" ".join(reply["refused"].split()) + ".")
        return Solutions(**reply, warning=self._warning)


class _Child:
    """It ends when it is forgotten, and when this process does."""

    def __init__(self, quads: bytes) -> None:
        command, pipe = [sys.executable, "-P", "-m", sparql_script.__name__], subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        weakref.finalize(self, _end, self.process)
        self._given, self._replies = cast(IO[bytes], self.process.stdin), cast(IO[bytes], self.process.stdout)
        self._given.write(b"%d\n%b" % (len(quads), quads))

    def ask(self, message: bytes) -> bytes:
        with contextlib.suppress(BrokenPipeError):
            self._given.write(message + b"\n")
            self._given.flush()
        return self._replies.readline()


def _end(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(BrokenPipeError), process:
        process.kill()
