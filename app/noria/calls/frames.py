"""A DataFrame as rows, and answers as a DataFrame with the columns of `noria predict`."""

from collections.abc import Iterator
from pathlib import Path
from typing import get_args

import pandas as pd

from noria.calls.sending import Json
from noria_components.answer_fields import Medium, column_names, records_of
from noria_core.errors import Refusal


def rows_of(frame: pd.DataFrame, described: Json) -> Iterator[Json]:
    """Only the model's inputs travel."""
    names, columns = list(map(str, frame.columns)), {}
    for column in described["inputs"]:
        if not (copies := names.count(name := column["name"])) and column.get("optional"):
            continue
        if copies != 1:
            fault = "more than one column" if copies else "no column"
            raise Refusal(f'The DataFrame has {fault} "{name}", which the model needs.')
        cells = frame.iloc[:, names.index(name)].tolist()
        is_file = column["type"] in (*get_args(Medium), "document")
        columns[name] = [Path(cell) if is_file and isinstance(cell, str) else cell for cell in cells]
    return (dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True))


def frame_of(answers: list[Json], index: "pd.Index[int]", described: Json) -> pd.DataFrame:
    shape = described["fields"], described["classes"]
    columns = None if answers else column_names(*shape)
    return pd.DataFrame(records_of(answers, *shape), index=index, columns=columns)
