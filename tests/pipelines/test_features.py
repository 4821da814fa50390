"""Feature sets, from their definition to a trained model's answers, with no service running."""

import pickle
import shutil

import pandas as pd
import pytest

from noria_components.runtime import load_model
from noria_components.tables.schema import ReadOptions
from noria_components.training.evaluation import rows_of
from noria_components.training.records import TrainingSpec
from noria_components.training.training import train
from noria_core.database.tables import Training
from noria_core.errors import Conflict, Refusal
from noria_core.nodes.head import enrol_head
from noria_pipelines.datasets.catalogue import change_dataset
from noria_pipelines.datasets.records import DatasetChange
from noria_pipelines.datasets.removal import delete_dataset
from noria_pipelines.features import joins, sets
from noria_pipelines.features.joining import completed, features_for
from noria_pipelines.features.lookup import get_set, store_of
from noria_pipelines.features.records import NewFeatureSet
from noria_pipelines.features.storing import refresh_stores
from noria_pipelines.local.prediction import predict_file
from noria_pipelines.market.listings import live_folder
from noria_pipelines.models.removal import drop_trainings
from noria_pipelines.predictions.reading import sensitive_columns
from noria_pipelines.runs import ledger
from noria_pipelines.runs.control import create_training
from noria_pipelines.runs.ingest import ingest
from noria_pipelines.runs.records import RunRequest
from noria_pipelines.runs.train import training_content, training_job
from noria_pipelines.runs.validate import validate
from tests.furniture import add_dataset, add_version, uploaded
from tests.listings import add_listing
from tests.people import person
from tests.pipelines.batches.conftest import finished, prepared
from tests.samples import saved

# Each customer's spending changes on the first of each month, and an order's value follows it.
EVENTS = pd.DataFrame(
    {
        "customer": f"{who:03}",
        "known": f"2024-0{month}-01",
        "spend": (who * 7 + month * 13) % 50,
        "phone": "1",
    }
    for who in range(20)
    for month in range(1, 7)
)
ORDERS = pd.DataFrame(
    {"customer": EVENTS["customer"], "at": EVENTS["known"].str[:-2] + "20", "value": EVENTS["spend"] * 1.5}
)
QUICK = {"budget": 1, "algorithms": ["linear"]}
SPENDING = {"name": "spending", "dataset": "events", "key": "customer", "time": "known"}


@pytest.fixture
def events(context, tmp_path):
    enrol_head(context.settings)
    add_dataset(context, saved(EVENTS, tmp_path / "events.csv"), "events", target=None, sensitive=("phone",))


def define(context, **changes):
    return sets.create_feature_set(context, NewFeatureSet(**SPENDING | changes))


def new_training(context, *features):
    request = RunRequest(dataset="orders", features=features)
    return context.get(Training, create_training(context, request, start=False).id)


@pytest.mark.usefixtures("events")
def test_a_training_a_batch_and_a_file_get_the_same_values(context, tmp_path):
    define(context)
    orders = saved(ORDERS, tmp_path / "orders.csv")
    # The file has no input of its own.
    asked = {"upload": uploaded(context, orders), "target": "value", "drop": ["customer", "at"], **QUICK}
    training = context.get(Training, ingest(context, "manual", asked | {"features": ["spending"]}))
    validate(context, training.id)
    training_job(context, training.id)
    shard, content = ledger.job_shard(context, training), training_content(context, training)
    frame = content.table.frame
    assert frame["spend"].tolist() == EVENTS["spend"].tolist()
    places = {"outputs": shard.outputs, "checkpoint": tmp_path, "on_progress": lambda _: None}
    train(content.table, content.items, TrainingSpec(**shard.spec()), **places)
    model = load_model(shard.outputs / "model")
    assert (model.manifest.lookup_only, set(model.manifest.example.values())) == ({"customer", "at"}, {None})
    (today,) = completed(context, model.manifest, frame[:1].drop(columns="at"))["at"]
    assert today.endswith("T00:00:00")
    expected = [answer["value"] for answer in model.predict(rows_of(frame))]
    assert len(set(expected)) > 10

    assert completed(context, model.manifest, frame.drop(columns="spend")).equals(frame)
    folder = live_folder(context, add_listing(context, kind="table-regression"))
    shutil.copytree(shard.outputs / "model", folder, dirs_exist_ok=True)
    _, *lines = predict_file(
        folder, orders, ReadOptions(), (), stores=context.settings.paths.features("default")
    )
    assert [line[0] for line in lines] == expected
    with pytest.raises(Refusal, match='row 1 must bring "spend"'):
        list(predict_file(folder, orders, ReadOptions(), ()))

    # A correction arrives. The batch that has begun and the training keep what they had.
    batch = prepared(context, dataset="orders")
    add_version(context, saved(EVENTS.assign(spend=0), tmp_path / "later.csv"), "events")
    refresh_stores(context.settings)
    assert set(completed(context, model.manifest, frame.drop(columns="spend"))["spend"]) == {0}
    assert [*map(float, finished(context, batch).split()[1:])] == expected
    assert training_content(context, training).table.frame.equals(frame)
    again = new_training(context, *joins.pinned(context, training))
    assert training_content(context, again).table.frame.equals(frame)
    fresh = new_training(context, *joins.unpinned(again))
    assert set(training_content(context, fresh).table.frame["spend"]) == {0}
    assert joins.pinned(context, fresh) == ("spending@2",)

    context.update(training, model_version=1)
    with pytest.raises(Conflict, match='Models depend on "spending": "orders"'):
        sets.delete_feature_set(context, "spending")


@pytest.mark.usefixtures("events")
def test_what_cannot_be_a_set_or_be_joined_is_refused(context, tmp_path):
    for change, cause in (
        ({"key": "custmer"}, 'Closest: "customer"'),
        ({"time": "phone"}, "--type phone=datetime"),
        ({"columns": ("known",)}, "only one of the key"),
        ({"columns": ("phone",)}, "is sensitive"),
    ):
        with pytest.raises(Refusal, match=cause):
            define(context, **change)
    assert define(context) == define(context)
    with pytest.raises(Conflict, match="another feature set"):
        define(context, max_age_hours=1)
    with pytest.raises(Conflict, match="cannot be masked"):
        change_dataset(context, "events", DatasetChange(sensitive=("phone", "spend")))

    define(context, name="twin")
    define(context, name="brief", max_age_hours=24)
    add_dataset(context, saved(ORDERS, tmp_path / "orders.csv"), "orders", target="value")
    for features, cause in (
        (["nothing"], "no feature set"),
        (["spending@9"], "no version 9"),
        (["spending", "spending@1"], "named twice"),
        (["spending", "twin"], 'both have "spend"'),
        (["brief"], "no values for any row"),
    ):
        with pytest.raises(Refusal, match=cause):
            training_content(context, new_training(context, *features))
    table = training_content(context, new_training(context)).table
    training = new_training(context, "spending")
    for lacking, cause in (("at", "Name the one with --time"), ("customer", "joined by that key")):
        columns = tuple(one for one in table.columns if one.name != lacking)
        with pytest.raises(Refusal, match=cause):
            features_for(context, training, type(table)(table.frame, columns))


@pytest.mark.usefixtures("events")
def test_a_set_outlives_a_broken_version_and_a_lost_store_and_holds_its_dataset(portal, context, tmp_path):
    browser = portal.signed_in(person(context, "developer"))
    browser.submit("/w/default/feature-sets", **SPENDING)
    store = store_of(context, "spending")
    before = store.read_bytes()
    # The portal hands the row to a worker process.
    assert pickle.loads(pickle.dumps(get_set(context, "spending"))).version.dataset.code == "events"

    add_version(context, saved(EVENTS.assign(spend=None), tmp_path / "gaps.csv"), "events", replace=True)
    store.unlink()
    refresh_stores(context.settings)
    shown = portal.owner.get("/api/v1/workspaces/default/feature-sets/spending").json()
    assert (shown["version"], shown["columns"], store.read_bytes()) == (1, ["spend"], before)
    assert "Version 2 is not in use" in browser.get("/w/default/feature-sets").text

    with pytest.raises(Conflict, match='Feature sets read "events"'):
        delete_dataset(context, "events")
    assert portal.owner.delete("/api/v1/workspaces/default/feature-sets/spending").status_code == 204
    assert not store.exists()


@pytest.mark.usefixtures("events")
def test_the_log_masks_a_sensitive_key_and_no_deletion_unmasks_it(context, tmp_path):
    define(context)
    add_dataset(context, saved(ORDERS.assign(ssn="x"), tmp_path / "orders.csv"), "orders", target="value")
    joins.settle(context, training := new_training(context, "spending"))
    assert sensitive_columns(context, training.scene_id) == set()
    change_dataset(context, "events", DatasetChange(sensitive=("phone", "customer")))
    assert sensitive_columns(context, training.scene_id) == {"customer"}
    new_training(context)
    drop_trainings(context, [training])
    change_dataset(context, "orders", DatasetChange(sensitive=("ssn",)))
    delete_dataset(context, "orders")
    assert sensitive_columns(context, training.scene_id) == {"customer", "ssn"}
