"""A model that Noria trained. It answers in this process, and needs neither Noria nor a network."""

import json
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from noria_components.runtime import InputError, Model, load_model

__all__ = ["CLASSES", "EXAMPLE", "INPUTS", "InputError", "explain", "predict"]

_FOLDER = Path(__file__).parent / "model"
_MANIFEST = json.loads((_FOLDER / "manifest.json").read_bytes())

INPUTS: dict[str, str] = {column["name"]: column["type"] for column in _MANIFEST["inputs"]}
"""Each column that it reads, with its type."""
CLASSES: tuple[str, ...] = tuple(_MANIFEST.get("classes", ()))
"""The labels that it can give. Empty when the model predicts a number or a text."""
EXAMPLE: dict[str, Any] = _MANIFEST["example"]
"""A made-up row."""


def predict(rows: Iterable[Mapping[str, object]] | Any) -> list[dict[str, Any]]:
    """One answer for each row of a list or a DataFrame, in order. The first call loads the model."""
    return _model().predict(_listed(rows))


def explain(rows: Iterable[Mapping[str, object]] | Any) -> list[dict[str, Any]]:
    """As `predict`, and each answer says what each column did to it. Not every kind can."""
    return _model().explain(_listed(rows))


@cache
def _model() -> Model:
    return load_model(_FOLDER)


def _listed(rows: Any) -> list[Mapping[str, object]]:
    if hasattr(rows, "notna") and hasattr(rows, "columns"):
        cells = rows.astype(object).where(rows.notna(), None)
        return [dict(zip(map(str, cells.columns), row, strict=True)) for row in cells.to_numpy()]
    if isinstance(rows, Mapping | str | bytes) or not isinstance(rows, Iterable):
        raise InputError("Give a list of rows, such as [EXAMPLE], or a DataFrame.")
    return list(rows)
