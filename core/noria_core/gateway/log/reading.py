"""Reading a model's log. No query is left open between blocks, so a slow reader holds up nothing."""

import itertools
import math
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import Any, NamedTuple

import orjson

from noria_core.gateway.log.records import Form, Logged
from noria_core.gateway.log.store import HEAD, STAMP, Log, file_name


class Head(NamedTuple):
    request_id: str
    at: float
    subscription: int
    rows: int
    form: Form
    first: int
    """The cursor of its first row."""
    line: int
    block: int


@dataclass(frozen=True)
class Wanted:
    """Both ends of the cursors count."""

    first: int = 1
    last: int = 2**62
    since: float = -math.inf
    version: int | None = None
    truth_since: float | None = None


class Reader:
    def __init__(self, log: Log) -> None:
        self._log, self._db = log, log.db
        self._form = cache(self._read_form)

    def rows(self, wanted: Wanted, *, backwards: bool = False) -> Iterator[Logged]:
        """Up to the last row that was there when it began."""
        # Gateways write by turns, so a block can be a little older than the one before it.
        since = "SELECT min(+last) FROM blocks WHERE at >= ?"
        if not (oldest := self._one(f"SELECT first FROM blocks WHERE last = ({since})", wanted.since)):
            return
        low = max(wanted.first, oldest[0] if wanted.since > 0 else 1)
        high = min(wanted.last, self._one("SELECT rows FROM totals")[0])
        while low <= high and (block := self._next_block(wanted, low, high, backwards)):
            last, first, heads = block
            found = self._rows_in(last, first, heads, wanted, range(max(low, first), min(high, last) + 1))
            yield from reversed(list(found)) if backwards else found
            low, high = (low, first - 1) if backwards else (last + 1, high)

    def head(self, request_id: str) -> Head | None:
        key = request_id.encode(errors="replace")
        blocks = "SELECT last, first, heads FROM stamps JOIN blocks ON last = block WHERE stamp = ?"
        for last, first, heads in self._db.execute(blocks, (key[:STAMP],)).fetchall():
            if len(key) == 32 and (at := heads.find(key)) % HEAD.size == 0:
                before = sum([head[3] for head in HEAD.iter_unpack(heads[:at])])
                _, time, subscription, rows, form = HEAD.unpack_from(heads, at)
                place = first + before, at // HEAD.size, last
                return Head(request_id, time, subscription, rows, self._form(form), *place)
        return None

    def _next_block(self, wanted: Wanted, low: int, high: int, backwards: bool) -> Any:
        cursor = high if backwards else low
        if wanted.truth_since is not None:
            truths = "SELECT cursor FROM truths WHERE cursor BETWEEN ? AND ? AND at >= ? ORDER BY cursor"
            if not (
                found := self._one(f"{truths} {'DESC' * backwards} LIMIT 1", low, high, wanted.truth_since)
            ):
                return None
            (cursor,) = found
        block = self._one(
            "SELECT last, first, heads FROM blocks WHERE last >= ? ORDER BY last LIMIT 1", cursor
        )
        return block if block and block[1] <= high else None

    def _rows_in(
        self, last: int, first: int, heads: bytes, wanted: Wanted, cursors: range
    ) -> Iterator[Logged]:
        truths = "SELECT cursor, truth, at, sender FROM truths WHERE cursor BETWEEN ? AND ? AND at >= ?"
        found = self._db.execute(truths, (first, last, wanted.truth_since or 0))
        known = {cursor: (orjson.loads(truth), _moment(at), sender) for cursor, truth, at, sender in found}
        chosen = cursors if wanted.truth_since is None else {cursor for cursor in known if cursor in cursors}
        lines: list[bytes] = []
        for head in self._heads(last, first, heads):
            if head.at < wanted.since or wanted.version not in (None, head.form.version):
                continue
            if rows := [row for row in range(head.rows) if head.first + row in chosen]:
                # The block may have been pruned a moment ago.
                if not (lines := lines or self._lines(last)):
                    return
                yield from self._rows_of(head, lines[head.line], rows, known)

    def _rows_of(self, head: Head, line: bytes, rows: list[int], known: dict[int, Any]) -> Iterator[Logged]:
        (cells, answers), form = orjson.loads(line), head.form
        call = _moment(head.at), form.version, head.subscription
        for row in rows:
            own, cursor = cells[row], head.first + row
            if form.files:
                own = [self._log.files_of(head.block) / file_name(head.request_id, row, own[0][0])]
            inputs = dict(zip(form.columns, own, strict=True))
            yield Logged(head.request_id, row, cursor, *call, inputs, answers[row], *known.get(cursor, ()))

    def _heads(self, last: int, first: int, heads: bytes) -> Iterator[Head]:
        for line, (key, at, subscription, rows, form) in zip(itertools.count(), HEAD.iter_unpack(heads)):
            yield Head(key.decode(), at, subscription, rows, self._form(form), first, line, last)
            first += rows

    def _lines(self, block: int) -> list[bytes]:
        found = self._one("SELECT lines FROM blocks WHERE last = ?", block)
        return zlib.decompress(found[0]).split(b"\n") if found else []

    def _read_form(self, number: int) -> Form:
        return Form.model_validate_json(self._one("SELECT form FROM forms WHERE id = ?", number)[0])

    def _one(self, query: str, *values: object) -> Any:
        return next(iter(self._db.execute(query, values).fetchall()), None)


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
