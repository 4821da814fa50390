"""Users' own scripts and DAGs, on the real services."""

import json
from pathlib import Path

import pytest

from noria_core.settings import Service
from tests.people import calling
from tests.waiting import eventually

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    ("example", "command", "metric"),
    [
        ("scikit_learn", "python train.py", "accuracy"),
        ("keras", "python train.py", "val_accuracy"),
        ("pytorch", "python train.py --steps 40", "accuracy"),
    ],
)
def test_an_example_runs_in_the_sandbox_and_registers_its_model(team, example, command, metric):
    options = ["--folder", EXAMPLES / example, "--cpus", "0.5", "--follow", "--json"]
    result = team.cli("jobs", "submit", *options, "--", *command.split())
    assert result.returncode == 0, result.stderr
    job = json.loads(result.stdout)
    ((model,), accuracy) = job["models"], job["metrics"][metric]
    assert accuracy > 0.8
    url, headers = team.context.settings.url_of(Service.MLFLOW), {"X-MLFLOW-WORKSPACE": team.code}
    with calling(f"{url}/api/2.0/mlflow", team.developer.token, headers=headers) as mlflow:
        version = mlflow.get("model-versions/get", params={"name": model["name"], "version": 1}).json()
        run = {"run_id": version["model_version"]["run_id"]}
        metrics = mlflow.get("runs/get", params=run).json()["run"]["data"]["metrics"]
        files = mlflow.get("artifacts/list", params=run | {"path": "model"}).json()["files"]
    assert {one["key"]: one["value"] for one in metrics}[metric] == accuracy
    assert "model/MLmodel" in [file["path"] for file in files]


def test_a_dag_of_ones_own_runs_functions_and_commands_in_slots(team):
    file = team.context.settings.paths.dags / f"{team.code}.py"
    file.write_text(Path(__file__).with_name("own_dag.py").read_text().replace("WORKSPACE", team.code))
    url = f"{team.context.settings.url_of(Service.AIRFLOW)}/api/v2/dags/{team.code}.own"
    with calling(url, team.developer.token) as airflow:
        body = {"logical_date": None, "dag_run_id": "first", "conf": {"word": "a b"}}
        eventually(lambda: airflow.post("dagRuns", json=body).is_success, every=2)
        eventually(lambda: airflow.get("dagRuns/first").json()["state"] == "failed", every=2, limit_s=900)
        tasks = airflow.get("dagRuns/first/taskInstances").json()["task_instances"]
        total = airflow.get("dagRuns/first/taskInstances/total/xcomEntries/return_value").json()
        refusal = airflow.get("dagRuns/first/taskInstances/needs_a_gpu/logs/1").text
        jobs_after_the_retry = len(team.client.jobs.list("killed"))
        clearing = {"dry_run": False, "only_failed": False, "dag_run_id": "first", "task_ids": ["killed"]}
        airflow.post("clearTaskInstances", json=clearing).raise_for_status()
        cleared = "dagRuns/first/taskInstances/killed"
        eventually(lambda: airflow.get(cleared).json()["state"] == "success", every=2)
    file.unlink()
    assert (jobs_after_the_retry, len(team.client.jobs.list("killed"))) == (1, 2)
    assert {task["task_id"]: (task["state"], task["try_number"]) for task in tasks} == {
        "total": ("success", 1),
        "command": ("success", 1),
        "killed": ("success", 2),
        "endless": ("failed", 1),
        "needs_a_gpu": ("failed", 1),
    }
    assert total["value"] == [[40, "first", False], [60, "first", False]]
    assert "can never start" in refusal
    (command,) = team.client.jobs.list("command")
    assert "".join(team.client.jobs.logs(command["id"])) == "a b $HOME\n"
    assert command["created_by"] == team.developer.username
    eventually(lambda: team.client.jobs.list("endless", state="cancelled"), every=2)
