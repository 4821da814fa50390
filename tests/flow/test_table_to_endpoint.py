"""The whole flow, on the real Airflow, MLflow, Label Studio and gateway."""

import csv
import json
import shlex
import subprocess

import mlflow
import pytest

from noria_core.database.tables import DatasetVersion
from noria_core.settings import Service
from noria_pipelines.registry import client as registry
from tests.samples import AGE, CLASSES, PLAN, TARGET, class_at, customers, saved
from tests.teams import ask

ROWS = [{AGE: age, PLAN: "basic"} for age in (25, 55, 85)]


def test_the_demo_ends_in_a_curl_line_that_works(stack, noria):
    result = noria("demo", "--budget", 2)
    assert result.returncode == 0, result.stderr
    assert "scripted annotators" in result.stderr
    assert "38 of 38 rows settled" in result.stderr
    assert all(stack.url_of(service) in result.stdout for service in Service)
    curl = next(line for line in result.stdout.splitlines() if line.startswith("curl"))
    answer = json.loads(subprocess.check_output([*shlex.split(curl), "--noproxy", "*"]))
    assert answer["predictions"][0]["label"] in ("benign", "malignant")


def test_versions_are_served_judged_and_rolled_back(team, tmp_path):
    noisy = customers()
    # So much noise that the clean version's lead is beyond chance on some 60 test rows.
    noisy.loc[::2, TARGET] = CLASSES[0]
    first = team.json("run", saved(noisy, tmp_path / "Churn.csv"), "--target", TARGET, "--budget", 1)
    endpoint, key = first["endpoint"], first["api_key"]
    assert (first["model"], first["version"], first["promoted"]) == (f"{team.code}.churn", 1, True)
    assert ask(endpoint, "nk_wrong", *ROWS).status_code == 401
    assert ask(endpoint, key, *ROWS).json()["version"] == 1

    # The target is remembered. Clean labels beat the champion, and a model blind to age does not.
    clean = saved(customers(400), tmp_path / "Churn.csv")
    second = team.json("run", clean, "--budget", 1)
    third = team.json("run", clean, "--budget", 1, "--drop", AGE)
    assert [(run["version"], run["promoted"]) for run in (second, third)] == [(2, True), (3, False)]
    assert len(team.context.all(team.context.select(DatasetVersion))) == 2
    answer = ask(endpoint, key, *ROWS).json()
    assert (answer["version"], [one["label"] for one in answer["predictions"]]) == (2, list(CLASSES))

    with registry.connect(team.context) as client:
        champion = client.get_model_version_by_alias("churn", "champion")
        run = client.get_run(champion.run_id)
        trials = client.get_metric_history(champion.run_id, "trial_loss")
        files = [file.path for file in client.list_artifacts(champion.run_id, "plots")]
        model = mlflow.pyfunc.load_model("models:/churn@champion")
    assert (champion.version, run.data.params["dataset_version"]) == ("2", "2")
    assert run.data.metrics["test_log_loss"] == pytest.approx(second["metrics"]["log_loss"])
    assert trials
    assert files
    assert model.metadata.signature.inputs.input_names() == [AGE, PLAN]
    printed = list(csv.DictReader(team.cli("predict", "churn", clean).stdout.splitlines()))
    assert [line["prediction"] for line in printed] == list(model.predict(customers(400))["prediction"])
    assert printed[0]["prediction"] == class_at(customers()[AGE][0])

    compared = team.json("models", "show", "churn", 3)["comparison"]
    assert (compared["version"], compared["ours"]["rows"]) == (2, compared["theirs"]["rows"])
    assert compared["theirs"]["values"]["log_loss"] == pytest.approx(second["metrics"]["log_loss"])

    team.json("models", "roll-back", "churn")
    assert ask(endpoint, key, *ROWS).json()["version"] == 1
    issued = team.json("models", "new-key", "churn")
    assert ask(endpoint, issued["api_key"], *ROWS).status_code == 200
    assert team.cli("models", "revoke-key", "churn", issued["id"]).returncode == 0
    assert ask(endpoint, issued["api_key"], *ROWS).status_code == 401

    # The champion goes, and the alias falls to the last version that passed the gate.
    assert "is live" in team.cli("models", "delete", "churn", 1, "--yes").stderr
    assert team.cli("models", "delete", "churn", 2, "--yes").returncode == 0
    with registry.connect(team.context) as client:
        assert registry.champion_number(client, "churn") == 1
    assert ask(endpoint.replace("/predict", "/versions/2/predict"), key, *ROWS).status_code == 404
    assert [version["version"] for version in team.json("models", "versions", "churn")] == [3, 1]


def test_a_contract_stops_bad_data_and_warnings_can_be_accepted(team, tmp_path):
    frame = customers().assign(**{TARGET: lambda frame: frame[AGE] * 2})
    file = saved(frame, tmp_path / "spend.csv")
    first = team.json("run", file, "--target", TARGET, "--budget", 1, "--no-publish")
    assert (first["promoted"], first["endpoint"], team.json("market", "list")) == (True, None, [])
    assert first["metrics"]["rmse"] < first["metrics"]["baseline_rmse"]

    frame = frame.astype(str)
    frame.loc[6, AGE], frame.loc[7, PLAN] = "old", "gold"
    result = team.cli("run", saved(frame, file))
    assert (result.returncode, result.stdout) == (2, "")
    assert f'"{AGE}" must hold numbers. Broken in 1 row: row 7 ("old")' in result.stderr
    assert team.cli("contract", "report", "spend", "--out", tmp_path / "report.html").returncode == 0
    assert "gold" in (tmp_path / "report.html").read_text()

    assert "gold" not in team.cli("contract", "show", "spend").stdout
    team.cli("contract", "accept", "spend")
    contract = team.cli("contract", "show", "spend").stdout
    assert "gold" in contract
    (tmp_path / "broken.json").write_text(contract[:-20])
    assert team.cli("contract", "edit", "spend", "--file", tmp_path / "broken.json").returncode == 2
    assert team.cli("contract", "show", "spend").stdout == contract
