"""This machine as a node: it starts a keeper for each grant, and gathers what they report."""

import logging
import operator
import os
import signal
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Collection
from functools import reduce
from importlib.metadata import EntryPoint, entry_points, version
from threading import RLock
from typing import IO

from noria_core.errors import NoriaError
from noria_core.jobs.folders import job_folder
from noria_core.jobs.protocol import SHARD_VARIABLE
from noria_core.nodes.discovery import discover
from noria_core.nodes.records import Launch, NodeReport, Offer, Outcome, ShardReport
from noria_core.nodes.vendors import Exposure, Vendor
from noria_core.removal import remove
from noria_core.sandbox import inherited
from noria_core.settings import Settings
from noria_plugins.nodes import cgroups, family
from noria_plugins.nodes.cards import with_foreign_memory
from noria_plugins.nodes.state import KEEPER_VARIABLE, GrantFolder, Order, boot_id, grants_folder, grants_in

_CARDS_EVERY_S = 1.0
_MOST_KEEPERS = 4

_log = logging.getLogger(__name__)


class Node:
    def __init__(self, settings: Settings, store: str | None = None) -> None:
        self._home, self._store = settings.paths, store
        self._root = grants_folder(self._home, remote=store is not None)
        self._engines = entry_points(group="noria.engines")
        self._problems = {point.name: _problem(point) for point in self._engines}
        self._makers = entry_points(group="noria.vendors")
        self._vendors: dict[str, Vendor] = {point.name: point.load()() for point in self._makers}
        self._cgroups = settings.cgroups and cgroups.allowed()
        self._offer = discover(settings).model_copy(
            update={
                "engines": tuple(sorted(name for name, problem in self._problems.items() if not problem)),
                "limits": "cgroups" if self._cgroups else "watching",
            }
        )
        self._version, self._cards_at = version("noria"), 0.0
        self._keepers: list[subprocess.Popen[bytes]] = []
        self._spawned: Counter[int] = Counter()
        self.lock = RLock()

    def start(self, launch: Launch) -> None:
        with self.lock:
            folder = self._folder(launch.grant)
            if folder.order() or folder.report().outcome:
                return
            folder.root.mkdir(parents=True, exist_ok=True)
            try:
                folder.set_order(self._order(launch))
            except Exception as error:
                folder.set_report(ShardReport(outcome=Outcome.BROKEN, reason=str(error)))
            self._look_after(launch.grant, folder)

    def stop(self, grant: int, reason: str, grace_s: float) -> None:
        with self.lock:
            folder = self._folder(grant)
            folder.set_stop(reason, grace_s)
            if not folder.order() and not folder.report().outcome:
                folder.set_report(ShardReport(outcome=Outcome.YIELDED, reason=reason))

    def keep_only(self, wanted: Collection[int], newest: int) -> None:
        with self.lock:
            for grant, folder in grants_in(self._root).items():
                if grant <= newest and grant not in wanted:
                    folder.unwanted.touch()
                    if not folder.report().outcome:
                        self.stop(grant, "the scheduler no longer wants it", 0)

    def shards(self) -> dict[int, ShardReport]:
        with self.lock:
            self._keepers = [keeper for keeper in self._keepers if keeper.poll() is None]
            found = {}
            for grant, folder in grants_in(self._root).items():
                report = self._look_after(grant, folder)
                if report.outcome and folder.unwanted.exists():
                    remove(folder.root)
                    del self._spawned[grant]
                elif report.outcome or folder.has_order():
                    found[grant] = report
            return found

    def report(self) -> NodeReport:
        with self.lock:
            shards = self.shards()
            return NodeReport(
                beat=os.urandom(8).hex(), version=self._version, offer=self._now(), shards=shards
            )

    def _orders(self) -> list[Order]:
        """Of the shards that have not ended."""
        folders = grants_in(self._root).values()
        return [order for folder in folders if not folder.report().outcome and (order := folder.order())]

    def _folder(self, grant: int) -> GrantFolder:
        return GrantFolder(self._root / str(grant))

    def _now(self) -> Offer:
        if self._offer.gpus and time.monotonic() >= self._cards_at:
            self._cards_at = time.monotonic() + _CARDS_EVERY_S
            try:
                gpus = with_foreign_memory(self._offer.gpus, self._vendors, self._orders())
            except Exception:
                _log.exception("The GPUs' memory cannot be read. The last figures stand.")
            else:
                self._offer = self._offer.model_copy(update={"gpus": gpus})
        return self._offer

    def _order(self, launch: Launch) -> Order:
        if problem := self._problems.get(launch.engine, "it is not installed"):
            raise NoriaError(f'the engine "{launch.engine}" does not work on this node: {problem}')
        exposures = (
            vendor.expose([gpu.number for gpu in launch.slot.gpus if gpu.vendor == name])
            for name, vendor in self._vendors.items()
        )
        return Order(
            launch=launch,
            home=self._home.root,
            store=self._store,
            engine=self._engines[launch.engine].value,
            vendors={gpu.vendor: self._makers[gpu.vendor].value for gpu in self._offer.gpus},
            gpus=reduce(operator.or_, exposures, Exposure()),
            cgroups=self._cgroups,
            boot=boot_id(),
            mark=family.new_mark(),
        )

    def _look_after(self, grant: int, folder: GrantFolder) -> ShardReport:
        """A shard that has not ended always has a keeper."""
        if (report := folder.report()).outcome or not folder.has_order() or not (held := folder.take()):
            return report
        with held:
            if not folder.report().outcome:
                self._spawned[grant] += 1
                if (order := folder.order()) and self._spawned[grant] <= _MOST_KEEPERS:
                    self._spawn(folder, order, held)
                else:
                    _give_up(folder, order)
            return folder.report()

    def _spawn(self, folder: GrantFolder, order: Order, held: IO[bytes]) -> None:
        shard = job_folder(order.workspace, order.launch.key).shard(order.launch.number)
        try:
            with folder.log.open("ab") as log:
                keeper = subprocess.Popen(
                    [sys.executable, "-P", "-Wignore", "-m", "noria_plugins.nodes.keeper", folder.root],
                    cwd="/",
                    env=inherited.for_keepers() | {SHARD_VARIABLE: str(shard.root), KEEPER_VARIABLE: "1"},
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    pass_fds=[held.fileno()],
                    start_new_session=True,
                )
        except OSError:
            _log.exception("The keeper of grant %d did not start.", order.launch.grant)
        else:
            self._keepers.append(keeper)


def _problem(engine: EntryPoint) -> str | None:
    try:
        problem: str | None = engine.load()().problem()
    except Exception as error:
        return f"its plugin fails ({error})"
    return problem


def _give_up(folder: GrantFolder, order: Order | None) -> None:
    """Keepers die one after another, as on a full disk or in a broken installation."""
    if order and (left := family.marked([order.mark])):
        family.send(left, signal.SIGKILL)
        if any(map(family.runs, left)):
            return
    cause = folder.last_words() or "its keeper was killed again and again"
    folder.set_report(ShardReport(outcome=Outcome.BROKEN, reason=f"its node could not run it: {cause}"))
