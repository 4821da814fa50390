from collections import Counter

import numpy as np
import pandas as pd
import pytest

from noria_components.anomalies.alarms import worst_first
from noria_components.anomalies.seasons import History, choose_season
from noria_components.kinds.anomalies import ANOMALY_DETECTION
from noria_components.runtime import InputError
from noria_components.runtime.cadence import HOUR, Cadence
from noria_components.training.evaluation import rows_of
from tests.sheets import scores_on
from tests.unsupervised import checked, machines, traffic, train

KIND = ANOMALY_DETECTION.name
STRETCH = slice(800, 830)


def cells(days, seed=0):
    parts = [traffic(days, level, seed + level).assign(cell=f"c{level}") for level in (10, 1000)]
    return pd.concat(parts, ignore_index=True)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    frame = cells(28).drop(index=range(100, 110)).sample(frac=1, random_state=0)
    return train(tmp_path_factory.mktemp("series"), frame, KIND, series="cell", trials=4)


@pytest.fixture
def later():
    """The small cell, over the weeks after the training."""
    return traffic(42, 10, seed=7).assign(cell="c10")[672:]


def test_later_rows_of_each_series_raise_few_alarms(trained):
    frame = cells(70, seed=3).query("time >= '2024-01-29'")
    rates = (trained.answers(frame)["label"] == "anomaly").groupby(frame["cell"]).mean()
    assert rates.max() < 0.03
    assert trained.model.predict([trained.model.manifest.example])[0]["score"] < 1
    assert trained.result.test.loss < trained.result.baseline.loss
    sheet = ANOMALY_DETECTION.evaluate(trained.model, trained.table, trained.items, trained.spec)
    assert (scores_on(sheet), set(trained.items["split"].iloc[sheet.rows])) == (trained.result.test, {"test"})


@pytest.mark.parametrize(
    "spoil",
    [
        lambda mb: mb + 1,
        lambda mb: mb + np.random.default_rng(0).normal(0, 1, len(mb)),
        lambda mb: np.roll(mb, 12),
        lambda mb: mb * 0 + 10,
    ],
    ids=["shift", "variance", "out of season", "stuck"],
)
def test_a_stretch_within_the_series_range_is_found(trained, later, spoil):
    later.loc[STRETCH, "mb"] = spoil(later.loc[STRETCH, "mb"])
    assert (trained.answers(later).loc[STRETCH, "label"] == "anomaly").mean() > 0.3


def test_a_score_depends_only_on_earlier_rows_of_its_own_series(trained, later):
    whole = trained.answers(later)
    other = later.assign(cell="c1000", mb=5.0).set_axis(later.index + 9999)
    mixed = pd.concat([later[:200], other]).sample(frac=1, random_state=0)
    assert trained.answers(mixed).loc[later.index[:200]].equals(whole[:200])


@pytest.mark.parametrize(
    ("row", "label"),
    [
        ({"time": "2024-02-01T06:00", "mb": 15}, "normal"),
        ({"time": "2024-02-01T18:00", "mb": 15}, "anomaly"),
        ({"time": "2024-02-01T18:00", "mb": None}, "normal"),
        ({"time": None, "mb": 15}, "normal"),
        ({"time": None, "mb": 1e6}, "anomaly"),
    ],
)
def test_a_row_alone_is_judged_by_its_place_in_the_season(trained, row, label):
    assert trained.model.predict([{"cell": "c10"} | row])[0]["label"] == label


def test_a_new_series_is_counted_and_compared_with_the_range_of_all(trained, later):
    unseen, rows = Counter(), rows_of(later[:2].assign(cell="new", mb=[500, 9000]))
    assert [one["label"] for one in trained.model.predict(rows, unseen)] == ["normal", "anomaly"]
    assert unseen == {"cell": 2}


def test_each_incident_has_its_turn_before_any_has_a_second(trained, later):
    later.loc[STRETCH, "mb"] += 50
    later.loc[750, "mb"] += 3
    first = later.index[worst_first(trained.model, later)]
    assert 800 <= first[0] <= 830
    assert first.get_loc(750) < 8 < 25 < len(first)


def test_a_trend_is_no_anomaly_and_labels_stay_out_of_what_is_usual(tmp_path):
    frame = traffic(40).assign(mb=lambda rows: rows["mb"] + np.arange(len(rows)), label=None)
    frame.loc[[200, 400, 650], ["mb", "label"]] = 5000, "anomaly"
    trained = train(tmp_path, frame[:720], KIND, "label")
    alarms = trained.answers(frame)["label"] == "anomaly"
    assert alarms[[200, 400, 650]].all()
    assert alarms[720:].mean() < 0.04
    assert trained.result.test.values["labelled_recall"] == 1


@pytest.mark.parametrize(("period", "found"), [(24, 24), (168, 168), (37, 37), (None, 1)])
def test_the_season_is_found(period, found):
    steps, noise = np.arange(1200), np.random.default_rng(0).normal(size=1200)
    values = noise / 4 + (steps % period < period / 3) if period else noise.cumsum()
    history = History(values[:, None], np.zeros(1200, dtype=int), steps)
    assert choose_season(history, Cadence(count=HOUR), 1).period == found


@pytest.mark.parametrize(
    ("frame", "series", "severity", "message"),
    [
        (cells(3), None, "warning", "pass --series cell"),
        (cells(1), "cell", "error", "longest series has 24 rows"),
        (cells(3).drop(columns="mb"), "cell", "error", "needs a column of numbers"),
        (traffic(3).drop(index=[5, 6]), None, "note", "Found 1 gap"),
        (machines(72).assign(time=traffic(3)["time"]), None, "note", 'Left out: "site"'),
    ],
)
def test_the_check_says_how_the_times_are_read(frame, series, severity, message):
    problems = checked(frame, KIND, series=series)[2].problems
    assert any(message in one.message for one in problems if one.severity == severity)


def test_a_request_may_write_its_time_as_a_file_does(trained):
    rows = [{"time": time, "cell": "c10", "mb": 11} for time in ("2024013009", "2024-01-30T09:00")]
    assert trained.model.predict(rows[:1]) == trained.model.predict(rows[1:])


def test_an_offset_is_converted_only_where_the_clock_of_the_series_is_known(trained, tmp_path):
    row = {"time": "2024-02-01T14:00+08:00", "cell": "c10", "mb": 15}
    with pytest.raises(InputError, match="learned from times without a zone"):
        trained.model.predict([row])
    in_utc = traffic(7, 10).assign(time=lambda rows: rows["time"].dt.tz_localize("UTC"))
    model = train(tmp_path, in_utc, KIND, trials=1, algorithms=("level",)).model
    assert model.predict([row]) == model.predict([row | {"time": "2024-02-01T06:00"}])
    assert model.predict([row | {"time": "2024-02-01T02:00+08:00"}])[0]["label"] == "anomaly"
