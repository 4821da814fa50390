"""A published model: its versions, and which of them answers a call."""

import asyncio
import random
from collections import Counter
from datetime import UTC, datetime
from http import HTTPStatus
from pathlib import Path

from noria_core.gateway.plans import LATEST, LIVE, Loading
from noria_core.gateway.snapshot import Route
from noria_serving.pool.demand import Load
from noria_serving.problems import HttpError
from noria_serving.shadows import Shadow
from noria_serving.versions import Version


class ServedModel:
    def __init__(self, route: Route, root: Path) -> None:
        self.name, self.scene_id, self._root = route.name, route.scene_id, root
        self.versions: dict[int, Version] = {}
        self.follow(route)
        self.live = self.versions.get(route.live_version)
        """It stays until the version that should replace it has loaded."""
        self.canaries: list[tuple[float, Version]] = []
        self.shadow: Shadow | None = None
        self.unloaded = self.kept = False
        self.waiting = self.waiting_bytes = self.unlogged = 0
        self.load, self.unseen = Load(), Counter[str]()
        self.settling = asyncio.Lock()
        self.untried: list[Version] = []
        """Versions to load once, so that whoever has just listed or named them learns if they are broken."""
        self.read_clock()

    def follow(self, route: Route) -> None:
        self.route, self.sample, known = route, route.logging.sample, self.versions
        self.versions = {
            number: known[number]
            if number in known and known[number].folder == self._root / folder
            else Version(route.name, route.scene_id, number, self._root / folder)
            for number, folder in route.versions.items()
        }

    def read_clock(self) -> None:
        loading = self.route.placement.loading_at(datetime.now(UTC))
        self.unloaded, self.kept = loading is Loading.UNLOADED, loading is Loading.LOADED

    def active(self) -> list[Version]:
        """Those that get calls which name no version."""
        shadow = self.shadow and self.shadow.version
        versions = (self.live, *(version for _, version in self.canaries), shadow)
        return list(dict.fromkeys(version for version in versions if version))

    def choose(self) -> Version:
        if self.canaries:
            draw = random.random() * 100
            for percentage, version in self.canaries:
                if (draw := draw - percentage) < 0:
                    return version
        return self.live or self.named(LIVE)

    def named(self, name: str) -> Version:
        if name == LIVE:
            if self.live is None:
                raise self.not_loaded(self.route.live_version)
            return self.live
        aliases = {LATEST: max(self.versions, default=0), **self.route.traffic.aliases}
        version = self.versions.get(int(name) if name.isdecimal() else aliases.get(name, 0))
        if version is None:
            listed = ", ".join([*map(str, sorted(self.versions)), LIVE, *aliases])
            raise HttpError(
                HTTPStatus.NOT_FOUND, f'"{self.name}" has no version {name}. Published: {listed}.'
            )
        return version

    def not_loaded(self, number: int) -> HttpError:
        # The cause can name files on this machine, so only the status has it.
        return HttpError.unavailable(
            f'Version {number} of "{self.name}" did not load. The gateway\'s status and log say why.'
        )

    def not_now(self) -> HttpError:
        how = "by its owner" if self.route.placement.loading is Loading.UNLOADED else "outside its timetable"
        return HttpError(
            HTTPStatus.SERVICE_UNAVAILABLE, f'"{self.name}" is unloaded {how}.', {"retry-after": "300"}
        )
