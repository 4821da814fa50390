import pytest

from noria_components.gating.records import Paired
from noria_core.database.tables.gating import RolloutState
from noria_pipelines.gating.records import Count, Evidence, Policy
from noria_pipelines.gating.stages import level_of, next_step

HOUR, DAY = 3600, 86_400


def seen(calls=200, failed=0, truths=50, rival=(0, 0), p_worse=0.5):
    test = Paired.model_construct(metric="rmse", ours=2, theirs=1, rows=50, p_worse=p_worse)
    return Evidence(
        calls=Count(calls=calls, failed=failed),
        rival_calls=Count(calls=rival[0], failed=rival[1]),
        truths=truths,
        test=test,
        level=level_of(2),
    )


@pytest.mark.parametrize(
    ("state", "evidence", "seconds", "unproven", "then"),
    [
        ("shadow", seen(), 0, "go-on", "canary"),
        ("canary", seen(truths=None), 0, "roll-back", "full"),
        ("full", seen(), DAY - 1, "go-on", None),
        ("full", seen(), DAY, "go-on", "done"),
        ("shadow", seen(calls=199), HOUR - 1, "roll-back", None),
        ("shadow", seen(truths=49), HOUR - 1, "go-on", None),
        ("shadow", seen(calls=0, truths=0), HOUR, "go-on", "canary"),
        ("canary", seen(calls=0), HOUR, "roll-back", "rolled-back"),
        ("full", seen(truths=0), HOUR, "roll-back", None),
        ("full", seen(truths=0), DAY, "roll-back", "rolled-back"),
        ("shadow", seen(calls=2, failed=2), 0, "go-on", None),
        ("shadow", seen(calls=3, failed=3), 0, "go-on", "rolled-back"),
        ("canary", seen(failed=4), 0, "go-on", "full"),
        ("full", seen(failed=10), 0, "go-on", "rolled-back"),
        # The callers send the same bad rows to both.
        ("canary", seen(failed=70, rival=(1800, 540)), 0, "go-on", "full"),
        ("canary", seen(failed=140, rival=(1800, 540)), 0, "go-on", "rolled-back"),
        ("canary", seen(p_worse=0.02), 0, "go-on", "full"),
        ("full", seen(p_worse=0.005), 0, "go-on", "rolled-back"),
    ],
)
def test_what_follows_a_stage(state, evidence, seconds, unproven, then):
    step = next_step(RolloutState(state), evidence, Policy(unproven=unproven), seconds)
    assert (step and step.state) == then


def test_any_number_of_looks_rolls_back_at_most_one_equal_version_in_twenty():
    assert 0.049 < sum(map(level_of, range(1, 1000))) < 0.05
