import numpy as np
import pandas as pd
import pytest

from noria_components.runtime.periods import period_start
from noria_components.series.steps import find_cadence


def seconds(times):
    return pd.DatetimeIndex(times).as_unit("s").to_numpy().astype(np.int64)


def cadence_of(times):
    return find_cadence(times, np.diff(times))


@pytest.mark.parametrize(
    ("frequency", "step", "cycles"),
    [
        ("10s", "10 seconds", (6, 360)),
        ("5min", "5 minutes", (288, 2016)),
        ("55min", "55 minutes", ()),
        ("h", "1 hour", (24, 168)),
        ("D", "1 day", (7, 364)),
        ("B", "1 working day", (5,)),
        (pd.offsets.CustomBusinessDay(weekmask="Sun Mon Tue Wed Thu Sat"), "1 working day", (6,)),
        ("W-WED", "1 week", (52,)),
        ("28D", "4 weeks", (13,)),
        ("MS", "1 month", (12,)),
        ("ME", "1 month", (12,)),
        (pd.DateOffset(months=1), "1 month", (12,)),
        ("QS-FEB", "3 months", (4,)),
        ("QE", "3 months", (4,)),
        ("YS", "12 months", ()),
        ("YE", "12 months", ()),
    ],
)
def test_the_step_is_found_in_spite_of_gaps_and_continues_the_calendar(frequency, step, cycles):
    times = seconds(pd.date_range("1961-03-20 06:00", periods=100, freq=frequency))
    cadence = cadence_of(np.delete(times[:60], [5, 20, 21, 22]))
    assert (cadence.spell(), cadence.cycles) == (step, cycles)
    assert (cadence.times(cadence.positions(times[:1]) + np.arange(100)) == times).all()
    assert (np.diff(cadence.positions(times)) == 1).all()


def test_a_clock_that_wavers_keeps_one_row_on_each_step():
    times = 1_700_000_100 + 300 * np.arange(500) + np.random.default_rng(0).integers(-12, 13, 500)
    cadence = cadence_of(times)
    assert cadence.spell() == "5 minutes"
    assert (np.diff(cadence.positions(times)) == 1).all()


@pytest.mark.parametrize(("frequency", "step"), [("D", "1 day"), ("B", "1 working day"), ("MS", "1 month")])
def test_local_midnights_that_were_moved_to_utc_stay_one_step_apart(frequency, step):
    local = pd.date_range("2023-03-01", periods=90, freq=frequency, tz="Europe/Berlin")
    times = seconds(local.tz_convert(None))
    cadence = cadence_of(times)
    assert cadence.spell() == step
    assert (np.diff(cadence.positions(times)) == 1).all()


def test_periods_are_read_as_their_start():
    spellings = ["2024-04", "2024/4", "202404", "2024年4月", "2024M04", "2024Q2", "2024-q2"]
    assert {period_start(text) for text in spellings} == {"2024-04-01"}
    assert period_start("1949") == "1949-01-01"
    assert period_start("2024013109") == period_start("202401310900") == "2024-01-31T09:00:00"
    assert not any(map(period_start, ["2024-13", "2024-04-01", "20240401", "45000", "2024Q5", "April"]))
