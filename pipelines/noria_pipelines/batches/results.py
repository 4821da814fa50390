"""A batch's result: as `noria predict` prints it, or for a spreadsheet."""

import csv
import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, get_args

from noria_components.answer_fields import AnswerField, cells_of, column_names
from noria_components.spreadsheets import write_csv
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.errors import Conflict
from noria_core.files import staged_folder
from noria_pipelines.apart import apart
from noria_pipelines.batches import ledger

# The module's own limit of 128 KB would turn away a long document in a kept column.
csv.field_size_limit(max(csv.field_size_limit(), 1 << 24))


@needs(Permission.READ)
def result_file(context: Context, number: int, spreadsheet: bool = False) -> tuple[Path, str]:
    """The file, and the name to save it under."""
    batch = ledger.get(context, number)
    if not batch.outcome:
        raise Conflict(f"Batch {number} has no result, since it has not succeeded.")
    # A column may have been marked since the batch was made.
    if batch.data and set(batch.request["keep"]) & set(batch.data.dataset.sensitive):
        context.require(Permission.REVEAL)
    file = ledger.results_folder(context, batch) / f"predictions.{batch.outcome['format']}"
    if spreadsheet:
        sheet = file.parent / "spreadsheet" / "predictions.csv"
        with context.lock(f"batch.{number}"):
            if not sheet.exists():
                _write_sheet(file, sheet)
        file = sheet
    return file, f"{batch.scene.code}-batch-{number}{file.suffix}"


def first_lines(context: Context, number: int, count: int) -> list[list[object]]:
    """The header, and so many rows."""
    return list(islice(_lines(result_file(context, number)[0]), count + 1))


@apart
def _write_sheet(result: Path, sheet: Path) -> None:
    with (
        staged_folder(sheet.parent) as draft,
        (draft / sheet.name).open("w", encoding="utf-8", newline="") as out,
    ):
        write_csv(out, _lines(result))


def _lines(result: Path) -> Iterator[list[object]]:
    with result.open(encoding="utf-8", newline="") as file:
        if result.suffix == ".csv":
            yield from map(list, csv.reader(file))
            return
        for at, answer in enumerate(map(json.loads, file)):
            name = answer.pop("file")
            header, *lines = _table_of(answer)
            if not at:
                yield ["file", *header]
            yield from ([name, *line] for line in lines)


def _table_of(answer: dict[str, Any]) -> list[list[Any]]:
    """With its header. Each box has a line, and an image without any has an empty one."""
    if not answer.keys() <= set(get_args(AnswerField)):
        # A capability's own fields, of which a cell holds each as JSON.
        cells = [
            json.dumps(one, ensure_ascii=False) if isinstance(one, list | dict) else one
            for one in answer.values()
        ]
        return [list(answer), ["" if cell is None else cell for cell in cells]]
    if "boxes" not in answer:
        return [column_names(list(answer), answer.get("probabilities", ())), cells_of(answer, list(answer))]
    header = ["prediction", "score", "left", "top", "right", "bottom"]
    lines = [[box.get("text", box["label"]), box["score"], *box["xyxy"]] for box in answer["boxes"]]
    return [header, *(lines or [[""] * len(header)])]
