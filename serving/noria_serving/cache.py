"""The versions in memory: each loaded once, off the event loop, and the spare ones bounded."""

import asyncio
import logging
from collections import OrderedDict
from collections.abc import Set
from concurrent.futures import ThreadPoolExecutor

from noria_core.errors import NoriaError
from noria_serving.versions import Address, LoadedVersion, load_version

MAX_SPARE_VERSIONS = 4

logger = logging.getLogger(__name__)


class VersionCache:
    """Holds the versions that were used last. A live version is also held by the catalogue, so it stays."""

    def __init__(self) -> None:
        self.failures: dict[Address, str] = {}
        self._recent: OrderedDict[Address, LoadedVersion] = OrderedDict()
        self._loading: dict[Address, asyncio.Task[LoadedVersion | None]] = {}
        self._threads = ThreadPoolExecutor(2, thread_name_prefix="load")

    async def get(self, address: Address, *, retry: bool = False) -> LoadedVersion | None:
        """The version, or None if it cannot load. Only `retry` tries a failed one again."""
        if address in self._recent:
            self._recent.move_to_end(address)
            return self._recent[address]
        if address in self.failures and not retry:
            return None
        if address not in self._loading:
            self._loading[address] = asyncio.create_task(self._load(address))
        # Others may be waiting for the same load when this caller is cancelled.
        return await asyncio.shield(self._loading[address])

    def release(self, address: Address) -> None:
        self._recent.pop(address, None)

    def keep_only(self, listed: Set[Address]) -> None:
        self._recent = OrderedDict(item for item in self._recent.items() if item[0] in listed)
        self.failures = {address: why for address, why in self.failures.items() if address in listed}

    async def _load(self, address: Address) -> LoadedVersion | None:
        try:
            loaded = await asyncio.wrap_future(self._threads.submit(load_version, address))
        # A damaged folder raises whatever the library that reads it likes.
        except Exception as error:
            known = isinstance(error, NoriaError)
            self.failures[address] = str(error) if known else f"{type(error).__name__}: {error}"
            logger.error("%s version %d did not load: %s", address.name, address.version, error)
            return None
        finally:
            del self._loading[address]
        logger.info("Loaded %s version %d", address.name, address.version)
        self.failures.pop(address, None)
        self._recent[address] = loaded
        if len(self._recent) > MAX_SPARE_VERSIONS:
            self._recent.popitem(last=False)
        return loaded
