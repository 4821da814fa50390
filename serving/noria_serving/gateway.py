"""The gateway's parts, put together, and the chores that it does between calls."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime

from noria_core.gateway.tallies import INTERVAL_S
from noria_core.secrets import load_secrets
from noria_core.settings import Settings
from noria_serving import recorder
from noria_serving.access import Access
from noria_serving.allowances import Allowances
from noria_serving.catalogue import Catalogue
from noria_serving.desk import Desk
from noria_serving.dispatch import Dispatcher
from noria_serving.joining import Door
from noria_serving.lane.loading import return_memory
from noria_serving.meter import Meter
from noria_serving.pool import watchdog
from noria_serving.reporting import Reporter
from noria_serving.siblings import Siblings
from noria_serving.truths import TruthDesk

logger = logging.getLogger(__name__)


class Gateway:
    def __init__(self, settings: Settings) -> None:
        home, dispatcher = settings.paths, Dispatcher(settings)
        self.settings, self.meter, self._allowances = (
            settings,
            Meter(home),
            Allowances(home, shared=settings.gateways > 1),
        )
        self._dispatcher, self._lanes = dispatcher, dispatcher.lanes
        token = load_secrets(home).gateway_token
        self.access = Access(token, self._allowances)
        self.catalogue = Catalogue(home, self.access, dispatcher)
        self.recorder = recorder.Recorder(home)
        self.desk = Desk(settings, self.access, self.catalogue, dispatcher, self.meter, self.recorder)
        self.truths = TruthDesk(home, self.recorder, Siblings(settings, token))
        self.door = Door(self.access, self.catalogue, self._lanes)
        self.reporter = Reporter(settings, self.catalogue, self._lanes, self.meter)
        self._stopping = asyncio.Event()
        self._measured_at = time.monotonic()

    def start(self) -> None:
        self.catalogue.restore()
        chores = (
            (watchdog.ROUND_S, self._watch),
            (1, self._keep_up),
            (INTERVAL_S, self._write),
            (recorder.INTERVAL_S, self.recorder.write),
        )
        self._chores = [asyncio.create_task(self._repeat(*chore)) for chore in chores]

    async def stop(self) -> None:
        # A write that is under way ends first, or it could replace the last one.
        self._stopping.set()
        await asyncio.gather(*self._chores)
        await _carefully(self.catalogue.remember)
        await self._dispatcher.close()
        await self._write_counts()
        await _carefully(self.recorder.close)

    async def _repeat(self, seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
        while not self._stopping.is_set():
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self._stopping.wait()
            await _carefully(chore)

    async def _watch(self) -> None:
        self.catalogue.watch()
        watchdog.inspect(self._lanes)

    async def _keep_up(self) -> None:
        self._allowances.turn_to(datetime.now(UTC).date())
        before, self._measured_at = self._measured_at, time.monotonic()
        for model in self.catalogue.models.values():
            model.load.measure(self._measured_at - before, model.route.placement.cpus)
        self.catalogue.keep_up()

    async def _write(self) -> None:
        await self._write_counts()
        return_memory()
        await self.catalogue.remember()

    async def _write_counts(self) -> None:
        await _carefully(self.meter.write)
        await _carefully(self._allowances.write)


async def _carefully(chore: Callable[[], Awaitable[None]]) -> None:
    try:
        await chore()
    except OSError as error:
        logger.error("The gateway's folder cannot be written. What is due is kept for later: %s", error)
    except Exception:
        logger.exception("A chore failed, and will be tried again.")
