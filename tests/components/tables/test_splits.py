import numpy as np
import pandas as pd
import pytest

from noria_components.tables.checking import check_table
from noria_components.tables.items import key_columns
from noria_components.tables.reading import read_table
from noria_components.tables.roles import settle_goal
from noria_components.tables.schema import Goal, ReadOptions
from noria_components.tables.splits import cut_for_goal, split_table, with_test_rows
from noria_core.errors import Refusal
from tests.samples import AGE, TARGET, combinations, customers, saved, traffic

FORECAST = {"target": "load", "kind": "forecasting", "series": "cell"}


@pytest.fixture
def split(tmp_path):
    def split(frame, previous=None, tests=None, **goal):
        goal = Goal(**{"target": TARGET, "own_test": tests is not None} | goal)
        file = None if tests is None else saved(tests, tmp_path / "test.csv")
        table = read_table(saved(frame, tmp_path / "data.csv"), goal=goal)
        table, tested = with_test_rows(table, file, ReadOptions(), goal)
        goal = settle_goal(table, goal)
        return split_table(table, goal, key_columns(table, goal), previous, tested)

    return split


def held(version):
    return version[1]["split"] == "test"


@pytest.mark.parametrize("shops", [6, 7, 20, 150])
def test_groups_stay_whole_and_some_are_tested_however_few(split, shops):
    frame = customers().assign(shop=[f"s{row % shops}" for row in range(300)])
    table, items = version = split(frame, group="shop")
    assert (items.groupby(frame["shop"])[["group", "split"]].nunique() == 1).all(axis=None)
    assert held(version).mean() == pytest.approx(0.15, abs=0.03)
    assert "shop" not in check_table(table, Goal(target=TARGET, group="shop")).inputs


def test_a_group_keeps_its_side_when_rows_and_groups_are_added(split):
    frame = customers(600).assign(shop=[f"s{row % (8 if row < 200 else 60)}" for row in range(600)])
    first = split(frame[:200], group="shop")
    second = split(frame, first, group="shop")
    assert held(second)[:200].equals(held(first))
    assert (held(second).groupby(frame["shop"]).nunique() == 1).all()


@pytest.mark.parametrize("as_time", [lambda days: days, lambda days: pd.to_datetime(days, unit="D")])
def test_the_latest_times_are_tested_whatever_the_order_of_the_file(split, as_time):
    days = pd.Series(np.random.default_rng(0).permutation(300) // 3 + 19_000).mask(lambda one: one.index < 4)
    is_test = held(split(customers().assign(day=as_time(days)), time="day", drop=("day",)))
    assert days[is_test].min() > days[~is_test].max()
    assert is_test.mean() == pytest.approx(0.15, abs=0.01)
    assert not is_test[:4].any()


def test_two_times_give_one_to_learn_from_and_one_to_test(split):
    years = np.where(np.arange(300) < 30, 2023, 2024)
    assert held(split(customers().assign(year=years), time="year")).tolist() == (years == 2024).tolist()


def test_each_series_has_its_own_latest_rows_and_the_cut_moves_on(split):
    goal = {"target": None, "kind": "anomaly-detection", "series": "cell"}
    frame = traffic(200).query("cell == 'north' or index < 200").reset_index(drop=True)
    first = split(frame, **goal)
    assert held(first).groupby(frame["cell"]).sum().to_dict() == {"north": 30, "south": 15}
    assert held(split(traffic(400), first, **goal)).tolist() == [False] * 680 + [True] * 120


def test_the_users_test_rows_are_the_test_rows_and_so_are_their_copies(split):
    frame = customers(120)
    tests = pd.concat([frame[100:], frame[:1].assign(customer_id="999999")]).iloc[:, ::-1]
    table, _ = version = split(frame[:100], tests=tests)
    assert np.flatnonzero(held(version)).tolist() == [0, *range(100, 121)]
    assert table.frame[AGE].tolist() == [*frame[AGE], frame[AGE][0]]
    assert "Found 1 row equal to a test row" in table.problems[-1].message


def test_rows_appended_to_the_users_own_split_are_learned_from(split):
    frame = customers(300)
    first = split(frame[:100], tests=frame[100:120])
    assert np.flatnonzero(held(split(frame, first, own_test=True))).tolist() == list(range(100, 120))


@pytest.mark.parametrize(
    ("frame", "goal", "cause"),
    [
        (customers(), {"group": "customer"}, 'Closest: "customer_id". Correct the name given to --group'),
        (customers(), {"group": TARGET}, "only one of the target"),
        (customers(), {"time": AGE, "group": "customer_id"}, "split by both"),
        (customers().assign(shop=["a", "b"] * 150), {"time": "shop"}, "--type shop=datetime"),
        (customers().assign(year=2024), {"time": "year"}, "never changes"),
        (customers(), {"series": "customer_id"}, "table-classification takes no --series"),
        (customers(), {"kind": "clustering"}, "takes no target"),
        (customers(), {"tests": customers().drop(columns=TARGET)}, "test.csv lacks the target"),
        (customers(), {"tests": customers().drop(columns=AGE)}, "test.csv lacks columns"),
        (traffic().drop(columns="at"), FORECAST, "no column that is read as dates"),
        (traffic().assign(end=lambda frame: frame["at"]), FORECAST, "several columns of dates"),
        (traffic(), FORECAST | {"drop": ("cell",)}, "cannot be left out"),
        (traffic()[100:], FORECAST | {"tests": traffic()[:100]}, "after the first test row"),
    ],
)
def test_a_split_that_cannot_be_made_is_refused(split, frame, goal, cause):
    with pytest.raises(Refusal, match=cause):
        split(frame, **goal)


def test_too_few_groups_are_an_error(split):
    table, _ = split(customers().assign(shop=["a", "b", "c"] * 100), group="shop")
    assert "too few groups" in check_table(table, Goal(target=TARGET, group="shop")).problems[0].message


def test_a_series_without_rows_is_told_so_and_not_that_it_lacks_dates(read):
    check = check_table(read("at,cell,load\n"), Goal(**FORECAST))
    assert "has no rows" in check.problems[0].message


def test_a_counter_can_be_the_time(split):
    assert (
        held(split(customers().assign(step=range(300)), time="step")).tolist() == [False] * 255 + [True] * 45
    )


@pytest.mark.parametrize("kind", ["clustering", "anomaly-detection"])
def test_without_a_target_each_side_has_its_share_of_every_rows_copies(split, kind):
    frame, goal = combinations(), {"target": None, "kind": kind}
    first = split(frame, **goal)
    for _, tested in held(first).groupby([frame["plan"], frame["region"]]):
        assert tested.sum() == pytest.approx(0.15 * len(tested), abs=1)
    assert held(split(combinations(900), first, **goal))[:600].equals(held(first))
    # A dataset without a goal is stored with its copies together, and is dealt for each training.
    assert cut_for_goal(first[0], Goal(**goal), split(frame, target=None)[1]).equals(first[1])
    alone = customers().drop_duplicates(AGE)
    assert held(split(alone, **goal)).equals(held(split(alone, target=None)))


def test_without_a_target_the_copies_of_the_users_test_rows_are_learned_from(split):
    frame, goal = combinations(), {"target": None, "kind": "clustering"}
    first = split(frame[:100], tests=frame[100:120], **goal)
    for version in (first, split(frame, first, own_test=True, **goal)):
        assert np.flatnonzero(held(version)).tolist() == list(range(100, 120))
