"""Rate limits and quotas. Every call passes through this one process, so they are exact."""

import asyncio
import logging
import math
import time
from collections import deque
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta
from http import HTTPStatus

from noria_core.files import write_atomically
from noria_core.gateway.plans import Limits, Period
from noria_core.home import Home
from noria_core.records import Record
from noria_serving.problems import HttpError

WINDOW_S = 60
_NO_LIMITS = Limits()

logger = logging.getLogger(__name__)


class Allowance:
    """One subscription's. A call counts against the quota from its admission, unless it ends unanswered."""

    def __init__(self, subscription: int, used: Mapping[Period, int]) -> None:
        self.subscription, self.used = subscription, used.get(Period.EVER, 0)
        self._before = {period: self.used - used.get(period, 0) for period in Period}
        self._seconds: deque[list[int]] = deque()
        self._recent = 0
        self.limit(_NO_LIMITS)

    def limit(self, limits: Limits) -> None:
        self._limits, self._per_minute = limits, limits.per_minute
        self._ceiling = math.inf if limits.quota is None else self._before[limits.period] + limits.quota

    def begin(self, period: Period) -> None:
        self._before[period] = self.used
        self.limit(self._limits)

    def use(self) -> dict[Period, int]:
        return {period: max(0, self.used - before) for period, before in self._before.items()}

    def take(self) -> None:
        if self.used >= self._ceiling:
            raise self._spent()
        if self._per_minute:
            self._pace(self._per_minute)
        self.used += 1

    def _pace(self, per_minute: int) -> None:
        second, seconds = int(time.monotonic()), self._seconds
        while seconds and seconds[0][0] < second - WINDOW_S:
            self._recent -= seconds.popleft()[1]
        if self._recent >= per_minute:
            wait = seconds[0][0] + WINDOW_S + 1 - second
            raise _too_many(
                f"The limit of {per_minute:,} calls a minute is reached. Try again in {wait} s.", wait
            )
        if not seconds or seconds[-1][0] != second:
            seconds.append([second, 0])
        seconds[-1][1] += 1
        self._recent += 1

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


def _too_many(detail: str, wait_s: int) -> HttpError:
    return HttpError(HTTPStatus.TOO_MANY_REQUESTS, detail, {"retry-after": str(wait_s)})


class Stored(Record):
    day: date
    used: dict[int, dict[Period, int]]


class Allowances:
    def __init__(self, home: Home) -> None:
        self._file = home.service("gateway") / "quotas.json"
        self._stored = Stored(day=datetime.now(UTC).date(), used={})
        try:
            self._stored = Stored.model_validate_json(self._file.read_bytes())
        except FileNotFoundError:
            pass
        except (OSError, ValueError) as error:
            logger.error("%s cannot be read, so every quota starts again: %s", self._file, error)
        self._day = self._stored.day
        self._all = {number: Allowance(number, used) for number, used in self._stored.used.items()}
        self.turn_to(datetime.now(UTC).date())

    def of(self, subscription: int) -> Allowance:
        if subscription not in self._all:
            self._all[subscription] = Allowance(subscription, {})
        return self._all[subscription]

    def limit(self, limits: Mapping[int, Limits]) -> None:
        for subscription in {*limits, *self._all}:
            self.of(subscription).limit(limits.get(subscription, _NO_LIMITS))

    def turn_to(self, today: date) -> None:
        if today > self._day:
            for allowance in self._all.values():
                allowance.begin(Period.DAY)
                if today.replace(day=1) > self._day:
                    allowance.begin(Period.MONTH)
            self._day = today

    async def write(self) -> None:
        used = {number: allowance.use() for number, allowance in self._all.items() if allowance.used}
        if used != self._stored.used:
            stored = Stored(day=self._day, used=used)
            await asyncio.to_thread(write_atomically, self._file, stored.model_dump_json())
            self._stored = stored
