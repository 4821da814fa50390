from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from noria_core.jobs.records import Needs, Slot
from noria_plugins.scheduler.decision import Snapshot, Waiting
from noria_plugins.scheduler.policies import FirstCome

NOW = datetime(2030, 1, 1, tzinfo=UTC)
NODE = Slot(cpus=8, memory_mb=8000, gpus=(0, 1, 2))


def decide(free, *needs):
    waiting = tuple(Waiting(n, asked, NOW + timedelta(seconds=n)) for n, asked in enumerate(needs))
    return FirstCome().decide(Snapshot(free, waiting[::-1]), NOW)


def test_small_jobs_do_not_pass_a_large_one_that_came_first():
    decision = decide(NODE, Needs(cpus=4), Needs(cpus=8), Needs(cpus=1))
    assert list(decision.grants) == [0]
    assert "cores: 8 asked, 4 there" in decision.reasons[1]
    assert decision.reasons[2] == "number 2 in the queue"


@given(
    st.lists(st.builds(Needs, cpus=st.integers(1, 8), memory_mb=st.integers(1, 8000), gpus=st.integers(0, 3)))
)
def test_nothing_is_granted_twice_and_every_job_gets_an_answer(needs):
    decision = decide(NODE, *needs)
    slots = decision.grants.values()
    gpus = [gpu for slot in slots for gpu in slot.gpus]
    assert sum(slot.cpus for slot in slots) <= NODE.cpus
    assert sum(slot.memory_mb for slot in slots) <= NODE.memory_mb
    assert len(gpus) == len(set(gpus)) == sum(needs[n].gpus for n in decision.grants)
    assert sorted([*decision.grants, *decision.reasons]) == list(range(len(needs)))
