"""What holds over whole histories. `World` checks capacity, gangs and limits after every decision."""

import random
from collections import Counter

import pytest

from noria_core.extensions import extension_names, load_extension
from noria_core.nodes.fit import never_fits
from noria_core.nodes.resources import Ask
from noria_plugins.scheduler.deciding.reasons import Stop
from noria_plugins.scheduler.decision import Quota, Snapshot
from noria_plugins.scheduler.policies import ResponseTime, Throughput, Utilisation
from tests.plugins.policies.world import HOUR, NOW, World, ask, node, waits

FAIR = (ResponseTime, Throughput, Utilisation)
QUOTAS = {"x": Quota(2000), "y": Quota(1000, 2000, weight=2, most_gpu_milli=4000, most_cpu_milli=8000)}


def random_machines(rng):
    kinds = [("T4", 16_000), ("A100", 40_000)]
    return [
        node(
            str(n),
            rng.choice((0, 1, 2, 4)),
            rng.choice((4, 8)),
            rng.randrange(2),
            *rng.choice(kinds),
            rng.choice((0, 0, 500)),
        )
        for n in range(rng.randint(1, 4))
    ]


def random_claim(rng, number):
    gpus = rng.choice(
        [{}, {}, {"gpus": 1}, {"gpus": 2}, {"gpus": 0.5}, {"gpus": 0.3}, {"gpus": 1, "gpu_model": "A100"}]
    )
    wanted = ask(
        cores=rng.choice((1, 1, 2, 4)),
        disk_mb=rng.choice((0, 0, 40_000)),
        level=int(rng.random() < 0.1),
        **gpus,
    )
    if not gpus and rng.random() < 0.3:
        wanted = wanted._replace(gpus=1, gpu_memory_mb=rng.choice((4000, 12_000)))
    fewest = rng.choice((1, 1, 1, 2))
    return waits(
        number,
        wanted,
        workspace=rng.choice("xyz"),
        priority=rng.choice((0, 1, 1, 2, 3)),
        fewest=fewest,
        most=fewest + rng.choice((0, 0, 0, 3)),
        checkpoints=rng.random() < 0.7,
        spare=rng.random() < 0.1,
        patient=rng.random() < 0.95,
        only=frozenset("01") if rng.random() < 0.1 else None,
        time_limit_s=rng.choice((None, None, 5 * HOUR)),
    )


def play(policy, seed):
    rng = random.Random(seed)
    world = World(policy, random_machines(rng), rng.choice(({}, QUOTAS)), stop_s=rng.choice((0, 60)))
    for number in range(25):
        claim = random_claim(rng, number)
        machines = [machine for machine in world.machines if claim.only is None or machine.name in claim.only]
        if claim.fewest > 1:
            # Two halves do not fit beside a desktop.
            machines = [machine for machine in machines if not any(card.foreign_mb for card in machine.cards)]
        if not never_fits(machines, claim.ask, claim.fewest):
            world.submit(claim, rng.choice((60, 900, HOUR, 5 * HOUR)))
            world.run_for(rng.choice((0, 0, 20, 700, HOUR)))
    world.run_for(30 * 24 * HOUR)
    return world


@pytest.mark.parametrize("name", extension_names("policies"))
def test_every_job_finishes_and_no_rule_is_broken_on_the_way(name):
    for seed in range(12):
        world = play(load_extension("policies", name)(), seed)
        assert set(world.finished) == set(world.work_s), seed
        assert not world.running
        assert max(Counter(number for number, _ in world.preempted).values(), default=0) < 20, seed


@pytest.mark.parametrize("name", extension_names("policies"))
def test_an_empty_cluster_starts_exactly_what_is_not_refused(name):
    rng, policy = random.Random(0), load_extension("policies", name)()
    for _ in range(150):
        machines = [
            m._replace(cards=tuple(c._replace(foreign_mb=0) for c in m.cards)) for m in random_machines(rng)
        ]
        shares = {"gpus": rng.randrange(3), "gpu_milli": rng.choice((0, 300, 500, 1000))}
        wanted = Ask(rng.choice((500, 3000)), 1000, gpu_memory_mb=rng.choice((1, 9000, 20_000)), **shares)
        copies = rng.randint(1, 6)
        decision = policy.decide(Snapshot(machines, [waits(1, wanted, fewest=copies, most=copies)]), NOW)
        assert bool(decision.grants) == (never_fits(machines, wanted, copies) is None)


@pytest.mark.parametrize("policy", FAIR)
@pytest.mark.parametrize(
    ("stream", "bound_s"),
    [
        ({}, 2 * HOUR),
        ({"checkpoints": False}, 2 * HOUR),
        ({"workspace": "another"}, 2 * HOUR),
        ({"priority": 3}, 6 * HOUR),
        ({"priority": 3, "checkpoints": False, "time_limit_s": HOUR}, 6 * HOUR),
    ],
)
@pytest.mark.parametrize("gpus", [0, 1])
def test_a_large_job_starts_within_the_bound_under_a_stream_of_small_ones(policy, stream, bound_s, gpus):
    world, small_s = World(policy(), [node(gpus=4, cores=4)], stop_s=60), 2500
    for number in range(1, 32):
        world.submit(waits(number, ask(gpus), **stream), small_s)
        world.run_for(1000)
        if number == 3:
            world.submit(waits(0, ask(4 * gpus, cores=4)), HOUR / 2)
    assert world.started[0] <= (6 * HOUR if policy is Throughput else bound_s) + small_s + 1000
    assert 0 in world.finished


def test_a_large_job_is_not_starved_under_its_workspaces_limit():
    world = World(ResponseTime(), [node(gpus=8)], {"": Quota(most_gpu_milli=4000)})
    for number in range(1, 18):
        world.submit(waits(number, ask(1), checkpoints=False), 2500)
        world.run_for(1000)
        if number == 3:
            world.submit(waits(0, ask(4)), 600)
    assert world.started[0] <= 2 * HOUR + 2500


@pytest.mark.parametrize("policy", FAIR)
def test_victims_that_stop_one_by_one_are_stopped_once_and_do_not_take_the_room_back(policy):
    world = World(policy(), [node("a", 2), node("b", 2)], stop_s=60)
    for number in range(1, 7):
        world.submit(waits(number, ask(1)), 10 * HOUR)
    world.run_for(100)
    world.submit(waits(0, ask(2), priority=3), HOUR)
    world.decide()
    world.leaves_at[world.preempted[0][0]] -= 40
    world.run_for(120, tick_s=10)
    assert world.started[0] == 60
    assert [why for _, why in world.preempted] == [Stop.PRIORITY] * 2


def test_an_elastic_job_shrinks_for_another_and_grows_back_once():
    world = World(ResponseTime(), [node(gpus=4)], stop_s=10)
    world.submit(waits(1, ask(1), most=4), 10 * HOUR)
    world.run_for(100)
    world.submit(waits(2, ask(2)), 900)
    world.run_for(100, tick_s=5)
    assert (world.started[2], len(world.running[1].places)) == (10, 2)
    world.run_for(HOUR, tick_s=300)
    assert len(world.running[1].places) == 4
    assert world.preempted == [(1, Stop.SHRINK), (1, Stop.GROW)]


def test_a_small_job_moves_so_that_a_larger_one_fits():
    world = World(ResponseTime(), [node("a", 2), node("b", 2)], stop_s=10)
    for number, work_s in enumerate((100, 9000, 100, 9000)):
        world.submit(waits(number, ask(1)), work_s)
    world.run_for(700)
    world.submit(waits(4, ask(2)), 900)
    world.run_for(60, tick_s=5)
    assert set(world.running) == {1, 3, 4}
    assert [why for _, why in world.preempted] == [Stop.MOVE]
