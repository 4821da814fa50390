"""JSON Lines: an object for each item."""

import io
import json
from collections.abc import Iterator

from noria_components.labels.exchange import LabelSet
from noria_components.labels.formats.columns import Sheet, holds_labels, read_sheets
from noria_components.labels.formats.export import Export
from noria_components.labels.formats.label_studio import holds_tasks
from noria_components.labels.formats.rows import ITEM, Row, rows_of
from noria_components.labels.formats.upload import Upload, well_formed
from noria_components.tables import limits
from noria_components.tables.wording import printable

# Numbers are kept as they were typed, so that a class called 1.0 keeps its name.
_DECODER = json.JSONDecoder(parse_float=str, parse_constant=lambda _: None)


class JsonLines:
    def recognise(self, upload: Upload) -> bool:
        return any(holds_labels(upload, sheet) for sheet in sheets(upload))

    def read(self, upload: Upload) -> LabelSet:
        return read_sheets(upload, sheets(upload))

    def write(self, export: Export) -> list[str]:
        kept = (export.target, ITEM)
        with (export.folder / "labels.jsonl").open("w", encoding="utf-8") as file:
            for row in rows_of(export):
                filled = {name: value for name, value in row.items() if value is not None or name in kept}
                print(json.dumps(filled, ensure_ascii=False), file=file)
        return []


def sheets(upload: Upload) -> Iterator[Sheet]:
    for name in upload.named(".jsonl", ".ndjson", ".json"):
        is_array = upload.opens_with(name, b"[")
        if not name.lower().endswith(".json") or (is_array and not holds_tasks(upload, name)):
            rows = _elements(upload, name) if is_array else list(_lines(upload, name))
            columns = list(dict.fromkeys(key for _, row in rows for key in row))
            limits.require_shape(printable(name), len(rows), len(columns))
            yield from [Sheet(name, columns, rows)] if rows else []


def _elements(upload: Upload, name: str) -> list[tuple[int, Row]]:
    with well_formed(name, "JSON"):
        found = _DECODER.decode(upload.text(name))
    return [(number, row) for number, row in enumerate(found, 1) if isinstance(row, dict)]


def _lines(upload: Upload, name: str) -> Iterator[tuple[int, Row]]:
    text = upload.text(name)
    limits.require_shape(printable(name), text.count("\n"), 0)
    # Not splitlines, which also breaks at characters that JSON allows inside a string.
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if line.strip():
            with well_formed(f"{name}, line {number}", "a JSON object"):
                row = dict(_DECODER.decode(line).items())
            yield number, row
