"""The labelling screen for a table's rows: its configuration, what it shows, and reading an answer back."""

import math
from collections.abc import Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

CONTROL = "answer"


def screen_config(classes: Sequence[str]) -> str:
    """A choice among `classes` or, with none, a number, beside the row."""
    view = Element("View", style="display: flex; gap: 24px; align-items: flex-start")
    SubElement(SubElement(view, "View", style="flex: 2"), "Table", name="row", value="$row")
    side = SubElement(view, "View", style="flex: 1; position: sticky; top: 0")
    SubElement(side, "Header", value="$question")
    if not classes:
        SubElement(side, "Number", name=CONTROL, toName="row", required="true", step="any")
        return tostring(view, encoding="unicode")
    choices = SubElement(side, "Choices", name=CONTROL, toName="row", choice="single-radio", required="true")
    for index, label in enumerate(classes):
        # Label Studio takes `$word` for a field of the task, so such a class is passed as a field.
        shown = {"value": f"$class_{index}", "alias": label} if "$" in label else {"value": label}
        SubElement(choices, "Choice", shown)
    return tostring(view, encoding="unicode")


def task_data(item: str, row: Mapping[str, Any], target: str, classes: Sequence[str]) -> dict[str, Any]:
    fields = {f"class_{index}": label for index, label in enumerate(classes) if "$" in label}
    return {"item": item, "question": target, "row": {k: _shown(v) for k, v in row.items()}, **fields}


def answer_in(result: Sequence[Mapping[str, Any]], classes: Sequence[str]) -> str | None:
    """The vote in an annotation. Label Studio's API accepts answers outside the screen; they are no vote."""
    values = [part.get("value") for part in result if part.get("from_name") == CONTROL]
    match values:
        case [{"choices": [str(label)]}] if label in classes:
            return label
        case [{"number": int() | float() as number}] if not classes and math.isfinite(number):
            return repr(float(number))
    return None


def result_for(label: str) -> list[dict[str, Any]]:
    """What the screen sends when someone picks a class."""
    return [{"from_name": CONTROL, "to_name": "row", "type": "choices", "value": {"choices": [label]}}]


def _shown(value: Any) -> str:
    if value is None:
        return ""
    return f"{value:.15g}" if isinstance(value, float) else str(value)
