"""The fields of a model's answer, and the columns that they become in a table. This imports no NumPy."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Final, Literal

AnswerField = Literal[
    "label",
    "probabilities",
    "value",
    "lower",
    "upper",
    "score",
    "distance",
    "forecast",
    "boxes",
    "text",
    "outputs",
    "answer",
]
Medium = Literal["image", "audio", "video"]

# The steps of a manifest that read a file.
MEDIUM_OF_STEP: dict[str, Medium] = {"image-embedding": "image", "sound-embedding": "audio"}
BOUNDS = ("lower", "upper")
# Only a row without a time has it, and no cell of a table can hold it.
FORECAST = "forecast"
# A graph's raw outputs by name. A cell of a table holds them as JSON.
OUTPUTS = "outputs"
# Stands for all that a capability answers, which has fields of its own. A cell holds it as JSON.
WHOLE: Final = "answer"


def usual_fields(has_classes: bool, has_interval: bool) -> tuple[AnswerField, ...]:
    """Of a model without a head of its own."""
    if has_classes:
        return ("label", "probabilities")
    return ("value", "lower", "upper") if has_interval else ("value",)


def column_names(fields: Sequence[str], classes: Sequence[str]) -> list[str]:
    names = ["prediction"]
    for field in fields[1:]:
        if field == "probabilities":
            names += [f"probability:{label}" for label in classes]
        elif field != FORECAST:
            names.append(field)
    return names


def cells_of(answer: Mapping[str, Any], fields: Sequence[str]) -> list[Any]:
    """In the order of `column_names`."""
    cells: list[Any] = []
    for field in fields:
        if field == "probabilities":
            cells += answer[field].values()
        elif field in (OUTPUTS, WHOLE):
            cells.append(json.dumps(answer if field == WHOLE else answer[field], ensure_ascii=False))
        elif field != FORECAST:
            cells.append(answer[field])
    return cells


def records_of(
    answers: Sequence[Mapping[str, Any]], fields: Sequence[str], classes: Sequence[str]
) -> list[dict[str, Any]]:
    """Each answer's cells by column, with those of its explanation if it has one."""
    names, records = column_names(fields, classes), []
    for answer in answers:
        record = dict(zip(names, cells_of(answer, fields), strict=True))
        if explanation := answer.get("explanation"):
            record["baseline"] = explanation["baseline"]
            record |= {f"contribution:{name}": share for name, share in explanation["contributions"].items()}
        records.append(record)
    return records
