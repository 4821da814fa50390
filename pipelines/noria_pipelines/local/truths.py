"""A table of true answers, as the records that the prediction log takes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from noria_components.tables.reading import read_cells
from noria_components.tables.schema import ReadOptions
from noria_components.tables.wording import require_columns


def read_truths(file: Path, options: ReadOptions) -> Iterator[dict[str, Any]]:
    """Cells stay text, so the class 007 stays 007. An empty one is None."""
    table = read_cells(file, options)
    columns = {one.name: one for one in table.columns if one.name in ("request_id", "row", "truth")}
    fix = "Truths need the columns request_id and truth, and row for calls of several rows."
    require_columns(table.name, [one.name for one in table.columns], ("request_id", "truth"), fix)
    texts = [[*one.values.tolist(), None] for one in columns.values()]
    for codes in zip(*(one.codes.tolist() for one in columns.values()), strict=True):
        yield {name: own[code] for name, own, code in zip(columns, texts, codes, strict=True)}
