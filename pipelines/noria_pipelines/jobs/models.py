"""Registering in MLflow the models that a script has saved. They are copied, and never loaded."""

import shutil
import tempfile
from collections.abc import Iterator
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlalchemy import select

from noria_core.context import Context, transaction
from noria_core.database.tables import Job
from noria_core.errors import Refusal
from noria_core.jobs.folders import job_folder
from noria_core.jobs.records import LIVE, JobState
from noria_core.jobs.regular import regular_files
from noria_core.names import require_code
from noria_core.settings import Settings
from noria_pipelines.apart import apart
from noria_pipelines.migrating.records import JOB_PREFIX

if TYPE_CHECKING:
    from mlflow import MlflowClient

_JOB_TAG = "noria.job"
_MOST_MODELS = 20


def register_finished(settings: Settings) -> None:
    """One job's failure does not hold up the others, and the next call tries again."""
    with transaction(settings, writing=False) as session:
        jobs = list(session.scalars(select(Job).where(Job.models.is_(None), Job.state.not_in(LIVE))))
    failures = []
    for job in jobs:
        context = Context(settings, job.created_by, job.workspace)
        has_models = job.state is JobState.SUCCEEDED and any(_saved(context, job))
        try:
            context.update(job, models=_register_all(context, job.id) if has_models else [])
        except Exception as error:
            failures.append(error)
    if failures:
        raise failures[0]


def _saved(context: Context, job: Job) -> Iterator[tuple[int, Path]]:
    for shard in job.shards:
        models = job_folder(context.folder, job.key).shard(shard.number).outputs / "models"
        yield from ((shard.number, folder) for folder in sorted(models.glob("*/")))


@apart
def _register_all(context: Context, job_id: int) -> list[dict[str, Any]]:
    from mlflow.exceptions import MlflowException

    from noria_pipelines.registry.client import connect

    job, models = context.get(Job, job_id), []
    with connect(context) as client:
        for count, (shard, folder) in enumerate(_saved(context, job)):
            model: dict[str, Any] = {"name": JOB_PREFIX + folder.name.encode(errors="replace").decode()}
            models.append(model)
            if count == _MOST_MODELS:
                model["problem"] = f"A job registers {_MOST_MODELS} models at most."
                break
            try:
                model["version"] = _register(client, job, shard, folder)
            except Refusal as refusal:
                model["problem"] = str(refusal)
            except MlflowException as error:
                if error.get_http_status_code() >= HTTPStatus.INTERNAL_SERVER_ERROR:
                    raise
                model["problem"] = f"MLflow refused it: {error.message[:300]}"
    return models


def _register(client: "MlflowClient", job: Job, shard: int, folder: Path) -> int:
    from noria_pipelines.registry.client import MODEL_ARTIFACT, run_with_tag, version_of_run

    name = JOB_PREFIX + require_code(folder.name)
    # In the job's folder, since /tmp may be small.
    with tempfile.TemporaryDirectory(dir=folder.parents[3]) as scratch:
        for inside, file in regular_files(folder):
            if not inside.isprintable():
                raise Refusal("The name of one of its files is not text.")
            (copy := Path(scratch, inside)).parent.mkdir(parents=True, exist_ok=True)
            with copy.open("wb") as target:
                shutil.copyfileobj(file, target)
        if not Path(scratch, "MLmodel").is_file():
            raise Refusal(
                "Its folder has no file MLmodel. Save it with one of MLflow's save_model functions."
            )
        tags = {"mlflow.user": job.created_by, "mlflow.source.name": job.name, "mlflow.source.type": "JOB"}
        run_id = run_with_tag(client, name, (_JOB_TAG, f"{job.id}/{shard}"), tags, job.created_at)
        client.log_artifacts(run_id, scratch, MODEL_ARTIFACT)
    _log_metrics(client, run_id, job.shards[shard].progress)
    number = version_of_run(client, name, run_id, "Registered by jobs.", {"job": str(job.id)})
    client.update_run(run_id, name=f"{name} v{number}")
    client.set_terminated(run_id)
    return number


def _log_metrics(client: "MlflowClient", run_id: str, progress: dict[str, Any] | None) -> None:
    from mlflow.exceptions import MlflowException

    for metric, value in progress["metrics"].items() if progress else ():
        try:
            if value is not None:
                client.log_metric(run_id, metric, value)
        except MlflowException as error:
            # A name that MLflow does not take must not cost the model.
            if error.error_code != "INVALID_PARAMETER_VALUE":
                raise
