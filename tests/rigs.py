"""A node that a test drives as the scheduler would, with no database."""

import itertools

import psutil
import pytest

from noria.services import processes
from noria_core.jobs.folders import job_folder
from noria_core.jobs.records import Slot
from noria_core.nodes.records import Launch, ShardReport
from noria_core.settings import load_settings
from noria_plugins.nodes.local import LocalLink
from noria_plugins.nodes.state import KEEPER_VARIABLE
from tests.waiting import eventually

NODE = "rig"
# One child leaves the session. Another is an orphan that has also cleared its environment.
FAMILY = "sleep 600 & setsid sleep 600 & (env -i setsid sleep 600 &); echo ready; wait"


class Rig:
    def __init__(self, settings, link, node_home=None):
        self.settings, self.link = settings, link
        self.node_home = node_home or settings.paths
        self.workspace = settings.paths.workspace("default")
        self.launches, self._grants = {}, itertools.count(1)

    def job(self, key="job"):
        return job_folder(self.workspace, key)

    def give(self, files, key="job"):
        for name, content in files.items():
            (self.job(key).inputs / name).parent.mkdir(parents=True, exist_ok=True)
            (self.job(key).inputs / name).write_text(content)

    def plan(self, command, slot=None, **fields):
        grant = next(self._grants)
        self.launches[grant] = Launch(
            **{"workspace": "default", "key": "job", "job": 1, "token": f"token-{grant}"} | fields,
            grant=grant,
            command=["sh", "-c", command] if isinstance(command, str) else command,
            slot=Slot(**{"node": NODE, "cpus": 1, "memory_mb": 300} | (slot or {})),
        )
        return self.launches[grant]

    def start(self, command, slot=None, **fields):
        launch = self.plan(command, slot, **fields)
        self.link.start(NODE, launch)
        return launch.grant

    def run(self, command, slot=None, **fields):
        return self.ended(self.start(command, slot, **fields))

    def stop(self, grant, grace_s=600):
        self.link.stop(NODE, grant, "it must make room", grace_s)

    def report(self):
        self.link.probe(NODE, self.launches, max(self.launches, default=0))
        return self.link.reports().get(NODE)

    def shard(self, grant):
        report = self.report()
        return report.shards.get(grant, ShardReport()) if report else ShardReport()

    def until(self, grant, condition):
        def met():
            shard = self.shard(grant)
            holds = condition(shard)
            assert holds or not shard.outcome, f"{shard}\n{self.log(grant)}"
            return holds and shard

        return eventually(met, every=0.1, limit_s=120)

    def ended(self, grant):
        return self.until(grant, lambda shard: shard.outcome)

    def ready(self, grant):
        self.until(grant, lambda _: "ready" in self.log(grant))
        return grant

    def log(self, grant=None):
        launch = self.launches[grant or max(self.launches)]
        file = self.job(launch.key).log(launch.number)
        return file.read_text() if file.exists() else ""

    def processes(self):
        return processes.of_home(self.node_home)

    def sleepers(self, count):
        return eventually(lambda: len(found := self._having(_is_sleeper)) == count and found, 0.1, 120)

    def keeper(self):
        (keeper,) = self._having(lambda process: KEEPER_VARIABLE in process.environ())
        return keeper

    def close(self):
        processes.end(self.processes, patience=10)

    def _having(self, condition):
        try:
            return list(filter(condition, self.processes()))
        except psutil.Error:
            return []


def _is_sleeper(process):
    return process.cmdline() == ["sleep", "600"]


@pytest.fixture
def make_rig():
    rigs = []

    def make(**changes):
        settings = load_settings().model_copy(update=changes)
        settings.paths.create()
        rigs.append(Rig(settings, LocalLink(settings, NODE)))
        return rigs[-1]

    yield make
    for rig in rigs:
        rig.close()


@pytest.fixture
def rig(make_rig):
    return make_rig()
