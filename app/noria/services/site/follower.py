"""Keeps one listing at a site as the centre has it. Whatever goes wrong, what answers goes on answering."""

import logging
import time
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import httpx

from noria.services.site.centre import Centre, Withdrawn
from noria.services.site.state import change_listing, number_of, read_site
from noria.services.site.store import Store
from noria_core.environments.building import ensure_for
from noria_core.errors import NoriaError
from noria_core.gateway.plans import Placement, Traffic
from noria_core.gateway.releases import Release
from noria_core.gateway.snapshot import Route
from noria_core.gateway.status import GatewayStatus
from noria_core.settings import Settings

logger = logging.getLogger(__name__)


class Follower:
    """`name` is what the site's operator typed. Nothing that the centre sends can move or rename a model."""

    def __init__(self, settings: Settings, centre: Centre, gateway: httpx.Client, name: str) -> None:
        self._home, self._centre, self._gateway, self._name = settings.paths, centre, gateway, name
        self._workspace = read_site(self._home).source.workspace
        self._most_gb = settings.max_upload_gb
        self._store = Store(self._home, name)
        self._said: str | None = None

    def run(self, every_s: float) -> None:
        while True:
            try:
                self.check()
            except Exception:
                logger.exception("%s could not be checked.", self._name)
            time.sleep(every_s)

    def check(self) -> None:
        problem = None
        try:
            self._follow()
        except (NoriaError, OSError) as error:
            problem = str(error)
        if problem != self._said:
            logger.warning("%s: %s", self._name, problem or "It follows the centre again.")
        self._said = problem
        change_listing(self._home, self._name, trial=None, problem=problem)

    def _follow(self) -> None:
        try:
            release = self._centre.release(self._workspace, self._name)
        except Withdrawn:
            change_listing(self._home, self._name, route=None, checked_at=datetime.now(UTC))
            self._store.keep_only(())
            raise
        change_listing(self._home, self._name, checked_at=datetime.now(UTC))
        self._adopt(release)

    def _adopt(self, release: Release) -> None:
        size = sum(file.size for files in release.versions.values() for file in files.values())
        if size > self._most_gb * 1e9:
            raise NoriaError(f"Its versions take more than {self._most_gb:g} GB, which is max_upload_gb.")
        held = read_site(self._home).listings[self._name].route
        # What the last swap left behind goes only now, when its calls have long ended.
        serving = [self._home.root / folder for folder in held.versions.values()] if held else []
        self._store.keep_only([*serving, *self._folders(release).values()])
        fetched, failures = self._pull(release)
        wanted = self._route(release.only(release.versions.keys() - failures.keys()))
        if fetched or wanted != held:
            self._swap(held, wanted)
        for number, why in (failures or self._ask("GET", "/status").failed.get(self._name, {})).items():
            raise NoriaError(f"Version {number} is not served here: {why}")

    def _folders(self, release: Release) -> dict[int, Path]:
        return {number: self._store.folder_of(number, files) for number, files in release.versions.items()}

    def _route(self, release: Release) -> Route:
        folders = self._folders(release)
        return Route(
            name=self._name,
            scene_id=number_of(self._name),
            live_version=release.live_version,
            versions={number: str(folder.relative_to(self._home.root)) for number, folder in folders.items()},
            traffic=Traffic.checked({"canary": release.canary, "aliases": release.aliases}),
            # Lanes of its own would need the scheduler.
            placement=Placement(most_lanes=0),
        )

    def _pull(self, release: Release) -> tuple[bool, dict[int, str]]:
        """Whether anything was fetched, and which versions failed. Those never hold up the live one."""
        fetched, failures, folders = False, {}, self._folders(release)
        for number in sorted(folders, key=lambda number: number != release.live_version):
            download = partial(self._download, number)
            try:
                fetched |= self._store.fill(folders[number], release.versions[number], download)
                ensure_for(folders[number])
            except NoriaError as error:
                if number == release.live_version:
                    raise NoriaError(f"Version {number} was not pulled: {error}") from error
                failures[number] = str(error)
        return fetched, failures

    def _download(self, number: int, file: str, part: Path, size: int) -> None:
        self._centre.download(self._workspace, self._name, f"{number}/{file}", part, size)

    def _swap(self, held: Route | None, wanted: Route) -> None:
        """The versions that it held stay in the snapshot until the new live one has answered."""
        live, both = wanted.live_version, (held.versions if held else {}) | wanted.versions
        change_listing(self._home, self._name, trial=wanted.model_copy(update={"versions": both}))
        status = self._ask("POST", "/reload")
        why = status.failed.get(self._name, {}).get(live)
        if why or status.serving.get(self._name) != live:
            raise NoriaError(f"Version {live} does not load here: {why or 'see the log.'}")
        change_listing(self._home, self._name, route=wanted, trial=None)
        logger.info("%s: version %d is live.", self._name, live)

    def _ask(self, method: str, path: str) -> GatewayStatus:
        try:
            answer = self._gateway.request(method, path).raise_for_status()
        except httpx.HTTPError as error:
            raise NoriaError(f"This site's gateway does not answer ({error}).") from error
        return GatewayStatus.model_validate_json(answer.content)
