"""The register step: the training becomes an MLflow run and a model version."""

import json
import shutil
import tempfile
from pathlib import Path

from mlflow import MlflowClient
from mlflow.entities import RunTag

from noria_components.training.records import TrainingResult, TrainingSpec
from noria_components.training.reports import IMPORTANCE, LEADERBOARD
from noria_core.context import Context
from noria_core.database.tables import Training
from noria_core.jobs.protocol import Shard
from noria_pipelines.packaging.pyfunc import save_pyfunc
from noria_pipelines.registry import client as registry
from noria_pipelines.registry import entries
from noria_pipelines.runs import ledger
from noria_pipelines.scenes.lookup import scene_lock

_TRAINING_TAG = "noria.training"


def register(context: Context, job_key: str) -> int:
    """Register what a job trained, and return the id of its training."""
    training = ledger.training_of(context, job_key)
    if training.model_version:
        return training.id
    shard = ledger.job_shard(context, training)
    result = TrainingResult.model_validate_json((shard.outputs / "result.json").read_bytes())
    with scene_lock(context, training.scene_id), registry.connect(context) as client:
        code = ledger.scene_of(context.get(Training, training.id)).code
        run_id = _run_for(client, code, training)
        _log(client, run_id, training, shard, result)
        number = _version_for(client, code, run_id, training)
        client.update_run(run_id, name=f"{code} v{number}")
        client.set_terminated(run_id)
        context.update(
            training,
            mlflow_experiment_id=client.get_run(run_id).info.experiment_id,
            mlflow_run_id=run_id,
            model_version=number,
            scores=result.test.model_dump(),
        )
    # DVC has the data, and MLflow the model.
    for folder in (shard.inputs, shard.job.shared):
        shutil.rmtree(folder, ignore_errors=True)
    print(f"Registered {code}, version {number}")
    return training.id


def _run_for(client: MlflowClient, code: str, training: Training) -> str:
    tags = {
        "noria.dag_run": training.dag_run_id,
        "mlflow.user": training.created_by,
        "mlflow.source.name": "data_to_market",
        "mlflow.source.type": "JOB",
    }
    return registry.run_with_tag(client, code, (_TRAINING_TAG, str(training.id)), tags, training.created_at)


def _log(client: MlflowClient, run_id: str, training: Training, shard: Shard, result: TrainingResult) -> None:
    from noria_components.training.optuna_plots import draw_optuna_plots

    version = ledger.data_of(training)
    # Metrics go last: once they are there, an earlier try got all the way.
    if client.get_run(run_id).data.metrics:
        return
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        shutil.copytree(shard.outputs, folder, ignore=shutil.ignore_patterns("model"), dirs_exist_ok=True)
        entries.write_trials(result, folder / "trials.json")
        searched_by = (shard.details() or {}).get("metric", result.test.metric)
        draw_optuna_plots(folder / "optuna", result.trials, searched_by)
        shown = [name for name in (LEADERBOARD, IMPORTANCE, "trials.json") if (folder / name).exists()]
        save_pyfunc(shard.outputs / "model", folder / registry.MODEL_ARTIFACT)
        client.log_artifacts(run_id, scratch)
    client.log_inputs(run_id, [entries.dataset_input(version)])
    tables = RunTag("mlflow.loggedArtifacts", json.dumps([{"path": name, "type": "table"} for name in shown]))
    params = entries.params_of(result, TrainingSpec(**shard.spec()), version)
    client.log_batch(run_id, entries.metrics_of(result), params, [tables])


def _version_for(client: MlflowClient, code: str, run_id: str, training: Training) -> int:
    data = ledger.data_of(training)
    tags = {"dataset": f"{data.dataset.code}/v{data.number}"}
    return registry.version_of_run(client, code, run_id, ledger.scene_of(training).name, tags)
