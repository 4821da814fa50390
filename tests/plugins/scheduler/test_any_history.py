"""Whatever people, nodes and restarts do to the live loop, and in whatever order."""

from contextlib import suppress

from hypothesis import strategies as st
from hypothesis.stateful import Bundle, RuleBasedStateMachine, initialize, invariant, rule

from noria_core.database.tables import Job
from noria_core.errors import Conflict
from noria_pipelines.cluster import nodes
from noria_pipelines.jobs import steering
from tests.histories import play
from tests.scripted_nodes import ScriptedNode

NODES = st.sampled_from("ab")
ASKS = st.fixed_dictionaries(
    {
        "gpus": st.sampled_from([1, 0, 0.3, 0.5]),
        "cpus": st.sampled_from([3, 1]),
        "shards": st.integers(1, 3),
        "together": st.booleans(),
        "priority": st.sampled_from(["low", "high"]),
    }
)
WISHES = st.sampled_from([steering.suspend_job, steering.resume_job, steering.cancel_job])


class Cluster(RuleBasedStateMachine):
    jobs = Bundle("jobs")

    def __init__(self, farm):
        super().__init__()
        self.farm, self.ends = farm, {}
        farm.link.nodes = {name: ScriptedNode(node.offer) for name, node in farm.link.nodes.items()}
        farm.restart()
        farm.step(2)

    @initialize(target=jobs, asked=ASKS)
    def first(self, asked):
        return self.farm.submit(**asked)

    @rule(target=jobs, asked=ASKS)
    def submit(self, asked):
        return self.farm.submit(**asked)

    @rule(
        job=jobs,
        outcome=st.sampled_from(["succeeded", "failed", "lost"]),
        shard=st.sampled_from([None, 0, 1]),
    )
    def end(self, job, outcome, shard):
        self.farm.end(job, outcome, shard)

    @rule(job=jobs, wish=WISHES)
    def steer(self, job, wish):
        with suppress(Conflict):
            wish(self.farm.context, job)
        self.farm.step()

    @rule(node=NODES, change=st.sampled_from([nodes.suspend_node, nodes.activate_node]))
    def change_node(self, node, change):
        change(self.farm.admin, node)
        self.farm.step()

    @rule(node=NODES, is_silent=st.booleans(), passes=st.sampled_from([1, 4]))
    def silence(self, node, is_silent, passes):
        self.farm.link.nodes[node].is_silent = is_silent
        self.farm.step(passes)

    @rule()
    def obey(self):
        self.farm.obey()

    @rule()
    def restart(self):
        self.farm.restart()
        self.farm.step()

    @invariant()
    def no_node_is_overfilled(self):
        for node in map(self.farm.node, "ab"):
            assert node.used.cpus <= 8
            assert all(gpu.used <= 1 for gpu in node.gpus)

    @invariant()
    def a_gang_runs_whole_and_an_end_is_final_and_frees_the_slots(self):
        for job in self._jobs():
            assert (
                job.request["teamwork"] == "apart" or len({one.state == "running" for one in job.shards}) == 1
            )
            if job.state.ended or job.id in self.ends:
                assert self.ends.setdefault(job.id, job.state) is job.state
                assert not any(shard.holding for shard in job.shards)

    def teardown(self):
        """Once all is well again, every job ends and nothing is left running."""
        farm = self.farm
        for name, node in farm.link.nodes.items():
            node.is_silent = False
            nodes.activate_node(farm.admin, name)
        for _ in range(3 * len(self._jobs())):
            for job in (job for job in self._jobs() if not job.state.ended):
                with suppress(Conflict):
                    steering.resume_job(farm.context, job.id)
                farm.end(job.id)
        farm.step(2)
        assert all(job.state.ended for job in self._jobs())
        assert [(farm.node(name).shards, node.running) for name, node in farm.link.nodes.items()] == [
            (0, [])
        ] * 2

    def _jobs(self):
        return self.farm.context.all(self.farm.context.select(Job))


def test_no_history_overfills_a_node_splits_a_gang_or_leaks_a_slot(farm):
    for name in "ab":
        farm.add(name, gpus=2)
    play(farm.context, lambda: Cluster(farm), histories=6, steps=20)
