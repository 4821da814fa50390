"""MLflow's runs whose training is gone, with their artifacts and model versions."""

from collections.abc import Iterator
from functools import partial

from mlflow import MlflowClient
from mlflow.entities import Run

from noria_core.context import Context
from noria_core.database.tables import Training
from noria_pipelines.registry import client as registry
from noria_pipelines.registry.upkeep import delete_run
from noria_pipelines.upkeep.garbage.waste import Waste


def unclaimed_runs(context: Context) -> Iterator[Waste]:
    """A training is recorded before its run, and its id is never used again, so age plays no part."""
    with registry.connect(context) as client:
        runs = [run for run in _runs(client) if registry.TRAINING_TAG in run.data.tags]
        known = {str(one.id) for one in context.all(context.select(Training))}
        for run_id in (run.info.run_id for run in runs if run.data.tags[registry.TRAINING_TAG] not in known):
            name = f"run {run_id} in {context.workspace}"
            yield Waste("mlflow", name, _size(client, run_id), partial(_delete, client, run_id))


def _runs(client: MlflowClient) -> Iterator[Run]:
    for experiment in registry.every(client.search_experiments):
        yield from registry.every(partial(client.search_runs, [experiment.experiment_id]))


def _size(client: MlflowClient, run_id: str, folder: str | None = None) -> int:
    found = client.list_artifacts(run_id, folder)
    return sum(_size(client, run_id, one.path) if one.is_dir else one.file_size or 0 for one in found)


def _delete(client: MlflowClient, run_id: str) -> None:
    for version in client.search_model_versions(f"run_id = '{run_id}'"):
        client.delete_model_version(version.name, version.version)
    delete_run(client, run_id)
