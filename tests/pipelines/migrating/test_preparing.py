"""From a request, by the API or by Airflow's form, to a job's folder."""

import hashlib
import pickle

import pytest
from sklearn.linear_model import LinearRegression
from sqlalchemy import delete

from noria_components.optimising.records import MigrationSpec
from noria_core.context import Context
from noria_core.database.tables import NamedEnvironment, Scene, Training
from noria_core.errors import Forbidden, Refusal
from noria_core.nodes.head import enrol_head
from noria_pipelines.datasets.catalogue import share_dataset
from noria_pipelines.datasets.content import Content
from noria_pipelines.datasets.records import Sharing
from noria_pipelines.migrating.preparing import prepare
from noria_pipelines.migrating.records import ImportRequest, OptimiseRequest, request_in
from noria_pipelines.runs import ledger
from noria_plugins.airflow.migration_tasks import migration_params
from tests.furniture import add_dataset, uploaded
from tests.listings import add_listing
from tests.migrated import add_migrated, age_network
from tests.people import new_workspace, person
from tests.samples import PLAN, TARGET, customers, saved


@pytest.fixture
def inbox(context):
    enrol_head(context.settings)
    (inbox := context.folder / "inbox").mkdir(parents=True, exist_ok=True)
    (inbox / "line.pkl").write_bytes(pickle.dumps(LinearRegression().fit([[0], [1]], [0, 1])))
    age_network(inbox / "Ages.onnx")
    return inbox


def prepared(context, run, **params):
    prepare(context, run, params)
    shard = ledger.job_shard(context, training := ledger.find(context, run))
    return training, shard, MigrationSpec(**shard.spec())


def test_the_form_gives_one_of_two_requests(context):
    form = {name: param.value for name, param in migration_params("default").items()}
    assert request_in(form | {"file": "a", "signature": {"tensors": True}}).signature.tensors
    assert request_in(form | {"model": "job.a"}) == ImportRequest(model="job.a")
    assert request_in(form | {"model": "a", "max_loss": 0}) == OptimiseRequest(model="a", max_loss=0)
    assert request_in(form | {"model": "a", "cut": ["b"]}).only_cuts
    with pytest.raises(Refusal, match='"max_loss" is not for an import'):
        request_in(form | {"file": "a", "max_loss": 2})
    with pytest.raises(Refusal, match="Name a file to import, or a model"):
        prepare(context, "empty", form)


def test_a_format_that_runs_code_needs_its_permission_on_every_way_in(context, portal, inbox):
    developer, admin = person(context, "developer"), person(context, "project-admin")
    for source in ({"file": "line.pkl"}, {"upload": uploaded(context, inbox / "line.pkl")}):
        answer = portal.calling(developer.token).post("/api/v1/workspaces/default/imports", json=source)
        assert (answer.status_code, '"model-code"' in answer.json()["detail"]) == (403, True)
    assert context.all(context.select(Training)) == []

    # A step's context has every permission.
    step = Context(context.settings, developer.username)
    with pytest.raises(Forbidden, match="pkl is in the format"):
        prepare(step, "form", {"file": "line.pkl"})
    assert not prepared(step, "safe", file="Ages.onnx")[2].may_run_code
    # The file is replaced once it has been admitted.
    shard = prepared(step, "swapped", file=age_network(inbox / "model").name)[1]
    (shard.inputs / "source" / "model").write_bytes((inbox / "line.pkl").read_bytes())
    with pytest.raises(Forbidden):
        prepare(step, "swapped", {})
    training, _, spec = prepared(Context(context.settings, admin.username), "allowed", file="line.pkl")
    assert (spec.may_run_code, training.source["runs_code"]) == (True, True)


def test_an_environment_of_the_workspaces_own_counts_as_code(context, portal, inbox):
    context.add(NamedEnvironment(code="own", created_by=context.actor, asked=[], pins=[], standalone=False))
    step = Context(context.settings, person(context, "developer").username)
    assert not prepared(step, "built-in", file="Ages.onnx", environment="noria")[2].may_run_code
    with pytest.raises(Forbidden, match='"own" are code'):
        prepare(step, "own", {"file": "Ages.onnx", "environment": "own"})


def test_an_import_gets_its_file_and_its_data_once_and_makes_no_scene_yet(context, inbox, tmp_path):
    owner = new_workspace(context.settings)
    add_dataset(owner, saved(customers(60), tmp_path / "a.csv"), sensitive=[PLAN])
    share_dataset(owner, "churn", Sharing(all=True))
    asked = {"file": "Ages.onnx", "dataset": f"{owner.workspace}.churn"}
    for _ in range(2):
        training, shard, spec = prepared(context, "run", **asked)
    content = (shard.inputs / "source" / spec.source).read_bytes()
    assert training.source["sha256"] == hashlib.sha256(content).hexdigest()
    assert (training.request["name"], training.scene, spec.importing.target) == ("ages", None, TARGET)
    assert PLAN not in Content.load(shard.inputs).table.frame
    assert context.all(context.select(Scene)) == list((context.folder / "uploads").iterdir()) == []
    with pytest.raises(Forbidden, match="has sensitive columns"):
        prepare(context, "code", asked | {"file": "line.pkl"})


def test_an_imported_graph_is_scored_on_sensitive_columns_only_for_who_may_reveal_them(
    context, portal, inbox, tmp_path
):
    add_dataset(context, saved(customers(60), tmp_path / "a.csv"), sensitive=[PLAN])
    asked = {"file": "Ages.onnx", "dataset": "churn"}
    with pytest.raises(Forbidden, match="has sensitive columns"):
        prepare(Context(context.settings, person(context, "developer").username), "refused", asked)
    assert PLAN in Content.load(prepared(context, "allowed", **asked)[1].inputs).table.frame


def test_an_optimisation_starts_from_the_live_version_while_that_is_there(context, inbox):
    listing = add_listing(context, versions=(1, 2), live_version=1)
    first, _ = (add_migrated(context, listing, number) for number in (1, 2))
    training, shard, spec = prepared(context, "run", model="churn", max_loss=2)
    assert (training.source_id, training.scene_id, spec.optimising.max_loss) == (
        first.id,
        listing.scene_id,
        2,
    )
    assert (shard.inputs / "source" / spec.source / "trees.txt").exists()
    cut = prepared(context, "cut", model="churn", version=2, cut=["a"])[0]
    assert (cut.request["name"], cut.scene_id, cut.source["version"]) == ("churn-cut", None, 2)
    with pytest.raises(Refusal, match="is of the kind table-classification, and this is for custom"):
        prepare(context, "into-itself", {"model": "churn", "cut": ["a"], "name": "churn"})

    with context.writing() as session:
        session.execute(delete(Training).filter_by(id=first.id))
    with pytest.raises(Refusal, match='Version 1 of "churn" has been deleted'):
        prepare(context, "run", {})
