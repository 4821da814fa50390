"""What an MLflow model reads: its columns, and a row that it can answer."""

import contextlib
import json
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from noria_components.answer_fields import Medium
from noria_components.importing.columns import declared_columns, input_columns
from noria_components.importing.mlmodel import MLmodel, TensorSpec
from noria_components.importing.protocol import Request
from noria_components.runtime.images import EXAMPLE_IMAGE
from noria_components.runtime.manifest import ONE_FILE, Row
from noria_components.runtime.sounds import EXAMPLE_SOUND
from noria_components.tables import schema
from noria_components.tables.schema import Column, ColumnType
from noria_core.errors import Refusal
from noria_core.jobs.regular import read_regular

_TYPES = {
    **dict.fromkeys(("integer", "long", "float", "double"), ColumnType.NUMBER),
    **dict.fromkeys(("array", "map", "object", "binary"), ColumnType.TEXT),
    "boolean": ColumnType.CATEGORY,
    "datetime": ColumnType.DATETIME,
}
_FORMS = {ColumnType.NUMBER: "double", ColumnType.DATETIME: "datetime"}
_BLANKS: Row = {"boolean": "false", "datetime": "2024-01-31", "array": "[]", "map": "{}", "object": "{}"}
_MEDIA: dict[str | None, Medium] = {
    schema.IMAGE_CLASSIFICATION: "image",
    schema.AUDIO_CLASSIFICATION: "audio",
}
_MOST_COLUMNS = 10_000
# A category as common as this tells of nobody.
_COMMON = 10


@dataclass(frozen=True)
class Reading:
    columns: tuple[Column, ...]
    settings: dict[str, Any]
    """How the guest makes the model's input of them."""
    optional: tuple[str, ...] = ()
    takes: Medium | None = None


def table_tensor(described: MLmodel) -> TensorSpec | None:
    """Its one tensor, if that is a table in all but name."""
    tensor = described.inputs[0].tensor if len(described.inputs) == 1 else None
    if tensor and tensor.shape[:1] == (-1,) and len(tensor.shape) <= 2:
        return tensor if 0 < (*tensor.shape, 1)[1] <= _MOST_COLUMNS else None
    return None


def reading_of(request: Request, described: MLmodel, names: Sequence[str], width: int) -> Reading:
    """`names` and `width` are what its estimator knows, for a model without a signature."""
    specs = described.inputs
    settings: dict[str, Any] = {}
    if [one.type for one in specs] == ["binary"] and (takes := _MEDIA.get(request.options.kind)):
        own = {"forms": {ONE_FILE[0].name: "binary"}, "names": list(described.column_names)}
        return Reading(ONE_FILE, own, takes=takes)
    if tensor := table_tensor(described):
        is_text = tensor.dtype in ("object", "str")
        forms = ["any" if is_text else "double"] * (*tensor.shape, 1)[1]
        settings = {"array": tensor.dtype, "flat": len(tensor.shape) == 1}
    elif not (forms := [one.type for one in specs]):
        forms = ["any"] * (width or len(declared_columns(request)) or len(request.columns))
    if not 0 < len(forms) <= _MOST_COLUMNS:
        raise Refusal(f"{request.name} has no signature. Name its columns with --column, or give it data.")
    own_names = described.column_names or names
    found = input_columns(request, own_names, len(forms))
    if tensor and is_text and not request.columns:
        forms = ["string"] * len(forms)
    columns = tuple(_typed(column, form, len(found)) for column, form in zip(found, forms, strict=True))
    settings["forms"] = {
        column.name: _FORMS.get(column.type, "string") if form == "any" else form
        for column, form in zip(columns, forms, strict=True)
    }
    settings["names"] = [one.name for one in specs] if described.column_names else list(own_names)
    optional = (column.name for column, spec in zip(columns, specs, strict=False) if not spec.required)
    return Reading(columns, settings, tuple(optional))


def _typed(column: Column, form: str, count: int) -> Column:
    if form != "string":
        return Column(name=column.name, type=_TYPES.get(form, column.type))
    is_text = count == 1 or column.type is ColumnType.TEXT
    return Column(name=column.name, type=ColumnType.TEXT if is_text else ColumnType.CATEGORY)


def examples(request: Request, reading: Reading) -> Iterator[tuple[Row, bool]]:
    """Rows to try, each with whether it is made up. Those that tell least come first."""
    if reading.takes:
        yield {ONE_FILE[0].name: EXAMPLE_IMAGE if reading.takes == "image" else EXAMPLE_SOUND}, True
        return
    blank: Row = {
        one.name: 1.0
        if one.type is ColumnType.NUMBER
        else _BLANKS.get(reading.settings["forms"][one.name], "text")
        for one in reading.columns
    }
    yield blank, True
    if request.rows:
        yield (
            {name: _typical([row.get(name) for row in request.rows], cell) for name, cell in blank.items()},
            True,
        )
    if saved := _saved_example(request, list(blank)):
        yield saved, False


def _typical(cells: list[Any], blank: float | str | None) -> float | str | None:
    if isinstance(blank, float):
        numbers = [cell for cell in cells if isinstance(cell, int | float) and cell == cell]
        return float(round(statistics.median(numbers))) if numbers else blank
    common = Counter(cell for cell in cells if isinstance(cell, str)).most_common(1)
    return common[0][0] if common and common[0][1] >= _COMMON else blank


def _saved_example(request: Request, names: Sequence[str]) -> Row | None:
    with contextlib.suppress(ValueError, LookupError, TypeError, RecursionError):
        saved = json.loads(read_regular(request.path / "input_example.json", 1 << 24) or b"")
        first = saved["data"][0] if isinstance(saved, dict) else saved[0]
        cells = first if isinstance(first, list) else [first]
        return {
            name: json.dumps(cell) if isinstance(cell, bool | list | dict) else cell
            for name, cell in zip(names, cells, strict=True)
        }
    return None
