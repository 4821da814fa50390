"""Stopping, publishing, renaming and deleting, through the Python client."""

import os
import zipfile

import pytest

from noria import Client, Refusal
from noria_core.errors import NotFound
from noria_core.jobs.records import JobState
from noria_core.settings import Service
from noria_pipelines.registry import client as registry
from tests.people import calling, new_workspace, person
from tests.samples import AGE, PLAN, TARGET, customers
from tests.teams import ask
from tests.waiting import eventually

ROW = {AGE: 25, PLAN: "basic"}


def test_a_stopped_training_is_pending_frees_its_slot_and_goes_on(team):
    team.client.datasets.create("churn", customers(), target=TARGET, sensitive=[PLAN])
    trainings = team.client.trainings
    run = trainings.create(dataset="churn", budget=3600, start=False)["id"]
    assert trainings.start(run)["moves"] == ["stop"]
    before = team.wait(run, lambda status: status.progress and status.progress.trials)
    with pytest.raises(Refusal, match="Models depend"):
        team.client.datasets.delete("churn")

    stopped = trainings.stop(run)
    assert (stopped["state"], stopped["failure"], stopped["moves"]) == ("pending", None, ["start", "delete"])
    eventually(lambda: trainings.get(run)["job"]["state"] == JobState.CANCELLED)
    trainings.start(run)
    after = team.wait(
        run, lambda status: status.job.id > before.job.id and status.job.state is JobState.RUNNING
    )
    assert after.progress.trials[0] == before.progress.trials[0]

    team.client.scenes.delete("churn")
    assert trainings.list() == []
    team.client.datasets.delete("churn")
    eventually(lambda: list((team.context.folder / "jobs").glob("*/*/checkpoint/*")) == [])


def test_a_service_is_published_renamed_closed_and_deleted(stack, team, tmp_path):
    lender = Client(workspace=new_workspace(stack).workspace, progress=False)
    lender.datasets.create(
        "spend", customers().assign(**{TARGET: lambda frame: frame[AGE] * 2}), target=TARGET
    )
    lender.datasets.share("spend", [team.code])
    models, consumer = team.client.models, person(team.context, "consumer")
    outside = Client(stack.url_of(Service.PORTAL), consumer.token, progress=False)
    caller = outside.models
    first = team.client.train(dataset=f"{lender.workspace}.spend", name="spend", budget=1, publish=False)
    assert models.version("spend", 1)["diagnostics"]["residuals"]
    assert outside.market.list() == []
    with pytest.raises(Refusal, match="Ask them to delete it"):
        lender.datasets.delete("spend")

    assert models.publish("spend", type="sdk")["endpoint"].endswith("/listings/spend/package")
    assert "MLmodel" in zipfile.ZipFile(caller.export("spend", tmp_path, format="mlflow")).namelist()
    assert caller.verify("spend")["answer"]["predictions"][0]["prediction"] == pytest.approx(110, rel=0.3)

    old = models.publish("spend", type="api")["endpoint"]
    key = caller.new_key("spend")["api_key"]
    with pytest.raises(Refusal, match="not to be downloaded"):
        caller.export("spend", tmp_path, format="mlflow")
    team.client.scenes.change("spend", code="outlay")
    new = outside.market.get("spend")["endpoint"]
    assert [ask(url, key, ROW).json()["model"] for url in (old, new)] == [f"{team.code}.outlay"] * 2
    with calling(
        stack.url_of(Service.MLFLOW), team.developer.token, headers={"X-MLFLOW-WORKSPACE": team.code}
    ) as mlflow:
        assert (
            mlflow.get("/api/2.0/mlflow/registered-models/get?name=spend").json()["registered_model"]["name"]
            == "outlay"
        )
    eventually(lambda: team.client.dashboard()["serving"]["calls"]["value"] == 2)

    assert team.client.trainings.wait(team.client.trainings.again(first["id"])["id"])["version"] == 2
    models.close("outlay")
    assert ask(new, key, ROW).status_code == 404
    with pytest.raises(NotFound):
        outside.market.get("outlay")
    assert models.publish("outlay", 2)["moves"] == ["verify", "roll-back", "close"]
    assert ask(old, key, ROW).json()["version"] == 2
    team.client.members.remove(consumer.username)
    eventually(lambda: ask(new, key, ROW).status_code == 401)

    team.client.scenes.delete("spend")
    with registry.connect(team.context) as client:
        assert (client.search_registered_models(), client.get_experiment_by_name("outlay")) == ([], None)
    # Other tests' folders come and go here, which `rglob` would trip over.
    assert [
        folder
        for tool in ("mlflow", "bentoml")
        for folder, _, names in os.walk(stack.paths.service(tool))
        if "manifest.json" in names and team.code in folder
    ] == []
    lender.datasets.delete("spend")
