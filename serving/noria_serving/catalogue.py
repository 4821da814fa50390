"""Follows the snapshot: which models are published, and how each is to be served."""

import asyncio
import contextlib
import logging

from pydantic import TypeAdapter

from noria_core.files import write_atomically
from noria_core.gateway.snapshot import Route, Snapshot, read_snapshot, snapshot_file
from noria_core.home import Home
from noria_core.records import Record
from noria_serving.access import Access
from noria_serving.dispatch import Dispatcher
from noria_serving.models import ServedModel
from noria_serving.rollout import is_settled, settle

logger = logging.getLogger(__name__)


class Remembered(Record):
    version: int
    warm: bool


_MEMORY = TypeAdapter(dict[str, Remembered])


class Catalogue:
    """Used from the event loop alone, so nothing here needs a lock."""

    def __init__(self, home: Home, access: Access, dispatcher: Dispatcher) -> None:
        self.models: dict[str, ServedModel] = {}
        self.by_any_name: dict[str, ServedModel] = {}
        self.unreadable: str | None = None
        self._home, self._access, self._dispatcher, self._lanes = home, access, dispatcher, dispatcher.lanes
        self._memory_file = home.service("gateway") / "serving.json"
        self._remembered: dict[str, Remembered] = {}
        self._settling: set[asyncio.Task[None]] = set()
        self._stamp: tuple[int, int] | None = None

    def restore(self) -> None:
        """Serve what was served before. Nothing waits for a load but the calls that need it."""
        with contextlib.suppress(OSError, ValueError):
            self._remembered = _MEMORY.validate_json(self._memory_file.read_bytes())
        self._read()
        for name, before in self._remembered.items():
            if (model := self.models.get(name)) and (version := model.versions.get(before.version)):
                model.live, version.verified = version, True
        self._dispatcher.begin(self._warm_up([name for name, it in self._remembered.items() if it.warm]))

    async def reload(self) -> None:
        """Apply the stored snapshot, and return when each version that it asks for has loaded or failed."""
        self._read()
        if self._settling:
            await asyncio.wait(self._settling)

    def watch(self) -> None:
        if self._stamp != self._stamp_on_disk():
            self._read()

    def keep_up(self) -> None:
        """With timetables, lanes that have ended, and versions that may have been repaired."""
        for model in self.models.values():
            model.read_clock()
            if not (model.settling.locked() or is_settled(model)):
                self.settle(model)
        self._sweep()

    def settle(self, model: ServedModel) -> None:
        task = self._dispatcher.begin(self._settle(model))
        self._settling.add(task)
        task.add_done_callback(self._settling.discard)

    async def remember(self) -> None:
        serving = {
            name: Remembered(version=model.live.number, warm=bool(model.live.copies))
            for name, model in self.models.items()
            if model.live and model.live.verified
        }
        if serving != self._remembered:
            await asyncio.to_thread(write_atomically, self._memory_file, _MEMORY.dump_json(serving).decode())
            self._remembered = serving

    async def _settle(self, model: ServedModel) -> None:
        await settle(model, self._lanes)
        if self.models.get(model.name) is not model:
            self._sweep()

    async def _warm_up(self, names: list[str]) -> None:
        for name in names:
            if (model := self.models.get(name)) and model.live and not model.unloaded:
                await self._lanes.load(model.live)

    def _read(self) -> None:
        self._stamp = self._stamp_on_disk()
        try:
            snapshot = read_snapshot(self._home)
        except (OSError, ValueError) as error:
            logger.error("The snapshot cannot be read: %s", error)
            self.unreadable = (
                f"{snapshot_file(self._home)} cannot be read, so nothing has changed. "
                "Publish a model to write it again."
            )
        else:
            self.unreadable = None
            self._adopt(snapshot)

    def _adopt(self, snapshot: Snapshot) -> None:
        self._access.adopt(snapshot)
        self.models = {route.name: self._follow(route) for route in snapshot.routes}
        earlier = {name: model for model in self.models.values() for name in model.route.earlier_names}
        self.by_any_name = earlier | self.models
        self._sweep()

    def _follow(self, route: Route) -> ServedModel:
        model = self.models.get(route.name)
        if model is None or model.scene_id != route.scene_id:
            self.settle(model := ServedModel(route, self._home.root))
            return model
        failed = [version for version in model.versions.values() if version.failure]
        for version in failed:
            version.retry_at = 0
        if route != model.route or failed:
            self._change(model, route)
            self.settle(model)
        return model

    def _change(self, model: ServedModel, route: Route) -> None:
        known, named = set(model.versions.values()), set(model.route.traffic.aliases.items())
        model.follow(route)
        model.read_clock()
        newly_named = {number for _, number in route.traffic.aliases.items() - named}
        model.untried += [
            version
            for number, version in model.versions.items()
            if version not in known or number in newly_named
        ]

    def _sweep(self) -> None:
        """Unload what is no longer published. A load or a call that was under way can bring it back."""
        loaded = {copy.version for link in self._lanes.links for copy in link.copies.values()}
        for model in self.models.values():
            loaded.difference_update(model.versions.values(), model.active())
        for version in loaded:
            self._lanes.unload(version)

    def _stamp_on_disk(self) -> tuple[int, int] | None:
        try:
            stat = snapshot_file(self._home).stat()
        except OSError:
            return None
        return stat.st_ino, stat.st_mtime_ns
