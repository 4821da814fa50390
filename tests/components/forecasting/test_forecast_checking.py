import numpy as np
import pandas as pd
import pytest

from noria_components.kinds.forecasts import FORECASTING
from noria_components.training.options import Options

HOURS = pd.date_range("2023-10-20", periods=300, freq="h")
BERLIN = pd.date_range("2023-10-20", periods=300, freq="h", tz="Europe/Berlin")
EVENTS = HOURS[0] + pd.to_timedelta(np.random.default_rng(0).integers(1, 9000, 300).cumsum(), unit="s")


def series(times=HOURS, **columns):
    return pd.DataFrame({"time": times, "y": np.arange(len(times)) % 24 + 0.5} | columns)


@pytest.fixture
def said(read):
    def said(frame, **options):
        table, goal, _ = read(frame)
        problems = FORECASTING.check(table, goal, Options(**options)).problems
        return [f"{problem.severity}: {problem.message}" for problem in problems]

    return said


def test_a_clean_series_gets_only_its_step_and_its_horizon(said):
    assert said(series()) == [
        "note: One series from 2023-10-20 to 2023-11-01 11:00:00, in steps of 1 hour.",
        "note: The forecast reaches 24 steps ahead. --horizon sets another.",
    ]


@pytest.mark.parametrize(
    ("frame", "options", "expected"),
    [
        (series()[::-1], {}, "note: The rows are not in order of time"),
        (series().drop([9, 50, 51]), {}, 'note: "y" has no value at 3 steps. The longest gap, of 2 steps'),
        (series().drop(range(50, 150)), {}, 'warning: "y" has no value at 100 steps'),
        (series(HOURS.insert(5, HOURS[5])), {}, "note: Found 1 row on the same step as another"),
        (series(HOURS.insert(5, pd.NaT)), {}, 'warning: "time" is empty in 1 row'),
        (
            series(HOURS + pd.to_timedelta(60 * (np.arange(300) == 7), "s")),
            {},
            "note: Found 1 time between the steps",
        ),
        (
            series(HOURS.as_unit("s").astype(int)),
            {},
            'note: "time" has offsets or is Unix time, and is read in UTC',
        ),
        (series(BERLIN), {}, 'note: "time" has offsets or is Unix time, and is read in UTC'),
        (
            series(BERLIN.tz_localize(None)),
            {},
            "note: 2023-10-29 02:00:00 occurs twice, as when daylight saving",
        ),
        (series(BERLIN), {"timezone": "Europe/Berlin"}, "note: 2023-10-29 02:00:00 occurs twice"),
        (series(load=np.arange(300) / 7), {}, 'note: Left out: "load"'),
        (pd.concat([series(shop="a"), series(HOURS[:99], shop="b")]), {}, 'note: Some series end early: "b"'),
        (
            series(HOURS.repeat(2), cell=["a", "b"] * 300),
            {},
            'error: 300 rows repeat the time of another, and "cell"',
        ),
        (series(shop=["a b"] * 299 + ["A\xa0b"]), {}, "warning: Some names differ only in case or spacing"),
        (series(EVENTS), {}, 'error: The times in "time" come at uneven distances'),
        (series(HOURS[:9]), {}, "error: The longest series has 7 values before the test rows"),
        (series(), {"horizon": 100}, "error: The longest series has 255 values"),
        (series(), {"horizon": 5000}, "error: The horizon is limited to 1,000"),
        (series(y=4), {}, 'error: The target "y" never changes'),
        (series(y=None), {}, 'error: No row has a time and a value for "y"'),
        (series(), {"known": ["y"]}, 'error: "y" is the time, the series, the target or dropped'),
        (series(due=HOURS), {"known": ["due"]}, 'error: The known input "due" is neither'),
    ],
)
def test_what_is_odd_about_a_series_is_named(said, frame, options, expected):
    found = said(frame, **options)
    assert any(line.startswith(expected) for line in found), found
    assert sum(line.startswith("error") for line in found) == expected.startswith("error")


def test_a_file_in_order_is_not_called_unsorted_for_the_hour_that_repeats(said):
    quarters = pd.date_range("2023-10-27", periods=400, freq="15min", tz="Europe/Berlin").tz_localize(None)
    assert not any("not in order" in line for line in said(series(quarters)))


def test_the_test_rows_are_the_latest_values_of_all_series_whatever_future_rows_follow(read):
    frame = pd.concat([series(shop="a"), series(shop="b")])
    table, _, items = read(frame.assign(y=frame["y"].where(frame["time"] < HOURS[200])))
    assert ((items["split"] == "test") == (table.frame["time"] >= HOURS[170])).all()
