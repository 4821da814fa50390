import numpy as np
import pytest
from scipy import stats

from noria_components.drift.accuracy import errors_of, flipped, has_dropped, metric_of
from noria_components.drift.clocks import is_clock
from noria_components.drift.distances import bars, compare
from noria_components.drift.records import risk_of
from noria_components.training.records import Scores

DRAWS = {
    "numbers with gaps": lambda random, count: np.where(
        random.random(count) < 0.2, np.nan, random.random(count)
    ),
    "a long tail of categories": lambda random, count: random.zipf(1.3, count).astype(str),
    "vectors": lambda random, count: random.normal(size=(count, 30)),
    "copies of three vectors": lambda random, count: np.eye(3)[random.integers(0, 3, count)] / 7,
}


@pytest.mark.parametrize("name", DRAWS)
def test_samples_of_one_distribution_get_small_p_values_no_more_often_than_they_should(name):
    random = np.random.default_rng(0)
    found = [compare(DRAWS[name](random, 150), DRAWS[name](random, 60))[1] for _ in range(200)]
    assert np.mean(np.less(found, 0.05)) <= 0.08


def test_the_tests_agree_with_scipy():
    random = np.random.default_rng(0)
    usual, now = random.normal(size=2000), random.normal(0.2, size=500)
    theirs = stats.ks_2samp(usual, now)
    assert compare(usual, now) == (pytest.approx(theirs.statistic), pytest.approx(theirs.pvalue, rel=0.2))
    usual, now = np.repeat(["a", "b", ""], [50, 30, 20]), np.repeat(["a", "b", ""], [30, 30, 40])
    theirs = stats.chi2_contingency([[50, 30, 20], [30, 30, 40]], lambda_="log-likelihood")
    assert compare(usual, now) == (pytest.approx(0.19, abs=0.005), pytest.approx(theirs.pvalue))
    assert [(bar.label, bar.now) for bar in bars(usual, now)] == [("a", 0.3), ("–", 0.4), ("b", 0.3)]


def test_chance_among_many_categories_does_not_make_a_small_change_large():
    random = np.random.default_rng(0)
    usual, now = random.integers(0, 35, 5000).astype(str), random.integers(0, 35, 500).astype(str)
    now[:20] = "new"
    distance, p = compare(usual, now)
    assert (distance < 0.1, p < 1e-6) == (True, True)


def test_new_gaps_and_a_wider_spread_of_vectors_are_seen():
    random = np.random.default_rng(0)
    assert compare(np.ones(100), np.r_[np.ones(60), np.full(40, np.nan)])[0] == pytest.approx(0.4)
    assert [bar.now for bar in bars(np.ones(100), np.full(9, np.nan))] == [0, 1]
    assert compare(random.normal(size=(200, 30)), random.normal(0, 1.5, (200, 30)))[1] < 1e-6


def test_the_risks_of_all_windows_on_drift_and_accuracy_add_up_to_two_percent():
    assert 2 * sum(map(risk_of, range(1, 10_000))) == pytest.approx(0.02, rel=1e-3)


def test_counters_and_calendars_are_clocks_and_a_sorted_table_makes_none():
    shuffled, count = np.random.default_rng(0).permutation, np.arange(1000.0)
    months = np.repeat(["jan", "feb", "mar", "apr"], 250)
    assert is_clock(shuffled(count), count + 1000)
    assert is_clock(count, shuffled(count) + 1000)
    assert is_clock(months, months[:100])
    assert not is_clock(count, shuffled(count) / 2 + 400)
    assert not is_clock(months, shuffled(months[:500]))
    assert not is_clock(shuffled(months), months[:100])
    assert not is_clock(shuffled(count), np.full(100, 5000.0))
    assert not is_clock(count, np.full(100, np.nan))


BOX = {"label": "cat", "xyxy": [0, 0, 10, 10]}


@pytest.mark.parametrize(
    ("metric", "pairs", "value"),
    [
        ("accuracy", [({"label": "007"}, "007"), ({"label": "007"}, "7")], 0.5),
        ("mae", [({"value": 1.0}, 4), ({"value": 2.0}, 1)], 2),
        ("cer", [({"text": "ab cd"}, "ab  ce"), ({"text": ""}, "xyz")], 0.5),
        ("recall", [({"boxes": [BOX]}, [BOX, BOX | {"label": "dog"}]), ({"boxes": []}, [])], 0.5),
        ("labelled_recall", [({"label": "anomaly"}, "anomaly"), ({"label": "anomaly"}, "normal")], 1),
    ],
)
def test_each_kind_is_scored_as_on_its_test_rows(metric, pairs, value):
    assert metric_of(Scores(metric="other", values={"other": 1, metric: 1}, rows=9)) == metric
    errors = errors_of(metric, pairs)
    assert flipped(metric, errors.error / errors.weight) == value


@pytest.mark.parametrize(
    ("wrong", "rows", "tested_rows", "number", "dropped"),
    [
        (100, 500, 1000, 1, True),
        (100, 500, 20, 1, False),
        (100, 500, 1000, 10_000, False),
        (5750, 50_000, 100_000, 1, False),
        (29, 29, 1000, 1, None),
    ],
)
def test_a_drop_must_be_large_and_beyond_chance(wrong, rows, tested_rows, number, dropped):
    errors = errors_of("accuracy", [({"label": "a"}, "b" if at < wrong else "a") for at in range(rows)])
    tested = Scores(metric="accuracy", values={"accuracy": 0.9}, rows=tested_rows)
    assert has_dropped("accuracy", errors, tested, number) is dropped


def test_rare_categories_share_a_bar_only_if_there_are_several():
    now = np.array(["late"] * 300)
    for rare, labels in ((["on time"], ["late", "on time"]), (["on time", "lost"], ["late", "…"])):
        assert [bar.label for bar in bars(np.array(["late"] * 30 + rare), now)] == labels
