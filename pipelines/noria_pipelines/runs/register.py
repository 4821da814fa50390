"""The register step: what a job made becomes an MLflow run and a model version."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mlflow import MlflowClient
from mlflow.entities import RunTag
from sqlalchemy import delete, update
from sqlalchemy.exc import IntegrityError

from noria_components.tables.schema import Goal
from noria_components.training.records import TrainingResult, TrainingSpec
from noria_components.training.reports import IMPORTANCE, LEADERBOARD
from noria_core.context import Context
from noria_core.database.tables import Scene, Training
from noria_core.jobs.protocol import Shard
from noria_core.states import Made
from noria_pipelines.packaging.pyfunc import save_pyfunc
from noria_pipelines.registry import client as registry
from noria_pipelines.registry import entries
from noria_pipelines.runs import ledger
from noria_pipelines.runs.airflow import dag_of
from noria_pipelines.runs.outputs import outputs_of
from noria_pipelines.scenes.editing import scene_for
from noria_pipelines.scenes.lookup import find_scene, scene_lock


def register(context: Context, job_key: str) -> int:
    """Register what a job made, and return the id of its training."""
    training = ledger.training_of(context, job_key)
    if training.model_version:
        return training.id
    with _in_scene(context, training) as placed:
        _register(context, placed)
    return training.id


def _register(context: Context, training: Training) -> None:
    shard, result = ledger.job_shard(context, training), outputs_of(context, training).result
    with scene_lock(context, training.scene_id), registry.connect(context) as client:
        scene = ledger.scene_of(context.get(Training, training.id))
        run_id = _run_for(client, scene.code, training)
        _log(context, client, run_id, training)
        number = registry.version_of_run(client, scene.code, run_id, scene.name, entries.tags_of(training))
        client.update_run(run_id, name=f"{scene.code} v{number}")
        client.set_terminated(run_id)
        context.update(
            training,
            mlflow_experiment_id=client.get_run(run_id).info.experiment_id,
            mlflow_run_id=run_id,
            model_version=number,
            scores=result.test.model_dump() if result else None,
        )
    # DVC has the data, and MLflow the model.
    for folder in (shard.inputs, shard.job.shared):
        shutil.rmtree(folder, ignore_errors=True)
    print(f"Registered {scene.code}, version {number}")


@contextmanager
def _in_scene(context: Context, training: Training) -> Iterator[Training]:
    """Only the model tells its kind, so a refused one makes no scene. One that fails here leaves none."""
    is_new = training.scene is None and find_scene(context, training.request["name"]) is None
    placed = training if training.made is Made.TRAINED else _with_scene(context, training)
    try:
        yield placed
    except Exception:
        if is_new:
            _take_back_scene(context, placed)
        raise


def _take_back_scene(context: Context, training: Training) -> None:
    """The database refuses if anything else has come to refer to the scene."""
    with suppress(IntegrityError), context.writing() as session:
        session.execute(update(Training).filter_by(id=training.id, model_version=None).values(scene_id=None))
        session.execute(delete(Scene).filter_by(id=training.scene_id))


def _with_scene(context: Context, training: Training) -> Training:
    manifest = outputs_of(context, training).manifest
    name, facts = training.scene.code if training.scene else training.request["name"], manifest.capability
    scene = scene_for(context, name, manifest.kind, *((facts.title, facts.summary) if facts else ()))
    goal = training.goal or Goal(kind=manifest.kind, target=manifest.target).model_dump(mode="json")
    return context.update(training, scene_id=scene.id, goal=goal)


def _run_for(client: MlflowClient, code: str, training: Training) -> str:
    tags = {
        "mlflow.user": training.created_by,
        "mlflow.source.type": "JOB",
        "mlflow.source.name": dag_of(training),
        "noria.dag_run": training.dag_run_id,
    }
    return registry.run_with_tag(
        client, code, (registry.TRAINING_TAG, str(training.id)), tags, training.created_at
    )


def _log(context: Context, client: MlflowClient, run_id: str, training: Training) -> None:
    # Metrics go last: once they are there, an earlier try got all the way.
    if client.get_run(run_id).data.metrics:
        return
    shard, outputs = ledger.job_shard(context, training), outputs_of(context, training)
    result, report, data = outputs.result, outputs.report, training.labelled or training.ingested
    params, metrics = entries.params_of_source(training, report), entries.metrics_of_source(result, report)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        shutil.copytree(outputs.folder, folder, ignore=shutil.ignore_patterns("model"), dirs_exist_ok=True)
        if training.made is Made.TRAINED and result and data:
            _draw_search(shard, result, folder)
            params = entries.params_of(result, TrainingSpec(**shard.spec()), data)
            metrics = entries.metrics_of(result)
        shown = [name for name in (LEADERBOARD, IMPORTANCE, "trials.json") if (folder / name).exists()]
        save_pyfunc(outputs.model, folder / registry.MODEL_ARTIFACT)
        client.log_artifacts(run_id, scratch)
    if data:
        client.log_inputs(run_id, [entries.dataset_input(data, training.made)])
    tables = RunTag("mlflow.loggedArtifacts", json.dumps([{"path": name, "type": "table"} for name in shown]))
    client.log_batch(run_id, metrics, params, [tables])


def _draw_search(shard: Shard, result: TrainingResult, folder: Path) -> None:
    from noria_components.training.optuna_plots import draw_optuna_plots

    entries.write_trials(result, folder / "trials.json")
    searched_by = (shard.details() or {}).get("metric", result.test.metric)
    draw_optuna_plots(folder / "optuna", result.trials, searched_by)
