"""Rate limits and quotas. Every call is admitted against one count, so they are exact."""

import asyncio
import logging
import math
import time
from array import array
from collections.abc import Callable, Mapping
from datetime import UTC, date, datetime, timedelta
from functools import partial
from http import HTTPStatus

from noria_core.files import write_atomically
from noria_core.gateway.plans import Limits, Period
from noria_core.home import Home
from noria_core.records import Record
from noria_serving.board import Board
from noria_serving.problems import HttpError

WINDOW_S = 60
_NO_LIMITS = Limits()
# An allowance is one array, so that gateways can pass it whole. It ends with the calls of each recent second.
_KEY, _USED, _DAY, _SECOND, _RECENT = range(5)
_BEFORE = {Period.DAY: 5, Period.MONTH: 6, Period.EVER: 7}
_CALLS, _SECONDS = 8, WINDOW_S + 1
_CELLS = _CALLS + _SECONDS

logger = logging.getLogger(__name__)


class Allowance:
    """One subscription's. A call counts against the quota from its admission, unless it ends unanswered."""

    def __init__(self, subscription: int, used: Mapping[Period, int], day: date) -> None:
        self.subscription, self._cells = subscription, array("q", [0] * _CELLS)
        ever = used.get(Period.EVER, 0)
        self._cells[_KEY], self._cells[_USED], self._cells[_DAY] = subscription, ever, day.toordinal()
        for period, cell in _BEFORE.items():
            self._cells[cell] = ever - used.get(period, 0)
        self.limit(_NO_LIMITS)

    def limit(self, limits: Limits) -> None:
        self._limits, self._per_minute, self._before = limits, limits.per_minute, _BEFORE[limits.period]
        self._quota = math.inf if limits.quota is None else limits.quota

    def turn_to(self, today: date) -> None:
        cells = self._cells
        for period, start in ((Period.DAY, today), (Period.MONTH, today.replace(day=1))):
            if start.toordinal() > cells[_DAY]:
                cells[_BEFORE[period]] = cells[_USED]
        cells[_DAY] = max(cells[_DAY], today.toordinal())

    @property
    def cells(self) -> "array[int]":
        return self._cells

    def take(self) -> None:
        cells = self._cells
        if cells[_USED] - cells[self._before] >= self._quota:
            raise self._spent()
        if self._per_minute:
            self._pace(self._per_minute)
        cells[_USED] += 1

    def give_back(self) -> None:
        self._cells[_USED] -= 1

    def _pace(self, per_minute: int) -> None:
        # This clock is the machine's, so all its gateways read the same.
        second, cells = int(time.monotonic()), self._cells
        if second != cells[_SECOND]:
            for begun in range(max(cells[_SECOND], second - _SECONDS) + 1, second + 1):
                cells[_RECENT] -= cells[_CALLS + begun % _SECONDS]
                cells[_CALLS + begun % _SECONDS] = 0
            cells[_SECOND] = second
        if cells[_RECENT] >= per_minute:
            wait = next(s for s in range(1, _SECONDS + 1) if cells[_CALLS + (second + s) % _SECONDS])
            raise _too_many(
                f"The limit of {per_minute:,} calls a minute is reached. Try again in {wait} s.", wait
            )
        cells[_CALLS + second % _SECONDS] += 1
        cells[_RECENT] += 1

    def _spent(self) -> HttpError:
        quota, period, now = self._limits.quota, self._limits.period, datetime.now(UTC)
        if period is Period.EVER:
            return _too_many(
                f"The quota of {quota:,} calls is spent. Ask the model's owner for more.", 86_400
            )
        midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
        renewal = midnight + timedelta(days=1)
        if period is Period.MONTH:
            renewal = (midnight.replace(day=1) + timedelta(days=31)).replace(day=1)
        return _too_many(
            f"The quota of {quota:,} calls a {period} is spent. It starts again on {renewal:%Y-%m-%d}, UTC.",
            math.ceil((renewal - now).total_seconds()),
        )


class SharedAllowance(Allowance):
    """With several gateways, each change starts from the board and ends on it."""

    def __init__(self, subscription: int, used: Mapping[Period, int], day: date, board: Board) -> None:
        super().__init__(subscription, used, day)
        self._board = board

    def turn_to(self, today: date) -> None:
        self._change(partial(super().turn_to, today))

    def take(self) -> None:
        self._change(super().take)

    def give_back(self) -> None:
        self._change(super().give_back)

    def _change(self, change: Callable[[], None]) -> None:
        try:
            self._board.take(self._cells)
            change()
        finally:
            self._board.put_back(self._cells)


def _use_in(cells: "array[int]") -> dict[Period, int]:
    return {period: max(0, cells[_USED] - cells[cell]) for period, cell in _BEFORE.items()}


def _too_many(detail: str, wait_s: int) -> HttpError:
    return HttpError(HTTPStatus.TOO_MANY_REQUESTS, detail, {"retry-after": str(wait_s)})


class Stored(Record):
    day: date
    used: dict[int, dict[Period, int]]


class Allowances:
    def __init__(self, home: Home, *, shared: bool = False) -> None:
        self.board = Board(home, _CELLS) if shared else None
        self._file = home.service("gateway") / "quotas.json"
        self._stored = Stored(day=datetime.now(UTC).date(), used={})
        try:
            self._stored = Stored.model_validate_json(self._file.read_bytes())
        except FileNotFoundError:
            pass
        except (OSError, ValueError) as error:
            logger.error("%s cannot be read, so every quota starts again: %s", self._file, error)
        self._day = self._stored.day
        self._all = {number: self._new(number, used) for number, used in self._stored.used.items()}
        self.turn_to(datetime.now(UTC).date())

    def of(self, subscription: int) -> Allowance:
        if subscription not in self._all:
            self._all[subscription] = self._new(subscription, {})
        return self._all[subscription]

    def limit(self, limits: Mapping[int, Limits]) -> None:
        for subscription in {*limits, *self._all}:
            self.of(subscription).limit(limits.get(subscription, _NO_LIMITS))

    def turn_to(self, today: date) -> None:
        if today > self._day:
            for record in self._on_the_board():
                self.of(record[_KEY])
            for allowance in self._all.values():
                allowance.turn_to(today)
            self._day = today

    async def write(self) -> None:
        """Each gateway stores the count of all, so an older one that lands last is soon replaced."""
        records = [*(allowance.cells for allowance in self._all.values()), *self._on_the_board()]
        latest = {record[_KEY]: record for record in records}
        used = {number: _use_in(record) for number, record in latest.items() if record[_USED]}
        if used != self._stored.used:
            stored = Stored(day=self._day, used=used)
            await asyncio.to_thread(write_atomically, self._file, stored.model_dump_json())
            self._stored = stored

    def _on_the_board(self) -> list["array[int]"]:
        return self.board.records() if self.board else []

    def _new(self, subscription: int, used: Mapping[Period, int]) -> Allowance:
        if self.board:
            return SharedAllowance(subscription, used, self._day, self.board)
        return Allowance(subscription, used, self._day)
