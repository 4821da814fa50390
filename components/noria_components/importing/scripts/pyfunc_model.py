"""Serves an MLflow model through its pyfunc flavour, with whatever release of MLflow its environment has."""

from __future__ import annotations

import base64
import contextlib
import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

_TRUTHS = {"true": True, "false": False, "1": True, "0": False}
_WHOLE = {"integer": "int32", "long": "int64"}
_DECIMAL = {"float": "float32", "double": "float64"}
_LABEL_NAMES = ("prediction", "label")


def _series(cells: list[Any], form: str) -> Any:
    """`form` is a type of MLflow's. Whole numbers with gaps or fractions stay floats."""
    if form in _WHOLE and all(cell is not None and cell == int(cell) for cell in cells):
        return pd.Series([int(cell) for cell in cells], dtype=_WHOLE[form])
    if form in _WHOLE or form in _DECIMAL:
        return pd.Series(
            [math.nan if cell is None else cell for cell in cells], dtype=_DECIMAL.get(form, float)
        )
    if form == "datetime":
        return pd.Series(np.array(cells, dtype="datetime64[ns]"))
    read = [None if cell is None else _cell(cell, form) for cell in cells]
    return pd.Series(read, dtype=bool if form == "boolean" and None not in read else object)


def _cell(cell: Any, form: str) -> Any:
    if form == "boolean":
        if cell.lower() not in _TRUTHS:
            raise ValueError(f"{cell!r} is neither true nor false")
        return _TRUTHS[cell.lower()]
    if form == "binary":
        return cell if isinstance(cell, bytes) else base64.b64decode(cell)
    return json.loads(cell) if form in ("array", "map", "object") else cell


def _plain(part: Any) -> Any:
    part = part.tolist() if hasattr(part, "tolist") else part
    if isinstance(part, dict):
        return {str(name): _plain(inner) for name, inner in part.items()}
    if isinstance(part, (list, tuple)):
        return [_plain(inner) for inner in part]
    if isinstance(part, bytes):
        return base64.b64encode(part).decode()
    if isinstance(part, float):
        return part if math.isfinite(part) else None
    return part if isinstance(part, (str, int)) else None if pd.isna(part) else str(part)


def _records(result: Any, count: int) -> list[dict[str, Any]]:
    """Whatever a pyfunc may return, as one mapping for each row."""
    plain = _plain(result.to_dict("records") if isinstance(result, pd.DataFrame) else result)
    if isinstance(plain, dict) and all(isinstance(one, list) and len(one) == count for one in plain.values()):
        plain = [{name: cells[at] for name, cells in plain.items()} for at in range(count)]
    rows = plain if isinstance(plain, list) and len(plain) == count else [plain]
    if len(rows) != count:
        raise ValueError("it does not give one answer for each row")
    return [row if isinstance(row, dict) else {"prediction": row} for row in rows]


def _flat(part: Any) -> list[Any]:
    if isinstance(part, (dict, list)):
        return [leaf for one in (part.values() if isinstance(part, dict) else part) for leaf in _flat(one)]
    return [part]


def _shares(record: dict[str, Any], classes: list[str]) -> list[float]:
    """From a score for each class, a class, its place, or the probability of the second of two."""
    if all(name in record for name in classes):
        return [record[name] for name in classes]
    cells = next((_flat(record[name]) for name in _LABEL_NAMES if name in record), _flat(record))
    if len(cells) == len(classes):
        return cells
    if len(cells) != 1:
        raise ValueError(f"it gives {len(cells)} values for {len(classes)} classes")
    cell = int(cells[0]) if isinstance(cells[0], float) and cells[0].is_integer() else cells[0]
    spellings = (str(cells[0]), str(cell), str(cell).lower() if isinstance(cell, bool) else None)
    place = next((classes.index(one) for one in spellings if one in classes), None)
    are_words = not any(name.lstrip("-").isdecimal() for name in classes)
    if place is None and are_words and isinstance(cell, int) and 0 <= cell < len(classes):
        place = cell
    if place is not None:
        return [float(at == place) for at in range(len(classes))]
    if isinstance(cell, float) and len(classes) == 2 and 0 < cell < 1:
        return [1 - cell, cell]
    raise ValueError(f"it gives {cell!r}, which is none of its classes")


class Source:
    def __init__(self, folder: Path, settings: dict[str, Any]) -> None:
        import mlflow.pyfunc

        self.release, self.settings = mlflow.__version__, settings
        self.model: Any = mlflow.pyfunc.load_model(str(folder))
        self.estimator = None
        # Only for a flavour's own wrapper: a PythonModel may do anything around its estimator.
        if settings.get("unwraps"):
            inner = self.model._model_impl
            self.estimator = getattr(inner, "sklearn_model", getattr(inner, "lgb_model", inner))

    def describe(self) -> dict[str, Any]:
        classes: list[Any] = []
        with contextlib.suppress(AttributeError):
            classes = [] if self.estimator is None else np.asarray(self.estimator.classes_).tolist()
        return {
            "release": self.release,
            "names": [str(name) for name in getattr(self.estimator, "feature_names_in_", ())],
            "width": getattr(self.estimator, "n_features_in_", 0),
            "classes": [str(one) for one in classes] if np.ndim(classes) == 1 else [],
        }

    def rows(self, columns: dict[str, list[Any]], settings: dict[str, Any]) -> dict[str, Any]:
        forms = settings["forms"]
        frame = pd.DataFrame({name: _series(cells, forms[name]) for name, cells in columns.items()})
        # MLflow's check of the signature would refuse a gap among whole numbers or truths.
        has_gaps = any(
            forms[name] in (*_WHOLE, "boolean") and frame[name].dtype.kind in "fO" for name in frame
        )
        frame.columns = settings["names"] or frame.columns
        inputs: Any = frame.to_numpy(settings["array"]) if settings.get("array") else frame
        inputs = inputs.ravel() if settings.get("flat") else inputs
        result = (self.model._model_impl if has_gaps else self.model).predict(inputs)
        if settings.get("gives") == "estimator":
            return self._estimated(inputs, result)
        records = _records(result, len(frame))
        if settings.get("gives") == "classes":
            return {"probabilities": [_shares(record, settings["classes"]) for record in records]}
        return {"values": _flat(records)} if settings.get("gives") == "value" else {"outputs": records}

    def _estimated(self, inputs: Any, result: Any) -> dict[str, Any]:
        estimator: Any = self.estimator
        classes = np.asarray(estimator.classes_).tolist()
        found: dict[str, Any] = {"labels": [classes.index(one) for one in np.ravel(result).tolist()]}
        if hasattr(estimator, "predict_proba"):
            found["probabilities"] = np.asarray(estimator.predict_proba(inputs), dtype=float)
        return found

    def tensors(self, feed: dict[str, Any]) -> dict[str, Any]:
        arrays = {name: np.asarray(tensor) for name, tensor in feed.items()}
        result = self.model.predict(arrays if self.settings["named"] else next(iter(arrays.values())))
        outputs = result if isinstance(result, dict) else {"output": result}
        found = {str(name): np.atleast_1d(np.asarray(tensor)) for name, tensor in outputs.items()}
        return {name: one.ravel() if one.dtype.kind in "OU" else one for name, one in found.items()}


def load(folder: Path, settings: dict[str, Any]) -> Callable[[Any], dict[str, Any]]:
    """Without `forms` or `named` it is being imported: None asks what it is, and settings come with rows."""
    source = Source(folder, settings)
    if "named" in settings:
        return source.tensors
    if "forms" in settings:
        return lambda columns: source.rows(columns, settings)
    return lambda asked: source.rows(*asked) if asked else source.describe()
