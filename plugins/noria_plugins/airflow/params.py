"""The trigger form of `data_to_market`, drawn from the same record that the REST API takes."""

from typing import Any

from airflow.sdk import Param

from noria_core.extensions import extension_names
from noria_core.settings import load_settings
from noria_pipelines.datasets import inbox, store
from noria_pipelines.runs.records import RunRequest

_FIRST = ("file", "dataset", "target", "name", "kind", "drop", "sensitive", "budget", "publish")
_SECTIONS = {
    "Labelling": ("label", "votes", "classes"),
    "Reading the file": ("encoding", "sep", "na", "types", "header", "decimal", "date_order", "sheet"),
    "Resources": ("cpus", "gpus", "gpu_model", "memory_mb", "cluster", "priority", "shards"),
    "Set by the CLI and the API": ("upload", "dataset_version"),
}


def run_params(workspace: str) -> dict[str, Param]:
    folder = load_settings().paths.workspace(workspace)
    choices = {
        "file": inbox.inbox_names(folder),
        "dataset": store.dataset_codes(folder),
        "kind": extension_names("kinds"),
    }
    sections = {name: section for section, names in _SECTIONS.items() for name in names}
    params, schemas = {}, RunRequest.model_json_schema()["properties"]
    for name in dict.fromkeys([*_FIRST, *sections, *schemas]):
        field = _flatten(schemas[name])
        if name in choices:
            field["enum"] = choices[name]
        if "enum" in field:
            field["enum"] = [None, *field["enum"]]
        if name in sections:
            field["section"] = sections[name]
        params[name] = Param(field.pop("default", None) or _empty(field), **field)
    return params


def _flatten(schema: dict[str, Any]) -> dict[str, Any]:
    """Airflow's form reads a list of types, not `anyOf`, and requires each field that cannot be null."""
    field = {**schema, **schema.get("anyOf", [{}])[0]}
    for unread in ("anyOf", "additionalProperties"):
        field.pop(unread, None)
    if field["type"] != "boolean" and not field.get("default"):
        field["type"] = ["null", field["type"]]
    return field


def _empty(field: dict[str, Any]) -> bool | None:
    return False if field["type"] == "boolean" else None
