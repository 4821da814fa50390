"""Writes the day's calls to disk, off the request path, for the portal to collect when it runs."""

import asyncio
import json
import logging
import secrets
from collections import Counter
from collections.abc import Mapping
from datetime import UTC, date, datetime

from noria_core.files import write_atomically
from noria_core.gateway.tallies import usage_folder
from noria_core.home import Home

# A gateway that is killed loses the count of this many seconds.
INTERVAL_S = 2

logger = logging.getLogger(__name__)


class Meter:
    def __init__(self, home: Home, requests: Counter[str], scene_ids: Mapping[str, int]) -> None:
        self._folder, self._requests, self._scene_ids = usage_folder(home), requests, scene_ids
        self._start = secrets.token_hex(4)
        self._written: Counter[str] = Counter()
        self._days: dict[date, Counter[int]] = {}

    async def run(self) -> None:
        while True:
            await asyncio.sleep(INTERVAL_S)
            try:
                await self.write()
            except OSError as error:
                logger.error("The count of calls cannot be written, and is kept for later: %s", error)

    async def write(self) -> None:
        counted, today = self._requests.copy(), datetime.now(UTC).date()
        if counted == self._written:
            return
        totals = Counter(self._days.get(today))
        for name, calls in (counted - self._written).items():
            totals[self._scene_ids[name]] += calls
        await asyncio.to_thread(
            write_atomically, self._folder / f"{today}_{self._start}.json", json.dumps(totals)
        )
        self._written, self._days = counted, {today: totals}
