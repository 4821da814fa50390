"""Renaming and deleting in MLflow. What is not there counts as done, so each can be tried again."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from noria_core.context import Context
from noria_pipelines.apart import apart

if TYPE_CHECKING:
    from mlflow import MlflowClient


@apart
def rename_model(context: Context, code: str, new_code: str) -> None:
    from noria_pipelines.registry.client import connect

    with connect(context) as client:
        with _if_there():
            client.rename_registered_model(code, new_code)
        if experiment := client.get_experiment_by_name(code):
            client.rename_experiment(experiment.experiment_id, new_code)


@apart
def delete_model(context: Context, code: str) -> None:
    from noria_pipelines.registry.client import connect

    with connect(context) as client:
        with _if_there():
            client.delete_registered_model(code)
        if experiment := client.get_experiment_by_name(code):
            while runs := client.search_runs([experiment.experiment_id]):
                for run in runs:
                    delete_run(client, run.info.run_id)
            # A deleted experiment would keep its name from a new scene.
            client.rename_experiment(experiment.experiment_id, f"{code} (deleted {experiment.experiment_id})")
            client.delete_experiment(experiment.experiment_id)


@apart
def delete_version(context: Context, code: str, number: int, run_id: str, heir: int | None) -> None:
    """If it is the champion, `heir` takes that alias."""
    from noria_pipelines.registry.client import CHAMPION, champion_number, connect

    with connect(context) as client:
        with _if_there():
            if heir and champion_number(client, code) == number:
                client.set_registered_model_alias(code, CHAMPION, str(heir))
            client.delete_model_version(code, str(number))
        with _if_there():
            delete_run(client, run_id)


@apart
def crown(context: Context, code: str, number: int) -> None:
    """Unless a later version has become the champion meanwhile."""
    from noria_pipelines.registry.client import CHAMPION, champion_number, connect

    with connect(context) as client:
        if (champion_number(client, code) or 0) < number:
            client.set_registered_model_alias(code, CHAMPION, str(number))


@apart
def depose(context: Context, code: str, number: int, heir: int | None) -> None:
    from noria_pipelines.registry.client import CHAMPION, champion_number, connect

    with connect(context) as client:
        if champion_number(client, code) != number:
            return
        if heir:
            client.set_registered_model_alias(code, CHAMPION, str(heir))
        else:
            client.delete_registered_model_alias(code, CHAMPION)


def delete_run(client: "MlflowClient", run_id: str) -> None:
    """MLflow only hides a deleted run, and would keep its files."""
    from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

    run = client.get_run(run_id)
    if run.info.lifecycle_stage == "active":
        get_artifact_repository(run.info.artifact_uri).delete_artifacts()
        client.delete_run(run_id)


@contextmanager
def _if_there() -> Iterator[None]:
    from mlflow.exceptions import MlflowException

    try:
        yield
    except MlflowException as error:
        if error.error_code != "RESOURCE_DOES_NOT_EXIST":
            raise
