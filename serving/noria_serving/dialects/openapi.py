"""One model's OpenAPI 3.1 document, from which a client can be generated."""

import json
from http import HTTPStatus
from typing import Any

from noria_components.answer_fields import BOUNDS, FORECAST
from noria_components.capabilities.facts import Facts
from noria_components.runtime import Manifest
from noria_components.runtime.manifest import TensorType
from noria_components.tables.schema import RECOMMENDATION, Column, ColumnType
from noria_serving.dialects.uploads import FIELD

Schema = dict[str, Any]

_NUMBER, _STRING, _INTEGER = {"type": "number"}, {"type": "string"}, {"type": "integer"}
_BINARY = _STRING | {"contentMediaType": "application/octet-stream"}
_DESCRIPTIONS = {
    ColumnType.DATETIME: "Year first: 2024-01-31, or 2024-01-31T09:30:00+08:00.",
    ColumnType.TEXT: "Text.",
}
_REFUSALS = {
    HTTPStatus.BAD_REQUEST: "The body cannot be parsed.",
    HTTPStatus.UNAUTHORIZED: "The key is missing or unknown.",
    HTTPStatus.FORBIDDEN: "The key is for another model or version.",
    HTTPStatus.NOT_FOUND: "There is no such model or version.",
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE: "Too many bytes, rows, pixels or seconds of sound.",
    HTTPStatus.UNSUPPORTED_MEDIA_TYPE: "The body's compression is not gzip or deflate.",
    HTTPStatus.UNPROCESSABLE_ENTITY: "A column is missing, or a value does not fit its column.",
    HTTPStatus.TOO_MANY_REQUESTS: "The rate limit or the quota is reached. See Retry-After.",
    HTTPStatus.SERVICE_UNAVAILABLE: "The model is overloaded or not loaded. See Retry-After.",
}


def document(name: str, version: int, manifest: Manifest, path: str) -> Schema:
    """`path` is that of the `predict` route, such as /v1/models/churn/predict, or what comes before it."""
    return {
        "openapi": "3.1.0",
        "info": {
            "title": name,
            "version": str(version),
            "summary": _summary(manifest),
        },
        "paths": {f"{path.removesuffix('/predict')}/predict": {"post": _operation(manifest)}},
        "security": [{"key": []}],
        "components": {
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
            "schemas": {
                "Request": _request(manifest),
                **_own(manifest),
                "Answer": _object(
                    {
                        "model": _STRING,
                        "version": _INTEGER,
                        "request_id": _STRING,
                        "predictions": _list("Prediction"),
                    }
                ),
                "Problem": _object(
                    {"type": _STRING, "title": _STRING, "status": _INTEGER, "detail": _STRING}
                ),
            },
        },
    }


def _summary(manifest: Manifest) -> str:
    if manifest.capability:
        return manifest.capability.summary
    if manifest.target:
        return f"Predicts {manifest.target} ({manifest.kind})."
    return f"A model for {manifest.kind}."


def _own(manifest: Manifest) -> dict[str, Schema]:
    if facts := manifest.capability:
        return _lifted("Row", facts.row) | _lifted("Prediction", facts.answer)
    return {"Row": _row(manifest), "Prediction": _prediction(manifest)}


def _lifted(name: str, schema: Schema) -> dict[str, Schema]:
    """Pydantic keeps the parts of a schema inside it, and OpenAPI beside it."""
    moved = json.loads(json.dumps(schema).replace('"#/$defs/', f'"#/components/schemas/{name}'))
    return {f"{name}{part}": own for part, own in moved.pop("$defs", {}).items()} | {name: moved}


def _form(facts: Facts) -> Schema:
    parts: Schema = {}
    for field in facts.fields:
        part = _BINARY if field.medium else _STRING | ({"enum": list(field.choices)} if field.choices else {})
        is_listed = field.shape in ("files", "texts") or (field.medium and field == facts.only_input)
        parts[field.name] = ({"type": "array", "items": part} if is_listed else part) | {
            "description": field.description
        }
    return _object(parts) | {"required": [field.name for field in facts.fields if field.required]}


def _operation(manifest: Manifest) -> Schema:
    bodies: Schema = {
        "application/json": {"schema": _named("Request"), "example": {"rows": [manifest.shown_example]}}
    }
    if manifest.capability and manifest.has_files:
        bodies["multipart/form-data"] = {"schema": _form(manifest.capability)}
    elif manifest.takes:
        bodies["multipart/form-data"] = {"schema": _object({FIELD: {"type": "array", "items": _BINARY}})}
    problem = {"application/problem+json": {"schema": _named("Problem")}}
    answer = {"application/json": {"schema": _named("Answer")}}
    return {
        "operationId": "predict",
        "summary": "One prediction for each row, in order"
        + (". The rows of a request are read together" if manifest.together else ""),
        "requestBody": {"required": True, "content": bodies},
        "responses": {"200": {"description": "The predictions.", "content": answer}}
        | {
            str(status.value): {"description": text, "content": problem} for status, text in _REFUSALS.items()
        },
    }


def _row(manifest: Manifest) -> Schema:
    cells = {column.name: _cell(column, manifest) for column in manifest.inputs}
    return _object(cells) | {"required": [name for name in cells if name not in manifest.optional]}


def _cell(column: Column, manifest: Manifest) -> Schema:
    if manifest.takes:
        what = f"{'A' if manifest.takes == 'video' else 'An'} {manifest.takes} file, never a path or a URL."
        return _STRING | {"contentEncoding": "base64", "description": what}
    if tensor := manifest.tensors.get(column.name):
        ways = "Nested lists, their JSON in a string, or one value that fills them."
        return {"anyOf": [_nested(tensor), _STRING, _NUMBER], "description": ways}
    if column.type is ColumnType.NUMBER:
        return {"type": ["number", "null"]}
    cell = {"type": ["string", "null"], "description": _DESCRIPTIONS.get(column.type, "A category.")}
    # No enum: any category is answered, and the rare ones may be names from the training rows.
    common = manifest.choices.get(column.name)
    return cell | {"examples": list(common)} if common else cell


def _request(manifest: Manifest) -> Schema:
    if not (most := manifest.explained_rows):
        return _object({"rows": _list("Row")})
    explain = {"type": "boolean", "default": False, "description": f"For up to {most} rows."}
    return _object({"rows": _list("Row")}, explain=explain)


def _prediction(manifest: Manifest) -> Schema:
    if manifest.kind == RECOMMENDATION:
        return _object({"items": {"type": "array", "items": _object({"id": _STRING, "score": _NUMBER})}})
    classes, raw = manifest.classes, manifest.head.outputs if manifest.head else {}
    special: dict[str, Schema] = {
        "label": _STRING | {"enum": list(classes)},
        "probabilities": _object(dict.fromkeys(classes, _NUMBER | {"minimum": 0, "maximum": 1})),
        "text": _STRING,
        "boxes": {"type": "array", "items": _box(manifest)},
        "outputs": _object(
            {name: {"description": f"Nested lists of {one.dtype}."} for name, one in raw.items()}
        ),
    }
    fields: dict[str, Schema] = {
        field: special.get(field, _NUMBER) for field in manifest.fields if field != FORECAST
    }
    if FORECAST in manifest.fields:
        step = _object({"time": _STRING} | dict.fromkeys(("value", *BOUNDS), _NUMBER))
        steps = {"type": "array", "items": step, "description": "Every step ahead, for a row with no time."}
        return _object(fields, forecast=steps)
    if not manifest.explained_rows:
        return _object(fields)
    contributions = _object({step.column: _NUMBER for step in manifest.preprocessing})
    explanation = _object({"baseline": _NUMBER, "contributions": contributions})
    total = "the label's probability" if classes else "the value"
    return _object(fields, explanation=explanation | {"description": f"Its numbers add up to {total}."})


def _nested(tensor: TensorType) -> Schema:
    schema: Schema = _STRING if tensor.dtype == "object" else _NUMBER
    for size in reversed(tensor.shape):
        schema = {"type": "array", "items": schema} | ({"minItems": size, "maxItems": size} if size else {})
    return schema


def _box(manifest: Manifest) -> Schema:
    where = "Left, top, right and bottom, in pixels of the upright image."
    corners = {"type": "array", "items": _NUMBER, "minItems": 4, "maxItems": 4, "description": where}
    if "text" in manifest.fields:
        what: dict[str, Schema] = {"label": _STRING, "text": _STRING}
    else:
        what = {"label": _STRING | {"enum": list(manifest.classes)}}
    return _object(what | {"score": _NUMBER | {"minimum": 0, "maximum": 1}, "xyxy": corners})


def _object(required: dict[str, Schema], **optional: Schema) -> Schema:
    return {"type": "object", "properties": required | optional, "required": list(required)}


def _named(schema: str) -> Schema:
    return {"$ref": f"#/components/schemas/{schema}"}


def _list(schema: str) -> Schema:
    return {"type": "array", "items": _named(schema)}
