"""A DataFrame as rows, and answers as a DataFrame with the columns of `noria predict`."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from noria.calls.sending import Json
from noria_core.errors import Refusal

_PREFIXES = {"probabilities": "probability", "contributions": "contribution"}


def rows_of(frame: pd.DataFrame, described: Json) -> Iterator[Json]:
    """Only the model's inputs travel."""
    names, columns = list(map(str, frame.columns)), {}
    for column in described["inputs"]:
        if (copies := names.count(name := column["name"])) != 1:
            fault = "more than one column" if copies else "no column"
            raise Refusal(f'The DataFrame has {fault} "{name}", which the model needs.')
        cells = frame.iloc[:, names.index(name)].tolist()
        is_image = column["type"] == "image"
        columns[name] = [Path(cell) if is_image and isinstance(cell, str) else cell for cell in cells]
    return (dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True))


def frame_of(answers: list[Json], index: "pd.Index[int]", described: Json) -> pd.DataFrame:
    usual = ["prediction", *(f"probability:{label}" for label in described["classes"])]
    return pd.DataFrame(list(map(_flat, answers)), index=index, columns=None if answers else usual)


def _flat(answer: Json) -> Json:
    cells: Json = {}
    for name, value in answer.items():
        if name == "explanation":
            cells |= _flat(value)
        elif name in _PREFIXES:
            cells |= {f"{_PREFIXES[name]}:{one}": share for one, share in value.items()}
        else:
            cells["prediction" if name in ("label", "value") else name] = value
    return cells
