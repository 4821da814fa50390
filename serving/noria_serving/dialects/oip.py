"""The Open Inference Protocol over REST: a tensor for each column, in JSON or with the binary extension."""

import reprlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import orjson

from noria_components.answer_fields import FORECAST, OUTPUTS, WHOLE
from noria_components.runtime import Manifest
from noria_components.runtime.manifest import TensorType
from noria_components.tables.schema import ColumnType
from noria_serving.dialects import tensors
from noria_serving.dialects.bodies import (
    check_files,
    check_rows,
    inflated,
    malformed,
    parsed,
    request_id,
    unprocessable,
    wants_explaining,
)
from noria_serving.dialects.protocol import Answers, Asked, Headers, Served

SERVER = {"name": "noria", "version": version("noria"), "extensions": ["binary_tensor_data"]}
JSON_LENGTH = "inference-header-content-length"
SHAPE = '{"inputs": [{"name": "column", "shape": [1], "datatype": "FP64", "data": [1.5]}]}'

_EXPLANATION = ("baseline", "contributions")


@dataclass(frozen=True, slots=True)
class _Wishes:
    id: str | None
    outputs: dict[str, bool]
    """Whether each is wanted in binary."""


def metadata(name: str, versions: Iterable[int], manifest: Manifest) -> dict[str, Any]:
    inputs = [
        {
            "name": column.name,
            "datatype": "FP64" if column.type is ColumnType.NUMBER else "BYTES",
            "shape": [-1],
        }
        | (_typed(tensor, [None, *tensor.shape]) if (tensor := manifest.tensors.get(column.name)) else {})
        | ({"optional": True} if column.name in manifest.optional_columns else {})
        for column in manifest.inputs
    ]
    outputs = [{"name": output} | _described(output, -1, manifest) for output in _outputs(manifest)]
    return {
        "name": name,
        "versions": [str(number) for number in sorted(versions)],
        "platform": "noria",
        "inputs": inputs,
        "outputs": outputs,
    }


def _raw(manifest: Manifest) -> dict[str, TensorType]:
    return manifest.head.outputs if manifest.head else {}


def _typed(tensor: TensorType, shape: Sequence[int | None]) -> dict[str, Any]:
    return {"datatype": tensors.datatype_of(tensor.dtype), "shape": [size or -1 for size in shape]}


def _outputs(manifest: Manifest) -> tuple[str, ...]:
    if _raw(manifest):
        return tuple(_raw(manifest))
    usual: tuple[str, ...] = tuple(field for field in manifest.fields if field != FORECAST)
    return usual + _EXPLANATION if manifest.explained_rows else usual


def _described(output: str, rows: int, manifest: Manifest) -> dict[str, Any]:
    """A parameter's value cannot be a list, so the names along the second axis are JSON in a string."""
    if tensor := _raw(manifest).get(output):
        return _typed(tensor, [None, *tensor.shape[1:]])
    if output == "probabilities":
        axis, names = "classes", list(manifest.classes)
    elif output == "contributions":
        axis, names = "columns", [step.column for step in manifest.preprocessing]
    else:
        return {
            "datatype": "BYTES" if output in ("label", "text", "boxes", OUTPUTS, WHOLE) else "FP64",
            "shape": [rows],
        }
    return {
        "datatype": "FP64",
        "shape": [rows, len(names)],
        "parameters": {axis: orjson.dumps(names).decode()},
    }


def read(body: bytes, headers: Headers, served: Served) -> Asked:
    head, binary = _split(inflated(body, headers, served), headers.get(JSON_LENGTH))
    request = parsed(head, SHAPE)
    wishes = _wishes(request, served.manifest)
    explain = wants_explaining(request.get("parameters")) or any(
        name in wishes.outputs and name not in _raw(served.manifest) for name in _EXPLANATION
    )
    inputs = tensors.declared(_named(request.get("inputs"), "inputs"), binary, served.manifest.tensors)
    left_out = set(served.manifest.optional_columns) - inputs.keys()
    needed = [column.name for column in served.manifest.inputs if column.name not in left_out]
    if absent := ", ".join(f'"{name}"' for name in needed if name not in inputs):
        raise unprocessable(f"The request has no input {absent}. Send one input for each column.")
    first, *others = (inputs[name] for name in needed)
    if odd := next((other for other in others if other.count != first.count), None):
        raise unprocessable(
            f'Input "{odd.name}" has {odd.count:,} rows and "{first.name}" has {first.count:,}.'
        )
    check_rows(first.count, served, explain)
    files = served.manifest.file_inputs
    columns = [inputs[name].cells(files=name in files) for name in needed]
    rows = [dict(zip(needed, cells, strict=True)) for cells in zip(*columns, strict=True)]
    check_files(rows, served)
    return Asked(rows, explain, wishes)


def _split(body: bytes, length: str | None) -> tuple[bytes, memoryview]:
    """The JSON, and the tensors after it."""
    if length is None:
        return body, memoryview(b"")
    if not (length.isascii() and length.isdecimal() and len(length) < 20 and 0 < int(length) <= len(body)):
        raise malformed(
            f"Inference-Header-Content-Length must be the length of the JSON, from 1 to {len(body):,} bytes."
        )
    return body[: int(length)], memoryview(body)[int(length) :]


def _named(items: object, what: str) -> dict[str, dict[str, Any]]:
    if not isinstance(items, list):
        raise unprocessable(f'The body has no list named "{what}". Send {SHAPE}.')
    named: dict[str, dict[str, Any]] = {}
    for item in items:
        if not isinstance(item, dict) or not isinstance(name := item.get("name"), str):
            raise unprocessable(f'Each of "{what}" must be an object with a "name".')
        if name in named:
            raise unprocessable(f'"{what}" has {reprlib.repr(name)} twice.')
        named[name] = item
    return named


def _wishes(request: dict[str, Any], manifest: Manifest) -> _Wishes:
    if not isinstance(identifier := request.get("id"), str | None):
        raise unprocessable('"id" must be a string.')
    parameters, offered = tensors.parameters_of(request), _outputs(manifest)
    binary = parameters.get("binary_data_output") is True
    outputs = {}
    for name, output in _named(request.get("outputs") or [], "outputs").items():
        if name not in offered:
            raise unprocessable(
                f"There is no output {reprlib.repr(name)}. The outputs are {', '.join(offered)}."
            )
        options = tensors.parameters_of(output)
        if options.get("classification"):
            raise unprocessable(
                'The classification extension is not offered. Ask for "label" and "probabilities".'
            )
        outputs[name] = options.get("binary_data", binary) is True
    usual = [name for name in offered if name not in _EXPLANATION or wants_explaining(parameters)]
    return _Wishes(identifier, outputs or dict.fromkeys(usual, binary))


def write(asked: Asked, answers: Answers, served: Served) -> tuple[bytes, Headers | None]:
    outputs, blocks = [], []
    for name, binary in asked.wishes.outputs.items():
        output = {"name": name} | _described(name, len(answers), served.manifest)
        if name in _raw(served.manifest):
            output["shape"], cells = _joined(name, answers)
        else:
            cells = _cells(name, answers)
        if binary:
            blocks.append(tensors.packed(cells, output["datatype"]))
            output.setdefault("parameters", {})["binary_data_size"] = len(blocks[-1])
        else:
            output["data"] = cells
        outputs.append(output)
    head = orjson.dumps(
        {
            "model_name": served.name,
            "model_version": str(served.version),
            "id": asked.wishes.id or asked.request_id or request_id(),
            "outputs": outputs,
        }
    )
    if not blocks:
        return head, None
    return b"".join([head, *blocks]), {
        "content-type": "application/octet-stream",
        JSON_LENGTH: str(len(head)),
    }


def _joined(output: str, answers: Answers) -> tuple[list[int], list[Any]]:
    """The rows' raw outputs, one after the other along their first axis."""
    parts = [tensors.flattened(answer[OUTPUTS][output]) for answer in answers]
    shapes = [shape or [1] for shape, values in parts if values]
    if any(shape[1:] != shapes[0][1:] for shape in shapes):
        raise unprocessable(f'The rows give "{output}" in several shapes. Send one row at a time.')
    shape = [sum(shape[0] for shape in shapes), *(shapes[0][1:] if shapes else ())]
    return shape, [value for _, values in parts for value in values]


def _cells(output: str, answers: Answers) -> list[Any]:
    """Flat, row after row."""
    if output == WHOLE:
        return [orjson.dumps(answer).decode() for answer in answers]
    found = [(answer["explanation"] if output in _EXPLANATION else answer)[output] for answer in answers]
    if output in ("probabilities", "contributions"):
        return [share for shares in found for share in shares.values()]
    if output in ("boxes", OUTPUTS):
        # A tensor cannot have another number of boxes in each row.
        return [orjson.dumps(boxes).decode() for boxes in found]
    return found
