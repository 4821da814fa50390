import subprocess
import sys
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from noria_components.runtime import InputError

FRIDAY = {"time": "2023-09-01", "shop": "007", "offer": "no"}


def values(model, *rows):
    return [answer["value"] for answer in model.predict(rows)]


def hours(first, last):
    """Berlin's clock, on which every day is alike."""
    times = pd.date_range(first, last, freq="h", tz="Europe/Berlin")
    return pd.DataFrame({"time": times, "y": 100.0 + 10 * times.hour})


def test_future_times_suffice_and_each_series_keeps_its_scale(trained):
    rows = [FRIDAY | change for change in ({}, {"shop": "big"}, {"offer": "yes"}, {"time": "2023-09-02"})]
    assert values(trained.model, *rows[:2]) == pytest.approx([10, 90_000], rel=0.08)
    assert values(trained.model, *rows[2:]) == pytest.approx([15, 20], rel=0.12)
    answer = trained.model.predict(rows[:1])[0]
    assert 8 < answer["lower"] < answer["value"] < answer["upper"] < 12


def test_a_row_without_a_time_gets_the_horizon_that_its_times_would_get(trained):
    plain, offered = trained.model.predict([{"shop": "late", "offer": offer} for offer in ("no", "yes")])
    times = [step.pop("time") for step in plain["forecast"]]
    assert times == [f"2023-09-0{day}" for day in range(1, 8)]
    rows = [{"time": time, "shop": "late", "offer": "no"} for time in times]
    assert values(trained.model, *rows[::-1]) == pytest.approx(
        [one["value"] for one in plain["forecast"][::-1]]
    )
    assert plain["value"] == plain["forecast"][0]["value"] < offered["value"] / 1.3


@pytest.mark.parametrize(("shop", "novel"), [("007", 0), ("new", 62)])
def test_fresh_history_moves_the_forecast_also_of_a_series_that_is_new(trained, sales, shop, novel):
    history = sales(shop, 4_000, "2024-03-01", "2024-04-30").sample(frac=1, random_state=0).to_dict("records")
    unseen = Counter()
    asked, *echoed = trained.model.predict(
        [{"time": "2024-05-04", "shop": shop, "offer": "no"}, *history], unseen
    )
    assert asked["value"] == pytest.approx(8_000, rel=0.1)
    assert echoed == [dict.fromkeys(("value", "lower", "upper"), row["y"]) for row in history]
    assert unseen["shop"] == novel


def test_intervals_widen_after_the_model_has_been_wrong(trained, sales):
    calm = sales("new", 100, "2024-01-01", "2024-04-30")
    wild = calm.assign(y=calm["y"] * np.append(np.ones(len(calm) - 14), np.tile([0.6, 1.4], 7)))
    asked = {"shop": "new", "offer": "no"}
    answers = [trained.model.predict([asked, *one.to_dict("records")])[0] for one in (calm, wild)]
    narrow, wide = (answer["upper"] - answer["lower"] for answer in answers)
    assert wide > 3 * narrow > 0


def test_one_value_of_a_new_series_gives_an_interval_with_room_in_it(trained):
    answer = trained.model.predict([FRIDAY | {"shop": "new", "y": 50}, {"shop": "new", "offer": None}])[1]
    assert answer["lower"] < 49 < 51 < answer["upper"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (
            FRIDAY | {"time": "2023-09-08"},
            "Row 2 lies 8 steps after the last value of '007', that of 2023-08-31",
        ),
        (FRIDAY | {"time": "2020-01-01"}, "the model holds no earlier value of '007'"),
        (FRIDAY | {"shop": 7}, "Row 2 cannot be forecast: the model holds no earlier value of '7'"),
        (FRIDAY | {"shop": None}, 'Row 2 has no value for "shop"'),
        ({"shop": None, "offer": "no"}, 'Row 2 has no value for "shop"'),
        (FRIDAY | {"time": "2023-09-01T15:00"}, "is not one of the model's steps of 1 day"),
        (FRIDAY | {"time": "2023-09-01T00:00+08:00"}, "learned from times without a zone"),
        (FRIDAY | {"time": "soon"}, "Row 2, column \"time\": 'soon' is not a date"),
        (FRIDAY | {"y": "many"}, "Row 2, column \"y\": 'many' is not a number"),
        (FRIDAY | {"y": 1e200}, "is too large"),
        (FRIDAY | {"time": None, "y": 3}, 'has a value for "y", but none for "time"'),
        ({"time": "2023-09-01", "shop": "007"}, 'Row 2 has no column "offer"'),
    ],
)
def test_a_row_that_cannot_be_answered_is_named(trained, row, message):
    with pytest.raises(InputError) as refusal:
        trained.model.predict([FRIDAY | {"shop": "big"}, row])
    assert message in str(refusal.value)


def test_the_runtime_needs_no_training_library(trained):
    code = (
        "import sys; from noria_components.runtime import load_model; load_model(sys.argv[1]);"
        "print({'pandas', 'torch', 'sklearn', 'lightgbm', 'optuna'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, trained.outputs / "model"]) == b"set()\n"


@pytest.mark.parametrize("with_offsets", [False, True])
def test_forecasts_follow_the_local_clock_through_both_changes(forecaster, with_offsets):
    frame = hours("2023-10-15", "2023-10-28 23:00")
    if not with_offsets:
        frame["time"] = frame["time"].dt.tz_localize(None)
    model = forecaster(frame, algorithms=("seasonal-naive",), timezone="Europe/Berlin").model
    spring = hours("2024-03-25", "2024-03-30 23:00").to_dict("records")
    for history, first in (([], "2023-10-29"), (spring, "2024-03-31")):
        expected = pd.date_range(first, periods=24, freq="h", tz="Europe/Berlin")
        forecast = model.predict([*history, {}])[-1]["forecast"]
        assert [step["time"] for step in forecast] == [time.isoformat() for time in expected]
        assert [step["value"] for step in forecast] == pytest.approx(100 + 10 * np.array(expected.hour))
    same = ["2023-10-29T09:00", "2023-10-29T08:00Z", "2023-10-29T16:00+08:00"]
    assert values(model, *({"time": time} for time in same)) == pytest.approx([190] * 3)


def test_times_with_offsets_and_no_zone_are_forecast_in_utc(forecaster):
    model = forecaster(hours("2023-06-01", "2023-06-10 23:00"), algorithms=("seasonal-naive",)).model
    assert model.predict([{}])[0]["forecast"][0]["time"] == "2023-06-10T22:00:00+00:00"
    assert values(model, {"time": "2023-06-11T09:00+02:00"}) == pytest.approx([190])


def test_monday_follows_friday_and_a_null_input_takes_the_training_files_future(forecaster):
    days = pd.bdate_range("2024-01-01", "2024-06-03")
    price = np.append(np.random.default_rng(0).uniform(1, 2, len(days) - 1), 1.0)
    frame = pd.DataFrame({"time": days, "price": price, "y": np.append(100 - 30 * price[:-1], np.nan)})
    model = forecaster(frame, known=("price",)).model
    first = model.predict([{"price": None}])[0]["forecast"][0]
    assert (first["time"], first["value"]) == ("2024-06-03", pytest.approx(70, abs=1))
    assert values(model, {"time": "2024-06-03", "price": "2"}) == pytest.approx([40], abs=1)
    with pytest.raises(InputError, match=r"steps of 1 working day\. Closest: 2024-06-03"):
        model.predict([{"time": "2024-06-01", "price": 1}])
