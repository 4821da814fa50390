"""Reaching a workspace's part of MLflow."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

import mlflow
from mlflow import MlflowClient
from mlflow.entities.model_registry import ModelVersion
from mlflow.exceptions import MlflowException
from mlflow.utils.workspace_context import WorkspaceContext

from noria_core.accounts.identity import service_token
from noria_core.context import Context
from noria_core.errors import NoriaError, NotFound
from noria_core.names import DEFAULT_WORKSPACE
from noria_core.settings import Bucket, Service
from noria_core.stores import artifacts
from noria_pipelines.buckets import holds_any, reaching

CHAMPION = "champion"
MODEL_ARTIFACT = "model"
TRAINING_TAG = "noria.training"
_NOT_GENAI = {"mlflow.experimentKind": "custom_model_development"}

Id = TypeVar("Id")


@contextmanager
def connect(context: Context) -> Iterator[MlflowClient]:
    url = context.settings.url_of(Service.MLFLOW)
    # Artifact addresses are resolved against the process's tracking URI, not the client's.
    mlflow.set_tracking_uri(url)
    # The client takes its token from nowhere else. Its own retries would wait four minutes for a dead server.
    os.environ.update(
        MLFLOW_TRACKING_TOKEN=service_token(context.settings), MLFLOW_HTTP_REQUEST_MAX_RETRIES="3"
    )
    os.environ["MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR"] = "false"
    try:
        # This holds for the whole process, as it must: MLflow downloads in threads of its own.
        with WorkspaceContext(context.workspace):
            client = MlflowClient(url, url)
            if context.workspace != DEFAULT_WORKSPACE:
                _ensure_workspace(client, context.workspace)
            yield client
    except MlflowException as error:
        # The client keeps only the words of the error that it met.
        if "NewConnectionError" in error.message:
            raise NoriaError("MLflow does not answer. See `noria logs mlflow`.") from error
        # The server hides why it failed, and the client then blames the artifact's path.
        if isinstance(bucket := artifacts(context.settings), Bucket):
            with reaching(bucket.url):
                holds_any(bucket, bucket.url)
        raise NoriaError(f"MLflow failed ({error.message[:300]}). See `noria logs mlflow`.") from error


def _ensure_workspace(client: MlflowClient, workspace: str) -> None:
    try:
        client.create_workspace(workspace)
    except MlflowException as error:
        if error.error_code != "RESOURCE_ALREADY_EXISTS":
            raise


def get_version(client: MlflowClient, code: str, number: int) -> ModelVersion:
    try:
        return client.get_model_version(code, str(number))
    except MlflowException as error:
        if error.error_code == "RESOURCE_DOES_NOT_EXIST":
            raise NotFound(f'The model "{code}" has no version {number}.') from error
        raise


def run_with_tag(
    client: MlflowClient, name: str, mark: tuple[str, str], tags: dict[str, str], started: datetime
) -> str:
    """The run of an earlier try, which has the tag `mark`, or a new one. `name` is the experiment's."""
    experiment = client.get_experiment_by_name(name)
    if experiment and experiment.lifecycle_stage == "deleted":
        # Someone deleted it in MLflow, where it keeps its name.
        client.restore_experiment(experiment.experiment_id)
    experiment_id = (
        experiment.experiment_id if experiment else client.create_experiment(name, tags=_NOT_GENAI)
    )
    marked = "tags.`{}` = '{}'".format(*mark)
    return _only_one(
        lambda: [str(run.info.run_id) for run in client.search_runs([experiment_id], marked)],
        lambda: client.create_run(experiment_id, int(started.timestamp() * 1000), tags | dict([mark])),
        client.delete_run,
    )


def version_of_run(
    client: MlflowClient, name: str, run_id: str, description: str, tags: dict[str, str]
) -> int:
    """The version that an earlier try registered, or a new one."""
    if not client.search_registered_models(f"name = '{name}'"):
        client.create_registered_model(name, description=description)
    source = f"{client.get_run(run_id).info.artifact_uri}/{MODEL_ARTIFACT}"
    of_run = f"name = '{name}' and run_id = '{run_id}'"
    return _only_one(
        lambda: sorted(int(version.version) for version in client.search_model_versions(of_run)),
        lambda: client.create_model_version(name, source, run_id, tags=tags),
        lambda number: client.delete_model_version(name, str(number)),
    )


def _only_one(find: Callable[[], list[Id]], create: Callable[[], object], delete: Callable[[Id], None]) -> Id:
    """MLflow's client repeats a request whose answer was lost, and the server then makes the thing twice."""
    if not (found := find()):
        create()
        found = find()
    for double in found[1:]:
        delete(double)
    return found[0]


def every(search: Callable[..., Any]) -> Iterator[Any]:
    """What one of the client's searches finds, on all of its pages."""
    yield from (page := search())
    while page.token:
        yield from (page := search(page_token=page.token))


def champion_number(client: MlflowClient, code: str) -> int | None:
    number = client.get_registered_model(code).aliases.get(CHAMPION)
    return int(number) if number else None


@contextmanager
def downloaded(client: MlflowClient, version: ModelVersion, artifact: str) -> Iterator[Path]:
    """A file or folder of the run behind `version`, for as long as the block lasts."""
    with tempfile.TemporaryDirectory() as scratch:
        yield Path(client.download_artifacts(str(version.run_id), artifact, scratch))
