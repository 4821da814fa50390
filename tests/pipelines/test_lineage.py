"""Trainings run here in this process, and votes are written as a collected round leaves them."""

import time
import zipfile

import pytest
from sqlalchemy import update

from noria import Client
from noria.cli import lineage as cli
from noria.client.scheduler import Jobs
from noria_components.labels.answers import dump_answer, of_class
from noria_components.training import search
from noria_components.training.shard_work import work
from noria_components.training.suspension import Suspension
from noria_core.database.base import now
from noria_core.database.tables import AssignedItem, Dataset, FeedRun, Handout, Job, Listing, Scene, Training
from noria_core.jobs.queue import lead_shard
from noria_core.nodes.head import enrol_head
from noria_pipelines.datasets.lookup import get_version
from noria_pipelines.datasets.versions import load_content
from noria_pipelines.features.records import NewFeatureSet
from noria_pipelines.features.sets import create_feature_set
from noria_pipelines.labelling import storing, voting
from noria_pipelines.labelling.lookup import Work
from noria_pipelines.lineage.reproduction import reproduce
from noria_pipelines.models.removal import drop_trainings
from noria_pipelines.runs.control import create_training
from noria_pipelines.runs.records import RunRequest
from noria_pipelines.runs.train import training_job
from tests.furniture import add_assignment, add_dataset
from tests.logged import log_calls
from tests.people import person
from tests.samples import AGE, CLASSES, PLAN, TARGET, blobs, customers, saved


@pytest.fixture(autouse=True)
def _quick_trainings(context, monkeypatch):
    enrol_head(context.settings)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setattr(search, "_MOST_TRIALS", 1)
    for module in ("training", "plots"):
        monkeypatch.setattr(f"noria_components.training.{module}.draw_plots", lambda *_: None)


@pytest.fixture
def client(context, portal_url, monkeypatch):
    client = Client(portal_url, person(context, "developer").token, "default", progress=False)
    monkeypatch.setattr(cli, "connect", lambda: client)
    with client._api.http:
        yield client


def run(context, key):
    work(lead_shard(context, key), time.monotonic(), Suspension())


def trained(context, number, dataset="churn", **asked):
    request = RunRequest(**{"dataset": dataset, "budget": 600, "algorithms": ("linear",)} | asked)
    training = context.get(Training, create_training(context, request, start=False).id)
    run(context, training_job(context, training.id).key)
    return context.update(training, model_version=number, state="trained")


@pytest.fixture
def node(context, monkeypatch):
    """Does a reproduction's work while the client waits for it, and lists its shard."""
    shards = []

    def wait(_, job_id):
        job = context.get(Job, job_id)
        assert reproduce(context, context.first(context.select(Scene)).code, 1).job.id == job_id
        run(context, job.key)
        context.update(job, state="succeeded")
        shards.append(lead_shard(context, job.key))

    monkeypatch.setattr(Jobs, "wait", wait)
    return shards


def vote(context, assignment, voter_of, *, close=True):
    work = Work.of(context, assignment)
    voting.give_out(work)
    answer = {"state": "answered", "answer": dump_answer(of_class(work.vocabulary.require("007")))}
    handouts = [(one, context.get(AssignedItem, one.item_id)) for one in work.handouts()]
    with context.writing() as session:
        for handout, item in handouts:
            session.execute(update(Handout).filter_by(id=handout.id).values(person=voter_of(item), **answer))
    if close:
        voting.settle(work, context.update(work.current_round(), closed_at=now()))
        storing.store_accepted(work)


def test_from_a_call_to_the_votes_and_from_a_voter_to_the_models(context, portal, client, tmp_path, capsys):
    rows = customers(90)
    add_dataset(context, saved(rows.assign(**{TARGET: rows[TARGET][:50]}), tmp_path / "first.csv"))
    ann, tester, late = (person(context, "annotator").username for _ in range(3))
    trained(context, 1)
    plan = {"annotators": [ann], "labels": CLASSES}
    first = add_assignment(context, scope="unlabelled", **plan)
    vote(context, first.id, lambda item: tester if item.test else ann)
    vote(context, add_assignment(context, name="Again", **plan).id, lambda item: late, close=False)
    scene_id = trained(context, 2).scene_id
    context.add(Listing(scene_id=scene_id, state="published", type="api", live_version=2, published_at=now()))
    read = [{"code": "crm", "kind": "sql", "parts": 2}]
    made = {"code": "daily", "dag_run_id": "r", "created_by": "admin", "state": "stored", "definition": {}}
    context.add(FeedRun(**made, sources=read, version_id=get_version(context, "churn", 1).id))
    (call,) = log_calls(context, scene_id, [{AGE: 30, PLAN: "basic"}], ["007"], version=2)

    traced = client.lineage.request(call)["lineage"]
    assert (traced["training"]["version"], traced["training"]["live"]) == (2, True)
    assert traced["members"][0]["trial"] == traced["trials"][0]["number"]
    assert "lightgbm" in traced["code"]["libraries"]
    steps = [(one["version"], one["source"], one["feed"], one["sources"]) for one in traced["data"]["steps"]]
    assert steps == [(2, "First, round 1", None, []), (1, "first.csv", "daily", read)]

    items = load_content(context, get_version(context, "churn")).items[50:]
    learned = items["item"][items["split"] == "train"].tolist()
    labels = client.lineage.labels("churn", 2, page=2, page_size=5)
    assert (labels["total"], [one["item"] for one in labels["items"]]) == (len(learned), learned[5:10])
    label = labels["items"][0]
    votes = [one["person"] for assignment in label["assignments"] for one in assignment["handouts"]]
    assert (label["label"], label["origin"], votes) == ("007", "votes", [ann])
    assert client.lineage.labels("churn", 1)["total"] == 0

    def affected(found):
        return [(one["version"], one["serving"], one["voted_items"]) for one in found]

    assert affected(client.lineage.annotator(ann)) == [(2, "live", len(learned))]
    assert client.lineage.annotator(tester) == client.lineage.annotator(late) == []
    assert affected(client.lineage.dataset("churn")) == [(2, "live", None), (1, None, None)]
    assert affected(client.lineage.dataset("churn", 2)) == [(2, "live", None)]
    for unknown in ("annotators/nobody", "requests/nothing", "datasets/churn?version=3"):
        assert portal.owner.get(f"/api/v1/workspaces/default/lineage/{unknown}").status_code == 404

    cli.request(call)
    cli.labels("churn", 2)
    printed = capsys.readouterr().out
    assert [text for text in ("first.csv", "crm", "penalty", f"{ann}: 007") if text not in printed] == []
    browser = portal.signed_in(person(context, "developer"))
    page = browser.get(f"/w/default/lineage?request={call}").text
    assert [text for text in (call, "Feed daily", f"?annotator={ann}", learned[0]) if text not in page] == []
    assert "churn v2" in browser.get(f"/w/default/lineage?annotator={ann}").text

    drop_trainings(context, context.all(context.select(Training).filter_by(model_version=2)))
    assert (client.lineage.request(call)["lineage"], client.lineage.annotator(ann)) == (None, [])
    assert "has been deleted" in browser.get(f"/w/default/lineage?request={call}").text


def test_a_table_model_is_rebuilt_to_the_bit_from_the_data_that_it_had(
    context, portal, client, node, tmp_path, capsys
):
    rows = customers(420).assign(day="2024-02-01")
    # Age acts the other way round in one plan, which a linear model can follow only by region.
    rows[AGE] = rows[AGE].where(rows[PLAN] == "basic", 108 - rows[AGE])
    add_dataset(context, saved(rows, tmp_path / "a.csv"))
    plans = rows[[PLAN]].drop_duplicates().assign(day="2024-01-01", fee=[5.5, 9.5])
    add_dataset(context, saved(plans, tmp_path / "plans.csv"), "plans", target=None)
    create_feature_set(context, NewFeatureSet(name="fees", dataset="plans", key=PLAN, time="day"))
    training = trained(context, 1, region=PLAN, features=("fees",))
    traced = client.lineage.version("churn", 1)
    assert traced["feature_sets"]["fees"]["dataset"] == "plans"
    assert {one["region"] for one in traced["members"]} == {None, "basic", "<b>plus</b>"}
    assert [(one["model"], one["feature_set"]) for one in client.lineage.dataset("plans")] == [
        ("churn", "fees")
    ]

    cli.reproduce("churn", 1, tmp_path / "rebuilt.zip")
    assert "the recorded members, fitted again" in capsys.readouterr().out
    result, (shard,) = client.lineage.version("churn", 1)["reproduction"]["result"], node
    assert (result["replayed"], result["same_items"], result["code_changes"]) == (True, True, {})
    assert result["agreement"]["identical"] == result["agreement"]["answers"] == result["original"]["rows"]
    assert not shard.inputs.exists()
    assert "manifest.json" in zipfile.ZipFile(tmp_path / "rebuilt.zip").namelist()

    browser = portal.signed_in(person(context, "developer"))
    assert "Identical answers" in browser.get("/w/default/scenes/churn/lineage").text
    assert "&lt;b&gt;plus&lt;/b&gt;" in browser.get("/w/default/models/churn/versions/1").text
    context.update(context.get(Dataset, training.ingested.dataset_id), sensitive=[PLAN])
    for page in ("models/churn/versions/1", "scenes/churn/lineage"):
        assert "plus&lt;" not in browser.get(f"/w/default/{page}").text

    drop_trainings(context, [training])
    assert not shard.job.root.exists()


def test_a_kind_without_a_recipe_is_searched_anew_and_says_so(context, client, node, tmp_path):
    add_dataset(context, saved(blobs(60), tmp_path / "a.csv"), "blobs", target=None)
    trained(context, 1, "blobs", kind="clustering", algorithms=("k-means",), clusters=3)
    result = client.lineage.reproduce("blobs", 1)
    assert (result["replayed"], result["same_items"]) == (False, True)
    assert result["agreement"]["same_label"] == result["agreement"]["answers"] == 60
