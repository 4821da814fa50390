"""The calls of one version that are too slow for a lane's main thread, gathered into batches."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor
from time import perf_counter

from noria_serving.lane.answering import Answerer, Question
from noria_serving.lane.marks import Marks
from noria_serving.problems import HttpError

BATCH_S = 0.05
"""A batch holds as many calls as have lately been answered in this time."""
MOST_CALLS = 64
MOST_BYTES = 4 << 20
LONGEST_WAIT_S = 30
SLOW_ROW_S = 0.005
"""A version that has lately taken longer for a row is kept off the main thread."""


class Batcher:
    """No call waits for company: a batch is whatever has gathered while the last one ran."""

    def __init__(
        self,
        version_id: int,
        answerer: Answerer,
        cpus: int,
        threads: Executor,
        marks: Marks,
        send: Callable[[bytes], None],
    ) -> None:
        self.version_id, self.answerer = version_id, answerer
        manifest = answerer.model.manifest
        # A guest can keep its caller waiting, and answers one call at a time.
        # A shelf may have much to read before the next answer.
        self.is_slow = self._is_always_slow = bool(manifest.embeds or manifest.environment or manifest.shelf)
        self._seconds_a_call = self._seconds_a_row = 0.0
        # Other models hold the interpreter as they run, so more threads would gain them nothing.
        self._width = cpus if manifest.embeds and not manifest.environment else 1
        self._threads, self._marks, self._send = threads, marks, send
        self._waiting: deque[Question] = deque()
        self._running = 0
        self._lock = threading.Lock()

    def add(self, question: Question) -> None:
        question.since = perf_counter()
        with self._lock:
            self._waiting.append(question)
            if self._running < self._width:
                self._running += 1
                self._threads.submit(self._turn)

    def answer(self, batch: list[Question], started: float) -> bytes:
        answers = self.answerer.answer(batch, started)
        seconds = perf_counter() - started
        rows = sum([len(each.asked.rows) for each in batch if each.asked and not each.asked.explain])
        self._seconds_a_call += 0.2 * (seconds / len(batch) - self._seconds_a_call)
        if rows:
            self._seconds_a_row += 0.2 * (seconds / rows - self._seconds_a_row)
        self.is_slow = self._is_always_slow or self._seconds_a_row > SLOW_ROW_S
        return answers

    def _turn(self) -> None:
        """One batch. Then it goes to the back of the line, so that every version gets a thread."""
        try:
            if batch := self._take():
                self._marks.set(self.version_id)
                answers = self.answer(batch, perf_counter())
                self._marks.set(0)
                self._send(answers)
        finally:
            with self._lock:
                if self._waiting:
                    self._threads.submit(self._turn)
                else:
                    self._running -= 1

    def _take(self) -> list[Question]:
        batch: list[Question] = []
        stale: list[Question] = []
        size, oldest = 0, perf_counter() - LONGEST_WAIT_S
        most = min(MOST_CALLS, int(BATCH_S / self._seconds_a_call)) if self._seconds_a_call else 1
        with self._lock:
            while self._waiting and (not batch or (len(batch) < most and size < MOST_BYTES)):
                question = self._waiting.popleft()
                (stale if question.since < oldest else batch).append(question)
                # What a compressed body will take is not known.
                size += MOST_BYTES if b"content-encoding" in question.headers else len(question.body)
        for question in stale:
            late = HttpError.unavailable(
                f"The call waited {LONGEST_WAIT_S} s for the model. Try again later."
            )
            self._send(self.answerer.refusal(question, late))
        return batch
