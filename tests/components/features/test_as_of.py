"""The join for training and the lookup for calls, held to a naive join and so to each other."""

import tempfile
from datetime import datetime, timedelta
from pathlib import Path
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from noria_components.features.joining import Timeline, as_of
from noria_components.features.lookup import Completer
from noria_components.features.records import Features, Lookup
from noria_components.features.store import write_store
from noria_components.runtime import InputError
from noria_components.tables.schema import Column
from noria_components.training.evaluation import rows_of

# Berlin's clocks go back at 03:00 on this day.
START = datetime.fromisoformat("2024-10-27")
KEY, TIME = Column(name="who", type="category"), Column(name="at", type="datetime")
KEYS = st.sampled_from(["007", "7", "客户", None])
TIMES = st.builds(
    lambda hours, extra: START + timedelta(hours=hours, microseconds=extra),
    st.integers(0, 9),
    st.integers(0, 1),
)
ZONES = st.sampled_from(["UTC", "Asia/Shanghai", "Europe/Berlin"])


def timeline(points, zone="UTC", key_type="str", **columns):
    keys, times = [key for key, _ in points], [time for _, time in points]
    cells = {"who": pd.Series(keys, dtype=key_type), "at": pd.Series(times, dtype="datetime64[us]")}
    return Timeline(pd.DataFrame(cells | columns), "who", "at", zone)


def completer(folder, history, zone="UTC", max_age_hours=None):
    lookup = Lookup(name="set", key=KEY, columns=("x",), max_age_hours=max_age_hours)
    write_store(folder / lookup.file, history.stored(lookup.columns))
    manifest = SimpleNamespace(inputs=[Column(name="x", type="number")], na=())
    return Completer(manifest, Features(time=TIME, timezone=zone, sets=(lookup,)), folder)


def naive(events, their_zone, key, time, zone, max_age_hours):
    """The place of the event."""

    def moment(clock, name):
        return clock - ZoneInfo(name).utcoffset(clock)

    ages = {
        place: moment(time, zone) - moment(then, their_zone)
        for place, (other, then) in enumerate(events)
        if key and time and then and other == key
    }
    known = [
        place for place, age in ages.items() if timedelta() <= age <= timedelta(hours=max_age_hours or 99)
    ]
    return min(reversed(known), key=ages.get, default=None)


@given(
    events=st.lists(st.tuples(KEYS, TIMES | st.none()), max_size=40),
    rows=st.lists(st.tuples(KEYS, TIMES), min_size=10, max_size=20),
    zones=st.tuples(ZONES, ZONES),
    max_age_hours=st.none() | st.integers(1, 4),
)
def test_no_value_comes_from_the_future_and_none_that_was_known_is_missed(events, rows, zones, max_age_hours):
    expected = [{"x": naive(events, zones[0], *row, zones[1], max_age_hours)} for row in rows]
    history = timeline(events, zones[0], x=pd.Series(range(len(events)), dtype="float64"))
    asked = timeline(rows, zones[1])
    lookup = Lookup(name="set", key=KEY, columns=("x",), max_age_hours=max_age_hours)
    assert rows_of(as_of(asked, history, ["x"], lookup.max_age_us)) == expected
    with tempfile.TemporaryDirectory() as folder:
        called = completer(Path(folder), history, zones[1], max_age_hours)(rows_of(asked.frame))
    assert [{"x": row["x"]} for row in called] == expected


def test_a_key_read_as_a_number_meets_its_text_and_each_feature_keeps_its_type():
    cells = {"plan": pd.Series(["01", "02", None], dtype="str"), "since": pd.to_datetime([START] * 3)}
    history = timeline([("7.0", START), ("007", START), ("8", START)], **cells)
    rows = timeline([(7, START), (8, START), (7, None)], key_type="float64")
    found = as_of(rows, history, ["plan", "since"], 0)
    assert found.dtypes.equals(history.frame[["plan", "since"]].dtypes)
    assert rows_of(found) == [
        {"plan": "01", "since": START.isoformat()},
        {"plan": None, "since": START.isoformat()},
        {"plan": None, "since": None},
    ]


def test_a_call_is_of_now_unless_it_says_otherwise_and_its_own_values_win(tmp_path):
    events = [("a", START), ("a", START + timedelta(hours=9)), ("a", START.replace(year=2999))]
    complete = completer(tmp_path, timeline(events, "Asia/Shanghai", x=[1.0, 2.0, 3.0]), "Asia/Shanghai")
    sent = [{"who": "a"}, {"who": "a", "at": "2024-10-27T00:30:00Z", "x": None}, {"x": 0}, {"who": "b"}, 5]
    *rows, other = complete(sent)
    assert ([row["x"] for row in rows], other, sent[0]) == ([2, 1, 0, None], 5, {"who": "a"})
    assert rows[1]["at"] == "2024-10-27T08:30:00"
    assert complete([{"who": "a", "at": rows[0]["at"]}]) == rows[:1]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({}, 'Row 2 has no column "who"'),
        ({"who": ["a"]}, 'Row 2, column "who"'),
        ({"who": "a", "at": "soon"}, 'Row 2, column "at"'),
        ({"who": "a", "at": "0001-01-01T00:00+14:00"}, 'Row 2, column "at"'),
    ],
)
def test_a_bad_key_or_time_is_named(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        completer(tmp_path, timeline([("a", START)], x=[1.0]))([{"who": "a"}, row])
