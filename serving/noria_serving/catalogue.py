"""Follows the snapshot: which keys open which models, and which version of each one answers."""

import asyncio
import logging
from http import HTTPStatus

from noria_core.gateway.snapshot import (
    Route,
    Snapshot,
    key_digest,
    read_snapshot,
    snapshot_file,
)
from noria_core.gateway.status import GatewayStatus
from noria_core.home import Home
from noria_serving.cache import VersionCache
from noria_serving.exchange import HttpError
from noria_serving.versions import Address, LoadedVersion

WATCH_INTERVAL_S = 0.5

logger = logging.getLogger(__name__)


class Catalogue:
    """Used from the event loop alone. A request holds its version, so a swap needs no lock and no drain."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._routes: dict[str, Route] = {}
        self._aliases: dict[str, str] = {}
        # Never pruned: a model may be closed or renamed before its last calls are written down.
        self.scene_ids: dict[str, int] = {}
        self._grants: dict[str, set[str]] = {}
        self._live: dict[str, LoadedVersion] = {}
        self._cache = VersionCache()
        self._swapping = asyncio.Lock()
        self._stamp: tuple[int, int] | None = None
        self._unreadable: str | None = None

    def current_name(self, name: str) -> str:
        return self._aliases.get(name, name)

    def models_of(self, key: str) -> set[str]:
        granted = self._grants.get(key_digest(key))
        if granted is None:
            raise HttpError.unauthorised("This key is not known. It may be mistyped or revoked.")
        return granted

    def authorise(self, key: str, name: str) -> None:
        """The answer is the same whether or not the model exists."""
        if name not in self.models_of(key):
            raise HttpError(HTTPStatus.FORBIDDEN, f'This key does not open a model named "{name}".')

    async def find(self, name: str, version: int | None) -> LoadedVersion:
        route, live = self._routes.get(name), self._live.get(name)
        if route is None:
            raise HttpError(HTTPStatus.NOT_FOUND, f'No model named "{name}" is published.')
        if live and version in (None, live.address.version):
            return live
        if version is not None and version not in route.versions:
            listed = ", ".join(map(str, sorted(route.versions)))
            raise HttpError(HTTPStatus.NOT_FOUND, f'"{name}" has no version {version}. Published: {listed}.')
        wanted = route.live_version if version is None else version
        loaded = await self._cache.get(self._address(route, wanted)) if wanted in route.versions else None
        if loaded is None:
            # The cause can name files on this machine, so only the status has it.
            raise HttpError.unavailable(
                f'Version {wanted} of "{name}" did not load. The gateway\'s status and log say why.'
            )
        return loaded

    async def reload(self) -> None:
        """Apply the stored snapshot, and return when each live version has loaded or failed."""
        self._read()
        await self._swap_all()

    async def watch(self) -> None:
        # Swaps run beside this loop, so that a slow load never delays a revoked key.
        async with asyncio.TaskGroup() as swaps:
            while True:
                await asyncio.sleep(WATCH_INTERVAL_S)
                if self._stamp != self._stamp_on_disk():
                    self._read()
                    swaps.create_task(self._swap_all())

    def status(self) -> GatewayStatus:
        serving = {name: live.address.version for name, live in self._live.items()}
        failed: dict[str, dict[int, str]] = {}
        for address, why in self._cache.failures.items():
            failed.setdefault(address.name, {})[address.version] = why
        for route in self._routes.values():
            if route.live_version not in route.versions:
                failed.setdefault(route.name, {})[route.live_version] = "The snapshot has no folder for it."
        problems = [
            _describe_failure(name, version, why, serving.get(name))
            for name, versions in failed.items()
            for version, why in versions.items()
        ]
        if self._unreadable:
            problems.append(self._unreadable)
        return GatewayStatus(serving=serving, failed=failed, problems=problems)

    def _read(self) -> None:
        self._stamp = self._stamp_on_disk()
        try:
            self._adopt(read_snapshot(self._home))
            self._unreadable = None
        except (OSError, ValueError) as error:
            logger.error("The snapshot cannot be read: %s", error)
            self._unreadable = (
                f"{snapshot_file(self._home)} cannot be read, so nothing has changed. "
                "Publish a model to write it again."
            )

    def _adopt(self, snapshot: Snapshot) -> None:
        self._routes = {route.name: route for route in snapshot.routes}
        self._aliases = {alias: route.name for route in snapshot.routes for alias in route.earlier_names}
        self.scene_ids.update((route.name, route.scene_id) for route in snapshot.routes)
        self._live = {name: live for name, live in self._live.items() if name in self._routes}
        self._grants = {}
        for grant in snapshot.keys:
            self._grants.setdefault(grant.digest, set()).add(grant.model)

    async def _swap_all(self) -> None:
        async with self._swapping:
            for route in self._routes.values():
                await self._swap(route)
            self._cache.keep_only(
                {self._address(route, number) for route in self._routes.values() for number in route.versions}
            )
            self._retry_older_failures()

    async def _swap(self, route: Route) -> None:
        """Serve the live version; failing that, what already serves, or the newest earlier one that loads."""
        for version in sorted((n for n in route.versions if n <= route.live_version), reverse=True):
            address, current = self._address(route, version), self._live.get(route.name)
            if current and (current.address == address or version != route.live_version):
                return
            if loaded := await self._cache.get(address, retry=True):
                self._cache.release(address)
                if route.name in self._routes:
                    self._live[route.name] = loaded
                return

    def _retry_older_failures(self) -> None:
        """Let a request try again any version that a swap does not: its folder may have been repaired."""
        for address in list(self._cache.failures):
            live, wanted = self._live.get(address.name), self._routes[address.name].live_version
            if live and live.address.version == wanted != address.version:
                del self._cache.failures[address]

    def _address(self, route: Route, version: int) -> Address:
        return Address(route.name, version, self._home.root / route.versions[version])

    def _stamp_on_disk(self) -> tuple[int, int] | None:
        try:
            stat = snapshot_file(self._home).stat()
        except OSError:
            return None
        return stat.st_ino, stat.st_mtime_ns


def _describe_failure(name: str, version: int, why: str, serving: int | None) -> str:
    instead = "No version is serving." if serving is None else f"Version {serving} is serving."
    return f'Version {version} of "{name}" did not load: {why.strip().rstrip(".")}. {instead}'
