"""A DAG's trigger form, drawn from the same record that the REST API takes."""

from collections.abc import Mapping, Sequence
from typing import Any

from airflow.sdk import Param

from noria_core.records import Input


def form_of(
    record: type[Input],
    first: Sequence[str],
    sections: Mapping[str, Sequence[str]],
    choices: Mapping[str, Sequence[str]],
) -> dict[str, Param]:
    section_of = {name: section for section, names in sections.items() for name in names}
    params, schemas = {}, record.model_json_schema()["properties"]
    for name in dict.fromkeys([*first, *section_of, *schemas]):
        field = _flatten(schemas[name])
        if name in choices:
            field["enum"] = choices[name]
        if "enum" in field:
            field["enum"] = [None, *field["enum"]]
        if name in section_of:
            field["section"] = section_of[name]
        params[name] = Param(field.pop("default", None) or _empty(field), **field)
    return params


def _flatten(schema: dict[str, Any]) -> dict[str, Any]:
    """Airflow's form reads a list of types, not `anyOf`, and requires each field that cannot be null."""
    field = {**schema, **schema.get("anyOf", [{}])[0]}
    others = [one["type"] for one in schema.get("anyOf", [])[1:] if one["type"] != "null"]
    if field.pop("$ref", None):
        field["type"] = "object"
    for unread in ("anyOf", "additionalProperties", "const"):
        field.pop(unread, None)
    if field["type"] != "boolean" and not field.get("default"):
        field["type"] = ["null", field["type"], *others]
    return field


def _empty(field: dict[str, Any]) -> bool | None:
    return False if field["type"] == "boolean" else None
