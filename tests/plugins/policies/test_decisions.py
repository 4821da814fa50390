import pytest

from noria_core.nodes.resources import Place
from noria_plugins.scheduler.deciding.reasons import Stop, Wait
from noria_plugins.scheduler.decision import Decision, Quota, Snapshot
from noria_plugins.scheduler.policies import GreedyFifo, ResponseTime, StrictFifo, Throughput, Utilisation
from tests.plugins.policies.world import HOUR, NOW, ask, node, runs, waits

ONE_GPU = [node(gpus=1)]


def decide(machines, waiting, running=(), quotas=None, others=(), policy=ResponseTime):
    return policy().decide(Snapshot(machines, waiting, running, others, quotas or {}), NOW)


def on_each_card(count, **more):
    return [runs(100 + card, ask(1), ("a", card), **more) for card in range(count)]


@pytest.mark.parametrize(
    ("machines", "running", "wanted", "place"),
    [
        ([node("a", 2), node("b")], [], ask(), Place("b")),
        ([node("a", level=2), node("b", 2, level=1), node("c")], [], ask(level=1), Place("b")),
        ([node("a", 2), node("b", 2)], [runs(9, ask(1), ("b", 0))], ask(1), Place("b", ((1, 1000),))),
        ([node("a", 2)], [runs(9, ask(0.5), ("a", 1))], ask(0.5), Place("a", ((1, 500),))),
        (
            [node("a", 1, cores=4), node("b", 2, cores=32)],
            [runs(9, ask(1, 4), ("gone", 0))],
            ask(0, 4),
            Place("b"),
        ),
        (
            [node("a", 1), node("b", 1, model="NVIDIA A100")],
            [],
            ask(1, gpu_model="a100"),
            Place("b", ((0, 1000),)),
        ),
        (ONE_GPU, [], ask(0.1, gpu_memory_mb=4001), Place("a", ((0, 251),))),
        ([node(gpus=1, foreign_mb=1600)], [], ask(1), Place("a", ((0, 1000),))),
        ([node("a", 1, foreign_mb=9000), node("b", 2)], [], ask(0.5), Place("b", ((0, 500),))),
        (ONE_GPU, [runs(9, ask(1), ("a", 7))], ask(1), Place("a", ((0, 1000),))),
    ],
)
def test_a_shard_is_placed_where_it_wastes_least(machines, running, wanted, place):
    assert decide(machines, [waits(1, wanted)], running).grants == {1: (place,)}


@pytest.mark.parametrize(
    ("claim", "why", "short"),
    [
        (waits(1, ask(1)), Wait.GPUS, True),
        (waits(1, ask(cores=8)), Wait.CORES, True),
        (waits(1, ask(memory_mb=64_000)), Wait.MEMORY, True),
        (waits(1, ask(disk_mb=100_000)), Wait.DISK, True),
        (waits(1, ask(cores=4), fewest=2, most=2), Wait.GANG, True),
        (waits(1, ask(2)), Wait.NO_NODE, True),
        (waits(1, ask(1, gpu_memory_mb=16_000)), Wait.FOREIGN, True),
        (waits(1, ask(), only=frozenset("b")), Wait.NO_NODE, True),
        (waits(1, ask(cores=2), workspace="capped"), Wait.LIMIT, False),
        (waits(1, ask(1), spare=True), Wait.SPARE, False),
        (waits(1, ask(1), patient=False), Wait.GPUS, False),
    ],
)
def test_a_claim_that_waits_is_told_why(claim, why, short):
    others = [(ask(1, disk_mb=1), Place("a", ((0, 1000),)))]
    quotas = {"capped": Quota(most_cpu_milli=1000)}
    decision = decide([node(gpus=1, foreign_mb=100)], [claim], quotas=quotas, others=others)
    assert decision == Decision(reasons={1: why}, short={1} if short else set())


@pytest.mark.parametrize(
    ("policy", "order"),
    [
        (ResponseTime, [4, 3, 1, 2]),
        (Throughput, [4, 2, 3, 1]),
        (Utilisation, [4, 1, 2, 3]),
        (StrictFifo, [1, 2, 3, 4]),
    ],
)
def test_the_reasons_come_in_the_order_of_the_queue(policy, order):
    waiting = [
        waits(4, ask(2), priority=2),
        waits(3, ask(1), 10),
        waits(2, ask(1), 20, held_s=9000),
        waits(1, ask(2), 30),
    ]
    running = on_each_card(2, priority=3)
    assert list(decide([node(gpus=2)], waiting, running, policy=policy).reasons) == order


@pytest.mark.parametrize(
    ("claimant", "victim", "why"),
    [
        ({"priority": 2}, {"ran": 1}, Stop.PRIORITY),
        ({"priority": 2}, {"checkpoints": False}, Stop.PRIORITY),
        ({"priority": 2, "patient": False}, {}, None),
        ({"priority": 3, "spare": True}, {}, None),
        ({"priority": 0}, {"spare": True, "ran": 1, "checkpoints": False}, Stop.SPARE),
        ({}, {"ran": HOUR / 2}, None),
        ({}, {"ran": 2 * HOUR}, Stop.TURN),
        ({}, {"ran": 60, "held_s": 2 * HOUR}, None),
        ({}, {"ran": 2 * HOUR, "checkpoints": False}, None),
        ({"priority": 0}, {"ran": 2 * HOUR}, None),
        ({"workspace": "other"}, {"ran": 2 * HOUR}, Stop.TURN),
        ({"waited": 7 * HOUR}, {"ran": 1}, Stop.OVERDUE),
        ({"waited": 7 * HOUR}, {"checkpoints": False}, None),
        ({"priority": 3}, {"waited_s": 7 * HOUR}, None),
        ({"priority": 3}, {"waited_s": 7 * HOUR, "ran": 2 * HOUR}, Stop.PRIORITY),
        ({"workspace": "owner", "priority": 0}, {"priority": 3, "checkpoints": False}, Stop.RECLAIM),
        ({"priority": 3}, {"workspace": "owner"}, None),
        ({"workspace": "owner", "priority": 3}, {"workspace": "owner"}, Stop.PRIORITY),
    ],
)
def test_who_preempts_whom(claimant, victim, why):
    decision = decide(
        ONE_GPU, [waits(1, ask(1), **claimant)], on_each_card(1, **victim), {"owner": Quota(1000)}
    )
    assert decision.preempt == ({100: why} if why else {})
    assert not decision.grants
    assert (decision.reasons[1] == Wait.STOPPING) == bool(why)


def test_only_the_victims_that_are_needed_are_stopped_and_those_that_checkpoint_first():
    running = [
        *on_each_card(3, checkpoints=False),
        runs(5, ask(1), ("a", 3)),
        runs(6, ask(), ("a",), priority=0),
    ]
    assert decide([node(gpus=4)], [waits(1, ask(1), priority=2)], running).preempt == {5: Stop.PRIORITY}


def test_nobody_is_stopped_for_a_gang_that_would_still_not_fit():
    running = [runs(5, ask(1), ("a", 0)), runs(6, ask(1), ("b", 0), priority=3)]
    assert not decide(
        [node("a", 1), node("b", 1)], [waits(1, ask(1), priority=2, fewest=2, most=2)], running
    ).preempt


def test_room_that_is_being_made_is_kept_and_no_more_is_made():
    running = [runs(5, ask(1), ("a", 0), stopping=True), runs(6, ask(2), ("b", 0, 1))]
    waiting = [waits(1, ask(2), priority=2), waits(2, ask(1), waited=500)]
    decision = decide([node("a", 2), node("b", 2)], waiting, running)
    assert decision == Decision(reasons={1: Wait.STOPPING, 2: Wait.GPUS}, short={2})


def test_a_claim_does_not_wait_for_a_stop_while_other_room_is_free():
    decision = decide([node("a", 1), node("b", 2)], [waits(1, ask(1))], on_each_card(1, stopping=True))
    assert decision == Decision(grants={1: (Place("b", ((0, 1000),)),)})


def test_an_urgent_job_passes_a_backlog_that_is_days_old():
    backlog = [waits(number, ask(1), waited=50 * HOUR) for number in range(1, 20)]
    assert list(decide(ONE_GPU, [*backlog, waits(0, ask(1), priority=3)]).grants) == [0]


@pytest.mark.parametrize(
    ("quotas", "granted"),
    [
        ({}, (4, 4)),
        ({"x": Quota(weight=3)}, (6, 2)),
        ({"y": Quota(4000)}, (2, 6)),
        ({"x": Quota(most_gpu_milli=1000)}, (1, 7)),
    ],
)
def test_workspaces_share_by_quota_and_weight(quotas, granted):
    waiting = [waits(number, ask(1), 100 - number, workspace="xy"[number // 10]) for number in range(20)]
    grants = decide([node(gpus=8, cores=64)], waiting, quotas=quotas).grants
    assert (sum(number < 10 for number in grants), sum(number >= 10 for number in grants)) == granted


@pytest.mark.parametrize(
    ("quotas", "why", "count"), [({}, Stop.FAIRNESS, 2), ({"y": Quota(3000)}, Stop.RECLAIM, 3)]
)
def test_a_newcomer_gets_its_share_back(quotas, why, count):
    waiting = [waits(number, ask(1), workspace="y") for number in range(4)]
    decision = decide([node(gpus=4)], waiting, on_each_card(4, workspace="x"), quotas)
    assert list(decision.preempt.values()) == [why] * count


def test_priority_counts_under_a_workspaces_limit():
    decision = decide(
        [node(gpus=2)], [waits(1, ask(1), priority=3)], on_each_card(1), {"": Quota(most_gpu_milli=1000)}
    )
    assert (decision.grants, decision.preempt) == ({}, {100: Stop.PRIORITY})


@pytest.mark.parametrize(
    ("small", "starts"),
    [
        ({"checkpoints": True}, True),
        ({"checkpoints": False}, False),
        ({"checkpoints": False, "time_limit_s": 3000}, True),
        ({"checkpoints": False, "time_limit_s": 3001}, False),
    ],
)
def test_kept_room_is_lent_only_to_what_cannot_delay_its_holder(small, starts):
    running = on_each_card(1, priority=3, time_limit_s=4000)
    decision = decide([node(gpus=2)], [waits(1, ask(2), priority=2), waits(2, ask(1), **small)], running)
    assert decision.reasons == {1: Wait.GPUS} | ({} if starts else {2: Wait.BEHIND})


def test_a_job_that_waits_for_a_gpu_keeps_no_cores_that_will_come_with_it():
    running = [runs(5, ask(1, cores=4), ("a", 0))]
    waiting = [waits(1, ask(1, cores=4)), waits(2, ask(cores=4), checkpoints=False)]
    assert list(decide(ONE_GPU, waiting, running).grants) == [2]


def test_a_gang_that_other_programs_leave_no_room_for_keeps_none():
    waiting = [waits(1, ask(0.5), priority=2, fewest=2, most=2), waits(2, ask(1), checkpoints=False)]
    assert decide([node(gpus=1, foreign_mb=500)], waiting).reasons == {1: Wait.FOREIGN}


def test_work_without_gpus_leaves_cores_for_an_idle_gpu():
    waiting = [*(waits(number, ask(), waited=60) for number in range(1, 20)), waits(0, ask(1, cores=2))]
    assert sorted(decide(ONE_GPU, waiting).grants) == list(range(7))


def test_an_elastic_gang_takes_what_the_others_leave():
    grants = decide([node(gpus=4)], [waits(1, ask(1), priority=3, fewest=2, most=8), waits(2, ask(1))]).grants
    assert {number: len(places) for number, places in grants.items()} == {1: 3, 2: 1}


@pytest.mark.parametrize(
    ("elastic", "quota", "grows"),
    [
        ({}, Quota(), True),
        ({"ran": 60}, Quota(), False),
        ({"checkpoints": False}, Quota(), False),
        ({}, Quota(most_gpu_milli=1000), False),
    ],
)
def test_an_elastic_gang_restarts_to_grow(elastic, quota, grows):
    decision = decide([node(gpus=2)], [], on_each_card(1, most=2, **elastic), {"": quota})
    assert decision.preempt == ({100: Stop.GROW} if grows else {})


@pytest.mark.parametrize(("policy", "granted"), [(StrictFifo, []), (GreedyFifo, [2])])
def test_the_baselines_differ_in_whether_a_job_may_pass(policy, granted):
    waiting = [waits(1, ask(2), waited=9), waits(2, ask(1))]
    assert list(decide([node(gpus=2)], waiting, on_each_card(1), policy=policy).grants) == granted


def test_spare_work_gives_way_under_a_baseline_too():
    decision = decide(ONE_GPU, [waits(1, ask(1))], on_each_card(1, spare=True), policy=StrictFifo)
    assert decision.preempt == {100: Stop.SPARE}


def test_a_cluster_without_nodes_is_short():
    assert decide([], [waits(1, ask(1))]) == Decision(reasons={1: Wait.NO_NODE}, short={1})
