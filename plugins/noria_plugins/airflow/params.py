"""The trigger form of `data_to_market`, drawn from the same record that the REST API takes."""

from airflow.sdk import Param

from noria_components.training.options import Options
from noria_core.extensions import extension_names
from noria_core.settings import load_settings
from noria_pipelines.datasets import inbox, store
from noria_pipelines.runs.records import RunRequest
from noria_plugins.airflow.forms import form_of

_FIRST = ("file", "dataset", "target", "name", "kind", "drop", "sensitive", "features", "budget", "publish")
_SECTIONS = {
    "Splitting and series": ("time", "group", "series", "test_file"),
    "Options of the kind": tuple(Options.model_fields),
    "Labelling": ("label", "votes", "classes"),
    "Reading the file": ("encoding", "sep", "na", "types", "header", "decimal", "date_order", "sheet"),
    "Resources": ("cpus", "gpus", "gpu_model", "memory_mb", "cluster", "priority", "shards"),
    "Set by the CLI and the API": ("upload", "test_upload", "dataset_version", "search_from"),
}


def run_params(workspace: str) -> dict[str, Param]:
    folder = load_settings().paths.workspace(workspace)
    choices = {
        "file": inbox.inbox_names(folder),
        "test_file": inbox.inbox_names(folder),
        "dataset": store.dataset_codes(folder),
        "kind": extension_names("kinds"),
    }
    return form_of(RunRequest, _FIRST, _SECTIONS, choices)
