"""The fields of a row or an entry, read from its JSON schema, and their values where all is typed as text."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from noria_core.errors import Refusal
from noria_core.records import Record

Schema = Mapping[str, Any]
Shape = Literal["file", "files", "text", "texts", "number", "integer", "boolean", "choice", "json"]
MEDIUM = "x-medium"


class FormField(Record):
    name: str
    shape: Shape
    required: bool
    description: str = ""
    default: Any = None
    medium: str | None = None
    choices: tuple[str, ...] = ()
    least: float | None = None
    most: float | None = None
    """Of a number, or of the length of a text or a list."""

    def read(self, typed: str) -> Any:
        """What is no number stays as it was typed, for the model to say what is wrong with it."""
        if self.shape == "texts" and not typed.lstrip().startswith("["):
            return [line.strip() for line in typed.splitlines() if line.strip()]
        if self.shape not in ("texts", "json", "number", "integer", "boolean"):
            return typed
        try:
            return json.loads(typed, parse_constant=str)
        except (ValueError, RecursionError) as error:
            if self.shape in ("texts", "json"):
                raise Refusal(f'The value of "{self.name}" is not JSON: {error}.') from None
            return typed

    def written(self, value: Any) -> str:
        if value is None or isinstance(value, str):
            return value or ""
        return "\n".join(value) if self.shape == "texts" else json.dumps(value, ensure_ascii=False)


def fields_in(schema: Schema) -> tuple[FormField, ...]:
    return tuple(
        _field(name, resolved(part, schema), name in schema.get("required", ()), schema)
        for name, part in schema.get("properties", {}).items()
    )


def read_typed(fields: Sequence[FormField], values: Mapping[str, Any]) -> dict[str, Any]:
    """Texts become what their fields hold, and empty ones are left out. Other values stay as they are."""
    known = {field.name: field for field in fields}
    if unknown := [name for name in values if name not in known]:
        raise Refusal(f'There is no field "{unknown[0][:100]}". There are: {", ".join(known)}.')
    return {
        name: known[name].read(value) if isinstance(value, str) else value
        for name, value in values.items()
        if value not in ("", None)
    }


def resolved(part: Schema, root: Schema) -> Schema:
    """Through a reference, and past the null of an optional field."""
    rest = {key: value for key, value in part.items() if key not in ("$ref", "anyOf")}
    if "$ref" in part:
        return {**resolved(root["$defs"][part["$ref"].rpartition("/")[2]], root), **rest}
    choices = [one for one in part.get("anyOf", ()) if one.get("type") != "null"]
    return {**resolved(choices[0], root), **rest} if len(choices) == 1 else part


def _field(name: str, part: Schema, required: bool, root: Schema) -> FormField:
    item = resolved(part.get("items", {}), root)
    return FormField(
        name=name,
        shape=_shape(part, item),
        required=required,
        description=part.get("description", ""),
        default=part.get("default"),
        medium=part.get(MEDIUM) or item.get(MEDIUM),
        choices=tuple(map(str, part.get("enum", ()))),
        least=part.get("minimum"),
        most=part.get("maximum", part.get("maxLength", part.get("maxItems"))),
    )


def _shape(part: Schema, item: Schema) -> Shape:
    if MEDIUM in part or MEDIUM in item:
        return "file" if MEDIUM in part else "files"
    if part.get("type") == "string":
        return "choice" if "enum" in part else "text"
    if part.get("type") in ("number", "integer", "boolean"):
        return part["type"]  # type: ignore[no-any-return]
    return "texts" if item.get("type") == "string" else "json"
