import pytest

from noria_components.optimising import choosing
from noria_components.optimising.choosing import Cost
from noria_components.optimising.records import Candidate, OptimiseOptions, points_lost
from noria_components.training.records import Scores
from noria_core.errors import Refusal

COSTS = {"exact": Cost(0, 9, 9_000_000), "fast": Cost(0.8, 1, 5_000_000), "small": Cost(0.5, 4, 1_000_000)}


def judged(options, costs=COSTS, **more):
    reasons = {name: " ".join(choosing.misses(options, cost)) for name, cost in costs.items()}
    return [
        Candidate(
            name=name,
            methods=[name],
            outcome="misses" if reasons[name] else "holds",
            reason=reasons[name],
            **cost._asdict() | more.get(name, {}),
        )
        for name, cost in costs.items()
    ]


@pytest.mark.parametrize(
    ("asked", "chosen"),
    [
        ({}, "fast"),
        ({"max_loss": 0.5}, "small"),
        ({"max_loss": 0}, "exact"),
        ({"prefer": "size"}, "small"),
        ({"max_latency_ms": 5}, "small"),
        ({"max_size_mb": 10}, "exact"),
        ({"max_size_mb": 10, "max_loss": 1}, "fast"),
    ],
)
def test_the_best_that_holds_follows_from_the_limits(asked, chosen):
    options = OptimiseOptions(**asked)
    assert choosing.best(judged(options), options).name == chosen


def test_a_tie_in_time_goes_to_the_smaller_and_then_to_the_cpu():
    options = OptimiseOptions()
    costs = {"large": Cost(0, 1, 900), "elsewhere": Cost(0, 1.01, 100), "here": Cost(0, 1.04, 100)}
    tried = judged(options, costs, elsewhere={"provider": "openvino"}, here={"provider": "cpu"})
    assert choosing.best(tried, options).name == "here"


def test_one_that_may_hold_by_chance_is_kept_only_for_want_of_another():
    options = OptimiseOptions()
    tried = judged(options, fast={"doubt": 0.3})
    assert choosing.best(tried, options).name == "small"
    assert choosing.best(tried[1:2], options).name == "fast"


def test_a_refusal_shows_the_nearest_first_and_what_failed():
    options = OptimiseOptions(max_loss=0.4, max_latency_ms=3.5)
    tried = [*judged(options), Candidate(name="odd", methods=["odd"], outcome="failed", reason="It broke.")]
    assert choosing.best(tried, options) is None
    lines = str(choosing.refusal(tried, options)).splitlines()
    assert [line.split(":")[0].strip() for line in lines[1:4]] == ["small", "fast", "exact"]
    assert "0.5 points, and the limit is 0.4. It takes 4 ms for a row, and the limit is 3.5 ms." in lines[1]
    assert lines[5] == "  odd: It broke."


@pytest.mark.parametrize(
    ("cost", "asked", "gains"),
    [
        (Cost(0, 5, 200), {}, True),
        (Cost(0, 10, 50), {}, True),
        (Cost(0, 9.9, 99), {}, False),
        (Cost(0, 20, 50), {}, False),
        (Cost(0, 20, 50), {"prefer": "size"}, True),
        (Cost(0, 20, 200), {"provider": "openvino"}, True),
    ],
)
def test_a_result_must_beat_its_source_unless_it_was_asked_for(cost, asked, gains):
    assert choosing.gains_nothing(OptimiseOptions(**asked), cost, Cost(0, 10, 100)) is not gains


@pytest.mark.parametrize(
    ("metric", "before", "after", "lost"),
    [("accuracy", 0.9, 0.89, 1), ("map50", 0.5, 0.52, -2), ("rmse", 200, 203, 1.5), ("lift_at_k", 4, 3, 25)],
)
def test_points_are_of_a_share_or_percent_of_anything_else(metric, before, after, lost):
    source, result = (Scores(metric=metric, values={metric: one}, rows=100) for one in (before, after))
    assert points_lost(source, result, metric) == lost


@pytest.mark.parametrize(
    ("asked", "words"),
    [({"methods": ["int4"]}, r'"int4" is no method.* distil, fp16'), ({"max_loss": "nan"}, "max_loss")],
)
def test_a_wrong_option_is_named(asked, words):
    with pytest.raises(Refusal, match=words):
        OptimiseOptions.parse(asked)
