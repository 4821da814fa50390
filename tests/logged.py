"""Writes a model's prediction log without a gateway."""

import itertools
import time
from pathlib import Path

import orjson

from noria_core.gateway.log.records import Form, Truth
from noria_core.gateway.log.store import FAULTY, REFUSED, opened
from noria_core.gateway.log.truths import add_truths

_numbers = itertools.count(1)


def log_calls(context, scene_id, rows, answers, truths=(), *, version=1, at=None, subscription=1):
    """A call for each row. Gives their ids.

    An answer is a dict, or just its label or value. A truth may be None. A `Path` is logged as a file.
    Later calls of this must not have an earlier `at`.
    """
    answers = [_answer(answer) for answer in answers]
    files = any(isinstance(cell, Path) for cell in rows[0].values())
    form = Form(
        version=version,
        columns=tuple(rows[0]),
        files=files,
        field=next(field for field in ("label", "value", "text", "boxes") if field in answers[0]),
        classes=tuple(answers[0].get("probabilities", ())),
    )
    call, text, entries = (at.timestamp() if at else time.time(), subscription, 1), form.model_dump_json(), []
    for row, answer in zip(rows, answers, strict=True):
        cells, content, number = [row[name] for name in form.columns], b"", next(_numbers)
        if files:
            content = cells[0].read_bytes()
            cells = [[cells[0].suffix[1:], len(content)]]
        line = orjson.dumps([[cells], [answer]], option=orjson.OPT_SERIALIZE_NUMPY)
        # Without the f, one id and a byte of its time could spell another.
        entries.append((b"%010xf%021x" % (number // 100, number), *call, text, line, content))
    with opened(context.settings.paths, scene_id) as log:
        log.append(entries)
    ids = [entry[0].decode() for entry in entries]
    log_truths(context, scene_id, dict(zip(ids, truths, strict=False)))
    return ids


def log_truths(context, scene_id, by_id):
    """By request id, as the model's owner. Any class is taken."""
    plain = orjson.loads(orjson.dumps(by_id, option=orjson.OPT_SERIALIZE_NUMPY))
    truths = [Truth(request_id=one, truth=truth) for one, truth in plain.items() if truth is not None]
    with opened(context.settings.paths, scene_id) as log:
        return add_truths(log, truths, context.actor, new_classes=True)


def log_refusals(context, scene_id, column, calls, *, at=None):
    seconds = at.timestamp() if at else time.time()
    with opened(context.settings.paths, scene_id) as log:
        log.append([], [(seconds, REFUSED, "", calls), (seconds, FAULTY, column, calls)])


def _answer(answer):
    if isinstance(answer, dict):
        return answer
    return {"label": answer} if isinstance(answer, str) else {"value": float(answer)}
