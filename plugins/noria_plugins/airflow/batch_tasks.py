"""The steps of `batch_predict` and of timetables as Airflow tasks, and the trigger form of the first."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from airflow.sdk import Param, get_current_context, task
from airflow.sdk.exceptions import AirflowSkipException

from noria_core.settings import load_settings
from noria_pipelines.batches.records import BatchRequest
from noria_pipelines.datasets import inbox, store
from noria_pipelines.datasets.records import Reading
from noria_plugins.airflow.forms import form_of
from noria_plugins.airflow.steps import step

if TYPE_CHECKING:
    from noria_core.context import Context

_FIRST = ("model", "version", "dataset", "dataset_version", "file", "keep", "intervals", "values")
_SECTIONS = {
    "Reading the file": tuple(Reading.model_fields),
    "Resources": ("cpus", "memory_mb", "cluster", "priority"),
    "Set by the CLI and the API": ("upload",),
}


def batch_params(workspace: str) -> dict[str, Param]:
    folder = load_settings().paths.workspace(workspace)
    choices = {"file": inbox.inbox_names(folder), "dataset": store.dataset_codes(folder)}
    return form_of(BatchRequest, _FIRST, _SECTIONS, choices)


@contextmanager
def _batch_step() -> Iterator["Context"]:
    from noria_pipelines.batches import ledger

    with step() as context:
        try:
            yield context
        except Exception as error:
            ledger.record_failure(context, get_current_context()["run_id"], error)
            raise


@task(multiple_outputs=False)
def prepare() -> dict[str, Any]:
    from noria_pipelines.batches.steps import prepare

    airflow = get_current_context()
    with _batch_step() as context:
        return prepare(context, airflow["run_id"], airflow["params"]).model_dump(mode="json")


@task
def collect(job_key: Any) -> None:
    from noria_pipelines.batches.steps import collect

    with _batch_step() as context:
        collect(context, job_key)


@task
def start_batch(timetable: int) -> int:
    from noria_pipelines.batches.firing import Passed, fire

    try:
        with step() as context:
            return fire(context, timetable, get_current_context()["run_id"])
    except Passed as reason:
        raise AirflowSkipException(str(reason)) from None
