"""What a dataset remembers of how it is split, and what a training then gets."""

import pytest

from noria_core.database.tables import Training
from noria_core.errors import Refusal
from noria_pipelines.datasets.catalogue import change_dataset
from noria_pipelines.datasets.contracts import read_validation
from noria_pipelines.datasets.lookup import get_version
from noria_pipelines.datasets.records import DatasetChange
from noria_pipelines.datasets.versions import load_content
from noria_pipelines.runs.control import create_training
from noria_pipelines.runs.records import RunRequest
from noria_pipelines.runs.train import training_content, training_job
from tests.furniture import add_dataset, add_version, uploaded
from tests.people import person
from tests.samples import customers, saved, traffic


def test_own_test_rows_stay_the_test_rows_and_a_replacement_must_bring_them(context, tmp_path):
    frame = customers(90)
    tests = uploaded(context, saved(frame[50:60], tmp_path / "test.csv"))
    assert add_dataset(context, saved(frame[:50], tmp_path / "a.csv"), test_upload=tests).own_test
    add_version(context, saved(frame[60:], tmp_path / "b.csv"))
    items = load_content(context, get_version(context, "churn")).items
    assert items["split"].tolist() == ["train"] * 50 + ["test"] * 10 + ["train"] * 30
    with pytest.raises(Refusal, match="Give it again with --test"):
        add_version(context, tmp_path / "b.csv", replace=True)
    with pytest.raises(Refusal, match="chosen without --group"):
        add_version(context, tmp_path / "b.csv", replace=True, group="customer_id")


def test_later_times_and_new_series_keep_the_contract(context, tmp_path):
    goal = {"target": "load", "kind": "forecasting", "series": "cell"}
    assert add_dataset(context, saved(traffic(50), tmp_path / "a.csv"), **goal).time == "at"
    later = traffic(80, ("north", "east"))[100:].eval("load = load * 3")
    add_version(context, saved(later, tmp_path / "b.csv"))
    report = read_validation(context, "churn")
    assert (report.passed, list(report.warnings)) == (True, [])


def test_a_table_without_a_goal_serves_the_kinds_that_need_no_target(portal, context, tmp_path):
    add_dataset(context, saved(traffic(100, ["north"]), tmp_path / "a.csv"), "load", target=None)
    for asked, cause in (
        ({"kind": "forecasting"}, "has no target"),
        ({"kind": "clustering", "horizon": 3}, "takes no --horizon"),
        ({"kind": "clustering", "label": True}, "waits for no labels"),
        ({"kind": "clustering", "group": "cell"}, "takes no --group"),
    ):
        with pytest.raises(Refusal, match=cause):
            create_training(context, RunRequest(dataset="load", **asked), start=False)

    browser = portal.signed_in(person(context, "developer"))
    form = browser.get("/w/default/new-training?dataset=load&kind=anomaly-detection").text
    assert [name for name in ("alarm_rate", "series", "horizon", "votes") if f'name="{name}"' in form] == [
        "alarm_rate",
        "series",
    ]
    request = RunRequest(dataset="load", kind="anomaly-detection", alarm_rate=0.05)
    training = create_training(context, request, start=False)
    assert training.options.given() == ["alarm_rate"]
    items = training_content(context, context.get(Training, training.id)).items
    assert items["split"].tolist() == ["train"] * 85 + ["test"] * 15


def test_neither_a_time_nor_a_series_can_be_sensitive(portal, context, tmp_path):
    file = saved(traffic(50), tmp_path / "a.csv")
    goal = {"target": None, "kind": "anomaly-detection", "series": "cell"}
    with pytest.raises(Refusal, match='"cell" cannot be masked'):
        add_dataset(context, file, "load", sensitive=("cell",), **goal)
    assert add_dataset(context, file, "load", **goal).time == "at"
    for column in ("at", "cell"):
        with pytest.raises(Refusal, match=f'"{column}" cannot be masked'):
            change_dataset(context, "load", DatasetChange(sensitive=(column,)))

    # Without a goal, only a training says what the columns are for.
    add_dataset(context, file, "plain", target=None, sensitive=("at",))
    training = create_training(context, RunRequest(dataset="plain", **goal), start=False)
    with pytest.raises(Refusal, match='"at" cannot be masked'):
        training_job(context, training.id)
