"""What the next version learns from the logged rows, is tested on, and is then watched against."""

import shutil
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from noria_components.labels.answers import Shape
from noria_components.runtime import load_model
from noria_components.tables.schema import Goal
from noria_components.tables.splits import cut_for_goal
from noria_components.training.evaluation import rows_of
from noria_components.training.records import TrainingSpec
from noria_components.training.training import train
from noria_core.database.base import now
from noria_core.database.tables import Assignment, Training
from noria_core.nodes.head import enrol_head
from noria_core.paging import Paging
from noria_pipelines.datasets.lookup import get_version
from noria_pipelines.datasets.versions import load_content
from noria_pipelines.features.joining import completed
from noria_pipelines.features.records import NewFeatureSet
from noria_pipelines.features.sets import create_feature_set
from noria_pipelines.loop.rows import with_rows, with_truth
from noria_pipelines.market.listings import live_folder
from noria_pipelines.monitoring import monitors
from noria_pipelines.monitoring.records import Watch
from noria_pipelines.predictions.reading import logged
from noria_pipelines.runs import ledger
from noria_pipelines.runs.ingest import ingest
from noria_pipelines.runs.train import training_content, training_job
from noria_pipelines.runs.validate import validate
from tests.furniture import add_dataset, uploaded
from tests.listings import add_listing
from tests.logged import log_calls
from tests.monitored import look
from tests.pipelines.loop.conftest import Looping, members
from tests.pipelines.test_features import EVENTS, ORDERS, QUICK, SPENDING
from tests.samples import saved
from tests.serving.models import AGE, ROW


@pytest.mark.parametrize(
    ("role", "column", "least", "most"),
    [
        ("time", "seen", 60, 60),
        ("time", "number", 8, 30),
        ("group", "number", 8, 30),
        ("group", "seen", 8, 30),
        ("test_upload", None, 8, 30),
    ],
)
def test_logged_rows_are_both_learned_from_and_tested(context, tmp_path, role, column, least, most):
    frame = members(800).assign(seen=pd.date_range("2020-01-01", periods=800), number=np.arange(800) // 4)
    options = {role: column or uploaded(context, saved(frame[780:], tmp_path / "tests.csv"))}
    add_dataset(context, saved(frame[:780], tmp_path / "a.csv"), target="y", **options)
    scene_id, began = add_listing(context).scene_id, now() - timedelta(hours=1)
    for call in range(120):
        at = began + timedelta(seconds=call)
        log_calls(context, scene_id, [ROW | {AGE: call + 0.25}], ["NA"], ["007"], at=at)
    version, calls = get_version(context, "churn"), list(logged(context, scene_id, with_truth=True))
    content = with_rows(load_content(context, version), version.dataset, calls)
    content, _ = with_truth(content, version.dataset, calls, Shape.CLASS)
    is_test = content.items["split"] == "test"
    assert least <= is_test[-120:].sum() <= most
    if least == most:
        assert list(is_test) == [False] * 840 + [True] * 60
    # A training cuts again.
    assert cut_for_goal(content.table, Goal(**version.dataset.goal), content.items).equals(content.items)


def test_a_model_with_features_and_regions_is_watched_and_gathered_for(context, tmp_path):
    enrol_head(context.settings)
    add_dataset(context, saved(EVENTS.drop(columns="phone"), tmp_path / "e.csv"), "events", target=None)
    create_feature_set(context, NewFeatureSet(**SPENDING))
    listing = add_listing(context, "orders", kind="table-regression")
    orders = ORDERS.assign(shop=np.resize(["north", "south"], len(ORDERS)))
    asked = {"upload": uploaded(context, saved(orders, tmp_path / "orders.csv")), "target": "value", **QUICK}
    asked |= {"drop": ["customer", "at"], "features": ["spending"], "region": "shop", "time": "at"}
    first = context.get(Training, ingest(context, "manual", asked))
    validate(context, first.id)
    training_job(context, first.id)
    shard, content = ledger.job_shard(context, first), training_content(context, first)
    places = {"outputs": shard.outputs, "checkpoint": tmp_path, "on_progress": lambda _: None}
    result = train(content.table, content.items, TrainingSpec(**shard.spec()), **places)
    context.update(first, state="trained", model_version=1, scores=result.test.model_dump(mode="json"))
    shutil.copytree(shard.outputs / "model", folder := live_folder(context, listing), dirs_exist_ok=True)
    model, scene = load_model(folder), Looping(context, listing, trained=True)

    # Callers send a key and a shop, and the log has what was looked up for them.
    monitors.start_monitor(context, "orders", Watch(window=60))
    sent = pd.DataFrame({"customer": np.resize(EVENTS["customer"].unique(), 60), "shop": "east"})
    rows = rows_of(completed(context, model.manifest, sent))
    log_calls(context, scene.id, rows, model.predict(rows), [row["spend"] * 3 for row in rows[:55]])
    look(context, listing.scene)
    assert monitors.describe_monitor(context, "orders").failure is None
    (window,) = monitors.list_windows(context, "orders", Paging()).items
    drifted = {shift.name: shift.drifted for shift in window.findings.shifts}
    assert drifted == {"shop": True, "spend": False, "value": False}

    cycle = scene.gather(labels=3)
    context.update(context.get(Assignment, cycle.assignment), state="finished")
    second = context.get(Training, scene.turn().training)
    validate(context, ingest(context, second.dag_run_id, {}))
    training_job(context, second.id)
    spec = TrainingSpec(**ledger.job_shard(context, second).spec())
    assert (set(spec.inputs), spec.options.region) == ({"shop", "spend"}, "shop")
    added = training_content(context, context.get(Training, second.id)).table.frame[len(orders) :]
    assert ("spend" in scene.rows(), len(added), set(added["shop"])) == (False, 58, {"east"})
    assert list(added["spend"][:55] * 3) == list(added["value"][:55])
