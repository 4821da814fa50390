"""All the lanes: versions are loaded into them, and their work is handed on when they fail."""

import asyncio
import logging
from collections.abc import Callable, Collection
from pathlib import Path

from noria_core.names import unqualified
from noria_core.settings import Settings
from noria_serving.calls import Call
from noria_serving.lane.orders import RESERVE_MB, Order, Outcome, Room
from noria_serving.pool import budget
from noria_serving.pool.link import Copy, Link
from noria_serving.pool.local import start_lane
from noria_serving.problems import HttpError
from noria_serving.versions import Version

MOST_SENDS = 4
MOST_LOADS = 3

logger = logging.getLogger(__name__)


class Lanes:
    def __init__(self, settings: Settings, resend: Callable[[Call], None]) -> None:
        self.links: list[Link] = []
        self._settings, self._resend = settings, resend
        self._loads: dict[Version, asyncio.Task[bool]] = {}
        self._closed = False

    def own(self, scene_id: int) -> list[Link]:
        return [link for link in self.links if link.scene_id == scene_id and not link.leaving]

    def join(self, scene_id: int, room: Room) -> Link:
        link = Link(f"{room.node}-{room.pid}", room, self._lost, scene_id=scene_id)
        self.links.append(link)
        return link

    async def load(self, version: Version) -> bool:
        """Into the model's own lanes, or failing that a shared one. If not, `version.failure` says why."""
        if version.is_resting or self._closed:
            return False
        if version not in self._loads:
            self._loads[version] = asyncio.create_task(self._load(version))
        return await asyncio.shield(self._loads[version])

    async def load_into(self, link: Link, version: Version) -> bool:
        """For a model's own lane."""
        if link.leaving:
            return False
        if not (copy := link.copies.get(version.id)):
            room_mb = link.room.memory_mb - RESERVE_MB
            if not self._make_room(list(link.copies.values()), version.memory_mb, room_mb):
                return False
            copy = link.load(version, self._order(version, is_here=False), version.memory_mb)
        outcome = await asyncio.shield(copy.outcome)
        if outcome and outcome.failure:
            logger.error("Lane %s did not load %s: %s", link.name, version.name, outcome.failure)
        return copy.loaded

    def unload(self, version: Version) -> None:
        for copy in list(version.copies):
            if copy.loaded:
                copy.link.unload(copy)

    def leave_to(self, link: Link, suspect: Version) -> None:
        """A shared lane is given up to the version that holds it up. The others move, with their calls."""
        logger.warning(
            "%s version %d held up lane %s, and is kept apart.", suspect.name, suspect.number, link.name
        )
        suspect.isolate()
        link.name = budget.group_of(suspect)
        for copy in list(link.copies.values()):
            if copy.version is not suspect:
                link.unload(copy)
        for number, call in list(link.pending.items()):
            if call.version is not suspect:
                self._again(link.pending.pop(number))

    def close(self) -> None:
        self._closed = True
        for link in list(self.links):
            link.close()

    async def _load(self, version: Version) -> bool:
        try:
            own = await asyncio.gather(
                *(self.load_into(link, version) for link in self.own(version.scene_id))
            )
            failure = None if any(own) or version.answering else await self._load_shared(version)
        except OSError as error:
            failure = f"No lane could be started: {error}"
        finally:
            del self._loads[version]
        if failure:
            logger.error("%s version %d did not load: %s", version.name, version.number, failure)
            version.fail(failure)
        else:
            version.failure, version.verified = None, True
        return not failure

    async def _load_shared(self, version: Version) -> str | None:
        budget_mb = self._settings.gateway_memory_mb
        for _ in range(MOST_LOADS):
            while not self._make_room(copies := self._shared_copies(), budget.cost_of(version), budget_mb):
                loading = [copy.outcome for copy in copies if not copy.loaded]
                if not loading or budget.cost_of(version) > budget_mb:
                    return (
                        f"It needs {budget.cost_of(version):.0f} MB, and no room can be made within "
                        f"gateway_memory_mb ({budget_mb}). Raise that, or keep fewer models loaded."
                    )
                await asyncio.wait(loading, return_when=asyncio.FIRST_COMPLETED)
                # The calls that waited for that load go out before it can be evicted.
                await asyncio.sleep(0.01)
            if self._closed:
                break
            link = self._shared(budget.group_of(version))
            outcome: Outcome | None = await link.load(
                version, self._order(version), budget.cost_of(version)
            ).outcome
            if outcome:
                return outcome.failure
            if link.name == budget.group_of(version) and link.name.startswith(budget.ALONE):
                break
        return "Its process crashed or hung while it loaded."

    def _shared(self, name: str) -> Link:
        link = next(
            (link for link in self.links if link.name == name and link.marks and not link.leaving), None
        )
        if link is None:
            self.links.append(link := start_lane(name, self._lost))
        return link

    def features_of(self, model: str) -> Path:
        """It follows from the route and never from a manifest, so no model reads another workspace's."""
        return self._settings.paths.features(unqualified(model)[0])

    def _shared_copies(self) -> list[Copy]:
        return [copy for link in self.links if link.scene_id is None for copy in link.copies.values()]

    def _make_room(self, copies: list[Copy], needed_mb: float, budget_mb: float) -> bool:
        leaving = budget.to_evict(copies, needed_mb, budget_mb)
        for copy in leaving or ():
            copy.link.unload(copy)
        return leaving is not None

    def _order(self, version: Version, is_here: bool = True) -> Order:
        shelves = self._settings.paths.shelves(unqualified(version.name)[0])
        return Order(
            name=version.name,
            version=version.number,
            folder=str(version.folder),
            features=str(self.features_of(version.name)),
            shelves=str(shelves) if is_here else "",
            scene_id=version.scene_id,
            max_rows=self._settings.gateway_max_rows,
            max_bytes=self._settings.gateway_max_body_mb << 20,
        )

    def _lost(self, link: Link) -> None:
        self.links.remove(link)
        alone = link.scene_id is None and link.name.startswith(budget.ALONE)
        if not (link.leaving or self._closed):
            logger.warning("Lane %s has ended with %d calls in hand.", link.name, len(link.pending))
            for version in suspects_in(link, link.marks.busy() if link.marks else ()):
                version.isolate()
        link.retire()
        calls, link.pending = link.pending, {}
        for call in calls.values():
            self._again(call, hopeless=alone)

    def _again(self, call: Call, *, hopeless: bool = False) -> None:
        call.sends += 1
        if hopeless or self._closed or call.sends >= MOST_SENDS:
            call.refuse(HttpError.unavailable("The model's process ended before it answered. Try again."))
        else:
            self._resend(call)


def suspects_in(link: Link, marks: Collection[int]) -> list[Version]:
    known = {call.version.id: call.version for call in link.pending.values()}
    known.update((number, copy.version) for number, copy in link.copies.items())
    return [known[abs(mark)] for mark in marks if abs(mark) in known]
