"""The live scheduler and its database, with scripted nodes: what they report is the test's to say."""

import itertools
from importlib.metadata import version

from noria_core.accounts.identity import owner
from noria_core.database.tables import Job
from noria_core.errors import NoriaError
from noria_core.jobs import queue
from noria_core.jobs.resources import SlotRequest
from noria_core.nodes.records import Gpu, NodeReport, Offer, ShardReport
from noria_pipelines.cluster import joining, nodes, overview
from noria_pipelines.cluster.records import Joining, NewNode
from noria_pipelines.jobs import watching
from noria_plugins.scheduler import dispatch, loop, roster

REDIS = "redis://:secret@127.0.0.1:1/0"


class ScriptedNode:
    def __init__(self, offer):
        self.offer, self.version, self.is_silent = offer, version("noria"), False
        self.launches, self.shards, self.notices = {}, {}, {}

    @property
    def running(self):
        return [self.launches[grant] for grant, shard in self.shards.items() if not shard.outcome]

    def report(self, grant, **values):
        self.shards[grant] = ShardReport(**dict(self.shards[grant]) | values)


class ScriptedLink:
    """A silent node gets no messages, and its last report stays."""

    def __init__(self):
        self.nodes, self.is_down = {}, False
        self._reports, self._beats = {}, itertools.count()

    def start(self, node, launch):
        if (there := self._reach(node)) and launch.grant not in there.shards:
            there.launches[launch.grant], there.shards[launch.grant] = launch, ShardReport(listens=True)

    def stop(self, node, grant, reason, grace_s):
        if there := self._reach(node):
            there.notices[grant] = reason
            there.shards.setdefault(grant, ShardReport(outcome="yielded"))

    def probe(self, node, wanted, newest):
        if there := self._reach(node):
            there.shards = {g: shard for g, shard in there.shards.items() if g in wanted or g > newest}

    def forget(self, node):
        self._reports.pop(node, None)

    def reports(self):
        for name in self.nodes:
            if there := self._reach(name):
                beat = str(next(self._beats))
                self._reports[name] = NodeReport(
                    beat=beat, version=there.version, offer=there.offer, shards=there.shards
                )
        return dict(self._reports)

    def _reach(self, node):
        if self.is_down:
            raise NoriaError("Redis cannot be reached: it is down")
        return there if (there := self.nodes.get(node)) and not there.is_silent else None


class Clock:
    """Stands in for the module `time`. Each pass comes long enough after the last to decide and to probe."""

    now = 0.0

    def monotonic(self):
        return self.now


class Farm:
    def __init__(self, context, monkeypatch):
        self.context, self.admin = context, owner(context.settings)
        self.link, self._clock, self._keys = ScriptedLink(), Clock(), itertools.count()
        monkeypatch.setattr("noria_plugins.nodes.remote.CeleryLink", lambda url: self.link)
        for module in (dispatch, loop, roster):
            monkeypatch.setattr(module, "time", self._clock)
        self.scheduler = loop.Scheduler(context.settings)
        nodes.suspend_node(self.admin, "head")

    def add(self, name, gpus=1, **details):
        ticket = nodes.add_node(self.admin, NewNode(name=name, **details))
        cards = [Gpu(number=number, model="NVIDIA A100", memory_mb=40_960) for number in range(gpus)]
        offer = Offer(
            cpus=8, memory_mb=65_536, disk_mb=100_000, gpus=cards, engines=["subprocess", "sandbox"]
        )
        handshake = Joining(token=ticket.token, version=version("noria"), address=f"{name}.lan", offer=offer)
        joining.join(self.context.settings, handshake)
        self.link.nodes[name] = ScriptedNode(offer)
        self.step(2)
        return self.link.nodes[name]

    def submit(self, context=None, teamwork=None, key=None, **asked):
        what = {"key": key or f"work-{next(self._keys)}", "command": ["work"]}
        request = SlotRequest(**{"gpus": 1} | asked).job(
            **what | ({"teamwork": teamwork} if teamwork else {})
        )
        job = queue.submit(context or self.context, request)
        self.step()
        return job

    def step(self, passes=1):
        for _ in range(passes):
            self._clock.now += 11
            assert self.scheduler.step()

    def end(self, job, outcome="succeeded", shard=None, reason=""):
        for node in self.link.nodes.values():
            for launch in node.running:
                if launch.job == job and shard in (None, launch.number):
                    node.report(launch.grant, outcome=outcome, reason=reason)
        self.step()

    def obey(self):
        """Every shard that has a notice saves and exits."""
        self.step()
        for node in self.link.nodes.values():
            for launch in node.running:
                if launch.grant in node.notices:
                    node.report(launch.grant, outcome="yielded")
        self.step(2)

    def restart(self):
        self.scheduler.close()
        self.scheduler = loop.Scheduler(self.context.settings)

    def job(self, job):
        with self.context.reading() as session:
            return watching.describe_job(self.admin.enter(session.get_one(Job, job).workspace), job)

    def node(self, name):
        return overview.describe_node(self.admin, name)
