"""A lane's loop. Quick calls are answered in it, and all else in threads, so that it never waits."""

import contextlib
import gc
import logging
import os
import socket
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from pathlib import Path
from time import perf_counter

from noria_components.features.lookup import Completer
from noria_components.features.records import Features
from noria_core.errors import NoriaError
from noria_core.gateway.limits import most_rows
from noria_serving import frames
from noria_serving.dialects.protocol import Served
from noria_serving.lane.answering import Answerer, Question
from noria_serving.lane.batching import Batcher
from noria_serving.lane.entries import form_of
from noria_serving.lane.loading import load_verified, return_memory
from noria_serving.lane.marks import Marks
from noria_serving.lane.orders import Order, Outcome, Room
from noria_serving.lane.shelving import attach_shelf

QUICK_BYTES = 16 * 1024
QUICK_ROWS = 16

Fetch = Callable[[Order], AbstractContextManager[Path]]
Stores = Callable[[Order, Features], Path]

logger = logging.getLogger(__name__)


def tune_process(cpus: int) -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    # The loop waits this long for the interpreter each time that a batch's thread holds it.
    sys.setswitchinterval(0.0005)
    # An encoder reads this when it is loaded. The second thread is for a call that comes alone.
    os.environ["OMP_NUM_THREADS"] = str(min(cpus, 2))
    gc.freeze()


class Worker:
    def __init__(
        self,
        connection: socket.socket,
        fetch: Fetch,
        marks: Marks,
        room: Room,
        stores: Stores = lambda order, _: Path(order.features),
    ) -> None:
        self._stores = stores
        self._connection, self._fetch, self._marks, self._room = connection, fetch, marks, room
        self._loaded: dict[int, Batcher] = {}
        self._threads = ThreadPoolExecutor(32, "answer", marks.enrol)
        self._loaders = ThreadPoolExecutor(8, "load", marks.enrol)
        self._sending = threading.Lock()
        self.heard_at = perf_counter()

    def run(self) -> None:
        """Until the gateway closes the connection."""
        reader = frames.Reader()
        with contextlib.suppress(OSError):
            while data := self._connection.recv(1 << 16):
                self.heard_at = perf_counter()
                self._handle(reader.feed(data))
        for pool in (self._threads, self._loaders):
            pool.shutdown(wait=False, cancel_futures=True)
        # They refer back to this worker, and a lane that dials again loads its models anew.
        self._loaded.clear()

    def send(self, data: bytes) -> None:
        with self._sending:
            try:
                self._connection.sendall(data)
            except OSError:
                logger.debug("The gateway has gone, which the loop will notice.")

    def _handle(self, received: list[frames.Frame]) -> None:
        quick: dict[Batcher, list[Question]] = {}
        for kind, code, version_id, number, details, body in received:
            if kind == frames.CALL:
                batcher, question = self._loaded[version_id], Question(number, code, details, body)
                is_slow = batcher.is_slow or code & 0xFF == frames.SHELF
                if len(body) > QUICK_BYTES or is_slow or b"content-encoding" in details:
                    batcher.add(question)
                else:
                    quick.setdefault(batcher, []).append(question)
            elif kind == frames.LOAD:
                self._loaders.submit(self._load, version_id, Order.model_validate_json(details))
            elif kind == frames.UNLOAD:
                # Calls that came before it hold the model until they are answered.
                self._loaded.pop(version_id, None)
                self._loaders.submit(return_memory)
            else:
                self.send(frames.frame(frames.PING))
        if quick:
            self.send(b"".join([self._answer(*each) for each in quick.items()]))

    def _answer(self, batcher: Batcher, questions: list[Question]) -> bytes:
        self._marks.slots[0], started = batcher.version_id, perf_counter()
        small, answers = [], b""
        for question in questions:
            try:
                asked = batcher.answerer.read(question)
            except Exception as error:
                answers += batcher.answerer.refusal(question, error)
                continue
            if asked.explain or len(asked.rows) > QUICK_ROWS:
                batcher.add(question)
            else:
                small.append(question)
        if small:
            answers += batcher.answer(small, started)
        self._marks.slots[0] = 0
        return answers

    def _load(self, version_id: int, order: Order) -> None:
        self._marks.set(-version_id)
        try:
            with self._fetch(order) as folder:
                # Half, so that the next version fits beside this one.
                model = load_verified(folder, self._room.gpu_memory_mb // 2)
            attach_shelf(model, order)
            features = model.manifest.features
            look_up = Completer(model.manifest, features, self._stores(order, features)) if features else None
        # A damaged folder raises whatever the library that reads it likes.
        except Exception as error:
            known = isinstance(error, NoriaError)
            outcome = Outcome(failure=str(error) if known else f"{type(error).__name__}: {error}")
        else:
            manifest = model.manifest
            max_rows = most_rows(order.max_rows, manifest.embeds, manifest.fields, manifest.has_files)
            served = Served(order.name, order.version, model.manifest, max_rows, order.max_bytes)
            self._loaded[version_id] = Batcher(
                version_id,
                Answerer(model, served, look_up),
                self._room.cpus,
                self._threads,
                self._marks,
                self.send,
            )
            outcome = Outcome(
                on_gpu=model.on_gpu,
                fallback=model.fallback,
                has_shelf=bool(model.manifest.shelf),
                form=form_of(model.manifest, order.version).model_dump_json(),
            )
        self._marks.set(0)
        self.send(frames.frame(frames.LOADED, 0, version_id, details=outcome.model_dump_json().encode()))
        return_memory()
