"""The first step of `optimise_model` as an Airflow task, and its trigger form."""

from typing import Any

from airflow.sdk import Param, get_current_context, task

from noria_components.importing.records import ImportOptions
from noria_components.optimising.records import OptimiseOptions
from noria_core.settings import load_settings
from noria_pipelines.datasets import inbox, store
from noria_pipelines.migrating.records import MigrationParams
from noria_plugins.airflow.forms import form_of
from noria_plugins.airflow.steps import step

_FIRST = ("file", "model", "version", "name", "dataset", "cut", "publish", "rollout")
_SECTIONS = {
    "Importing": (*ImportOptions.model_fields, "environment"),
    "Optimising": (*OptimiseOptions.model_fields, "budget"),
    "Resources": ("cpus", "gpus", "gpu_model", "memory_mb", "cluster", "priority"),
    "Set by the CLI and the API": ("upload", "dataset_version"),
}


def migration_params(workspace: str) -> dict[str, Param]:
    folder = load_settings().paths.workspace(workspace)
    choices = {"file": inbox.inbox_names(folder), "dataset": store.dataset_codes(folder)}
    return form_of(MigrationParams, _FIRST, _SECTIONS, choices)


@task(multiple_outputs=False)
def prepare() -> dict[str, Any]:
    from noria_pipelines.migrating.preparing import prepare

    airflow = get_current_context()
    with step() as context:
        return prepare(context, airflow["run_id"], airflow["params"]).model_dump(mode="json")
