"""A little of everything that a backup must keep, and a way to read it all back."""

import sqlite3
from contextlib import closing, contextmanager

import pytest

from noria import Client
from noria.services import stack
from noria_core.accounts.identity import owner
from noria_core.database.base import now
from noria_core.gateway.log.store import logs_folder
from noria_core.secrets import load_secrets
from noria_core.settings import Service, load_settings
from noria_pipelines.accounts import workspaces
from noria_pipelines.accounts.records import NewWorkspace
from tests.flow.desks import Worker, reached, voter
from tests.people import calling
from tests.samples import AGE, PLAN, TARGET, class_at, customers
from tests.teams import Team, ask
from tests.waiting import eventually

WORKSPACE, MODEL, OPEN = "acme", "churn", "waiting"
ROWS = [{AGE: age, PLAN: "basic"} for age in (20, 55, 85)]


@contextmanager
def installation(home, port, **settings):
    """Points this process at a home, and stops its services afterwards. It starts none."""
    with pytest.MonkeyPatch.context() as patch:
        for name, value in ({"home": home, "port": port} | settings).items():
            patch.setenv(f"NORIA_{name.upper()}", str(value))
        own = load_settings()
        try:
            yield own
        finally:
            stack.down(own)


def stop_ageing(home, made_at):
    """Its tokens and logged calls get the time that they had left. Or they would end after 90 and 30 days."""
    age_s = round((now() - made_at).total_seconds())
    (log,) = logs_folder(home).glob("*/log.db")
    for file, statement in (
        (home.database_file, "UPDATE tokens SET expires_at = datetime(expires_at, ? || ' seconds')"),
        (log, "UPDATE blocks SET at = at + ?"),
    ):
        with closing(sqlite3.connect(file, isolation_level=None)) as database:
            assert database.execute(statement, (age_s,)).rowcount


def lend_label_studio(settings, home):
    """The environment that another home has installed."""
    own, theirs = (root / Service.LABEL_STUDIO for root in (home, settings.paths.root))
    own.mkdir(parents=True, exist_ok=True)
    (own / "venv").symlink_to((theirs / "venv").resolve())
    (own / "installed").write_bytes((theirs / "installed").read_bytes())


def furnish(settings):
    """A model that was trained on settled votes and has been called, and an assignment that is half done."""
    workspaces.create_workspace(owner(settings), NewWorkspace(code=WORKSPACE))
    team, frame = Team(owner(settings).enter(WORKSPACE), None), customers(120)
    frame.loc[:3, TARGET] = None
    first, second = Worker(team), Worker(team)
    request = {"target": TARGET, "label": True, "votes": 2, "budget": 1, "algorithms": ["linear"]}
    trained, waiting = (team.start(frame, name=name, **request) for name in (MODEL, OPEN))
    done, open_ = (
        team.wait(run, lambda status: status.steps["label"] == "deferred").assignment.id
        for run in (trained, waiting)
    )
    for worker, assignment in ((first, done), (second, done), (first, open_)):
        vote(team, worker, assignment)
    assert team.wait(trained).listing
    reached(team, open_, lambda found: found["answers"] == 4)
    team.client.predictions.set(MODEL, sample=1)
    key = team.client.models.new_key(MODEL, "kept")["api_key"]
    call = predict(team.client, key)["request_id"]
    eventually(lambda: team.client.predictions.list(MODEL, call))
    tokens = {"first": first.person.token, "second": second.person.token}
    return {"key": key, "call": call, "done": done, "open": open_, "tokens": tokens}


def vote(team, worker, assignment):
    result = voter(team.client.assignments.get(assignment))
    assert worker.client.assignments.take(assignment) == 4
    worker.work(assignment, 1, lambda task: result(class_at(task["data"]["row"][AGE])))


def returning(settings, token):
    """A scripted annotator whose account is there already."""
    worker = Worker.__new__(Worker)
    worker.client = Client(token=token, workspace=WORKSPACE, progress=False)
    worker.studio = calling(settings.url_of(Service.LABEL_STUDIO), token)
    return worker


def predict(client, key):
    return ask(client.market.get(MODEL)["endpoint"], key, *ROWS).raise_for_status().json()


def contents(settings, keys):
    """From Noria's database, DVC, MLflow, Label Studio, Airflow, the gateway and its log."""
    client, first = Client(workspace=WORKSPACE, progress=False), returning(settings, keys["tokens"]["first"])
    labels = client.labels.find(MODEL)
    return {
        "dataset_versions": [
            _some(one, "number", "items", "labelled") for one in client.datasets.versions(MODEL)
        ],
        "labels": [_some(one, "item", "answer", "origin") for one in labels],
        "pulled": list(client.datasets.read(MODEL, labelled=True)[TARGET]),
        "votes": [client.assignments.get(keys[name])["answers"] for name in ("done", "open")],
        "in_label_studio": sorted(
            [task["data"]["row"]["customer_id"], task["annotations"][0]["result"][0]["value"]]
            for task in first.tasks(keys["open"], 1)
        ),
        "champion": _champion(settings),
        "runs": sorted(_runs(settings)),
        "predictions": predict(client, keys["key"])["predictions"],
        "logged": len(client.predictions.list(MODEL, keys["call"])),
    }


def _some(record, *names):
    return {name: record[name] for name in names}


def _as_admin(settings, service):
    token = load_secrets(settings.paths).api_token
    return calling(settings.url_of(service), token, headers={"X-MLflow-Workspace": WORKSPACE})


def _champion(settings):
    with _as_admin(settings, Service.MLFLOW) as mlflow:
        query = {"name": MODEL, "alias": "champion"}
        found = mlflow.get("/api/2.0/mlflow/registered-models/alias", params=query).raise_for_status()
        version = found.json()["model_version"]
        query = {"run_id": version["run_id"], "path": "model/artifacts/model/manifest.json"}
        manifest = mlflow.get("/get-artifact", params=query).raise_for_status().json()
    return _some(version, "version", "run_id") | _some(manifest, "files")


def _runs(settings):
    with _as_admin(settings, Service.AIRFLOW) as airflow:
        found = airflow.get(f"/api/v2/dags/{WORKSPACE}.data_to_market/dagRuns").raise_for_status()
    return [[run["dag_run_id"], run["state"]] for run in found.json()["dag_runs"]]


def alike(held):
    """What `contents` gave once, with room for another processor's last digits."""
    close = [one | {"probabilities": pytest.approx(one["probabilities"])} for one in held["predictions"]]
    return held | {"predictions": close}
