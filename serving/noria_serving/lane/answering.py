"""From the bodies of calls to the frames that answer them."""

import logging
import zlib
from collections import Counter
from dataclasses import dataclass
from http import HTTPStatus
from time import perf_counter
from typing import Any

import orjson

from noria_components.agreement import sure_boxes
from noria_components.answer_fields import OUTPUTS, WHOLE
from noria_components.features.lookup import LookUp
from noria_components.runtime import InputError, Model, TooManyPixels
from noria_components.shelving.stocked import NotReady
from noria_core.gateway.log.records import REQUEST_HEADER
from noria_serving import frames
from noria_serving.dialects import mlflow, native, oip
from noria_serving.dialects.protocol import Answers, Asked, Dialect, Headers, Served
from noria_serving.dialects.tensors import flattened
from noria_serving.lane.entries import Entries, logged_id
from noria_serving.lane.shelving import add_entries
from noria_serving.problems import HttpError

_DIALECTS: dict[int, Dialect] = {frames.NATIVE: native, frames.OIP: oip, frames.MLFLOW: mlflow}
_PLAIN: Headers = {"content-type": "application/json"}
# Of each raw output. The gateway's loop waits while they are compared.
_GIST_VALUES = 16

logger = logging.getLogger(__name__)


@dataclass(slots=True)
class Question:
    number: int
    code: int
    headers: bytes
    body: bytes
    asked: Asked | None = None
    since: float = 0


class Answerer:
    """One loaded version. It is safe to share between threads."""

    def __init__(self, model: Model, served: Served, look_up: LookUp | None = None) -> None:
        self.model, self._served, self._look_up = model, served, look_up
        self._joins_calls, self._entries = not model.manifest.together, Entries(model.manifest)
        # A forecaster's target is among its inputs.
        self._echoed = model.manifest.target if model.manifest.target in model.manifest.optional else None

    def read(self, question: Question) -> Asked:
        if question.asked is None:
            headers = orjson.loads(question.headers) if question.headers else _PLAIN
            asked = _DIALECTS[question.code & 0xFF].read(question.body, headers, self._served)
            if self._look_up:
                asked.rows = self._look_up(asked.rows)
            question.asked, question.body = asked, b""
        return question.asked

    def answer(self, questions: list[Question], started: float) -> bytes:
        """Their rows go through the model as one list. If that fails, each call learns its own fate.

        Where an answer depends on the other rows, each call goes alone: none may see another's.
        """
        try:
            if any(question.code & 0xFF == frames.SHELF for question in questions):
                if len(questions) == 1:
                    return self._shelved(questions[0])
            elif self._joins_calls or len(questions) == 1:
                return self._joined(questions, started)
        except Exception as error:
            if len(questions) == 1:
                return self.refusal(questions[0], error)
        return b"".join([self.answer([question], perf_counter()) for question in questions])

    def refusal(self, question: Question, error: Exception) -> bytes:
        problem, entry = _problem(error), b""
        if question.code & frames.LOGGED and problem.status == HTTPStatus.UNPROCESSABLE_ENTITY:
            entry = self._entries.refused(question.number, str(problem))
        body, headers = problem.written()
        return entry + frames.frame(
            frames.ANSWER, problem.status, 0, question.number, _details(headers), body
        )

    def _shelved(self, question: Question) -> bytes:
        """It is no prediction, so the log is not told."""
        question.code = frames.SHELF
        body = add_entries(self.model, orjson.loads(question.headers), question.body, self._served)
        return frames.frame(frames.ANSWER, 200, 0, question.number, b"", body)

    def _joined(self, questions: list[Question], started: float) -> bytes:
        asks = [question.asked or self.read(question) for question in questions]
        rows = [row for asked in asks if not asked.explain for row in asked.rows]
        unseen: Counter[str] = Counter()
        answers = self.model.predict(rows, unseen)
        written, entries, at = [], [], 0
        for question, asked in zip(questions, asks, strict=True):
            if asked.explain:
                own = self.model.explain(asked.rows, unseen)
            else:
                own = answers[at : (at := at + len(asked.rows))]
            if logged := question.code & frames.LOGGED:
                asked.request_id = logged_id()
                entries.append(self._entries.answered(question.number, asked.request_id, asked.rows, own))
            body, headers = _DIALECTS[question.code & 0xFF].write(asked, own, self._served)
            if logged and question.code & 0xFF != frames.NATIVE:
                headers = {**(headers or {}), REQUEST_HEADER: asked.request_id}
            details = b""
            if headers or unseen or question.code & frames.WITH_GIST:
                gist = self._gist(asked, own) if question.code & frames.WITH_GIST else None
                details = _details(headers, unseen, gist)
                unseen.clear()
            written.append((question.number, details, body))
        micros = int((perf_counter() - started) * 1e6 / len(questions))
        return b"".join(entries + [frames.frame(frames.ANSWER, 200, micros, *each) for each in written])

    def _gist(self, asked: Asked, answers: Answers) -> list[Any]:
        """What a shadow is compared on. Rows of history are only echoed, so they would always agree."""
        field, head = self.model.manifest.fields[0], self.model.manifest.head
        if head and field == "boxes":
            return [sure_boxes(one[field], head.threshold) for one in answers]
        if field == WHOLE:
            return [f"{zlib.crc32(orjson.dumps(one)):08x}" for one in answers]
        if field == OUTPUTS:
            return [
                {name: flattened(one)[1][:_GIST_VALUES] for name, one in each[field].items()}
                for each in answers
            ]
        return [
            answer[field]
            for row, answer in zip(asked.rows, answers, strict=True)
            if self._echoed is None or row.get(self._echoed) in (None, "")
        ]


def _problem(error: Exception) -> HttpError:
    if isinstance(error, TooManyPixels):
        return HttpError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, str(error))
    if isinstance(error, InputError):
        return HttpError(HTTPStatus.UNPROCESSABLE_ENTITY, str(error))
    if isinstance(error, NotReady):
        return HttpError.unavailable(str(error))
    if isinstance(error, HttpError):
        return error
    logger.error("A model failed", exc_info=error)
    return HttpError(HTTPStatus.INTERNAL_SERVER_ERROR, "The model failed. Its lane's log says why.")


def _details(
    headers: Headers | None, unseen: Counter[str] | None = None, gist: list[Any] | None = None
) -> bytes:
    return orjson.dumps({"headers": headers, "unseen": unseen, "gist": gist})
