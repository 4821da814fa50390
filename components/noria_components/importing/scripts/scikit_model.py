"""Reads, describes and serves a scikit-learn model, also with the old releases of a user's environment."""

from __future__ import annotations

import sys
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import sklearn
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import FeatureUnion, Pipeline

# skops leaves these to its caller. None runs code, though a forged tree can crash the guest.
_TRUSTED = [
    "numpy.dtype",
    "scipy.sparse._csr.csr_array",
    "scipy.sparse._csr.csr_matrix",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.compose._column_transformer.make_column_selector",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.metrics._dist_metrics.EuclideanDistance64",
    "sklearn.metrics._scorer._PassthroughScorer",
    "sklearn.model_selection._split.KFold",
    "sklearn.model_selection._split.StratifiedKFold",
    "sklearn.neighbors._ball_tree.BallTree",
    "sklearn.neighbors._kd_tree.KDTree",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.tree._tree.Tree",
    "sklearn.utils._bunch.Bunch",
]
_WORDS = 500


def read(folder: Path) -> Any:
    if (file := folder / "model.skops").exists():
        from skops import io

        if strange := sorted(set(io.get_untrusted_types(file=file)) - set(_TRUSTED)):
            sys.exit(f"it needs {', '.join(strange)}, which may run code. Save it with joblib instead")
        model = io.load(file, trusted=_TRUSTED)
    else:
        import joblib

        sys.path.insert(0, str(folder))
        model = joblib.load(folder / "model.pkl")
    if not hasattr(model, "predict"):
        sys.exit(f"it holds a {type(model).__name__}, which has no predict()")
    return getattr(model, "best_estimator_", model)


def steps_of(model: Any) -> list[Any]:
    if not isinstance(model, Pipeline):
        return [] if model is None or isinstance(model, str) else [model]
    return [inner for _, step in model.steps for inner in steps_of(step)]


def _readers(model: Any, places: list[int]) -> Iterator[tuple[Any, list[int]]]:
    """The steps that get columns as they came, or with their gaps filled."""
    for step in steps_of(model):
        if isinstance(step, ColumnTransformer):
            for name, inner, _ in step.transformers_:
                taken = getattr(step, "_transformer_to_input_indices", {}).get(name, ())
                yield from _readers(inner, [places[at] for at in taken])
        elif isinstance(step, FeatureUnion):
            for _, inner in step.transformer_list:
                yield from _readers(inner, places)
        else:
            yield step, places
        if not isinstance(step, SimpleImputer):
            return


def _has_trees(model: Any) -> bool:
    """Whether its answers go in steps. Every ensemble is taken for one of trees."""
    inner = getattr(model, "estimator", None) or getattr(model, "regressor", None)
    is_trees = type(model).__module__.startswith(("sklearn.tree", "sklearn.ensemble"))
    return is_trees or any(map(_has_trees, steps_of(inner)))


class Source:
    def __init__(self, model: Any) -> None:
        self.model, first = model, steps_of(model)[0]
        self.names = [str(name) for name in getattr(first, "feature_names_in_", ())]
        self.width = getattr(first, "n_features_in_", 1)
        self.levels: dict[int, list[Any]] = {}
        self.words: dict[int, list[str]] = {}
        self.readers = list(_readers(model, list(range(self.width))))
        for step, places in self.readers:
            if hasattr(step, "build_analyzer") and places:
                known = sorted(getattr(step, "vocabulary_", ["example"]))
                self.words[places[0]] = known[:: 1 + len(known) // _WORDS]
            for place, levels in zip(places, getattr(step, "categories_", ())):  # noqa: B905
                self.levels[place] = [one for one in levels.tolist() if one is not None and one == one]
        self.is_text = bool(self.words) and not hasattr(first, "n_features_in_")
        self.used = self._used(first)
        self.classes = self._classes(steps_of(model)[-1])

    def _used(self, first: Any) -> list[int]:
        """A caller need not send what a ColumnTransformer drops."""
        if not (self.names and hasattr(first, "_transformer_to_input_indices")):
            return list(range(self.width))
        kept = (name for name, inner, _ in first.transformers_ if inner != "drop")
        return sorted({int(at) for name in kept for at in first._transformer_to_input_indices[name]})

    def _classes(self, last: Any) -> list[Any]:
        if np.ndim(getattr(last, "n_outputs_", 1)) or getattr(last, "n_outputs_", 1) > 1:
            sys.exit("it predicts several targets at once, and Noria serves one")
        if hasattr(last, "classes_"):
            return list(np.asarray(last.classes_).tolist())
        if hasattr(last, "cluster_centers_"):
            return list(range(len(last.cluster_centers_)))
        return [-1, 1] if hasattr(last, "offset_") and hasattr(last, "decision_function") else []

    def describe(self) -> dict[str, Any]:
        if not self.is_text and not hasattr(steps_of(self.model)[0], "n_features_in_"):
            raise ValueError("it has not been fitted, or does not tell how many columns it reads")
        return {
            "framework": f"scikit-learn {sklearn.__version__}",
            "names": [self.names[at] for at in self.used] if self.names else [],
            "levels": [self.levels.get(at, []) for at in self.used],
            "words": [self.words.get(at, []) for at in self.used],
            "is_text": self.is_text,
            "has_trees": _has_trees(steps_of(self.model)[-1]),
            "classes": [str(one) for one in self.classes],
            "is_supervised": not self.classes or hasattr(self.model, "classes_"),
        }

    def answer(self, columns: dict[str, list[Any]]) -> dict[str, Any]:
        started, found = time.perf_counter(), {}
        inputs = self._inputs([self._cells(*one) for one in zip(self.used, columns.values())])  # noqa: B905
        predicted = np.asarray(self.model.predict(inputs))
        if predicted.size != len(predicted):
            raise ValueError("it predicts several targets at once, and Noria serves one")
        if self.classes:
            found["labels"] = np.array([self.classes.index(one) for one in predicted.ravel().tolist()])
        else:
            found["values"] = predicted.ravel().astype(float)
        if self.classes and hasattr(self.model, "predict_proba"):
            # One call is all that a user of the model would make.
            started = time.perf_counter()
            found["probabilities"] = np.asarray(self.model.predict_proba(inputs), dtype=float)
        return {**found, "seconds": time.perf_counter() - started}

    def _cells(self, place: int, cells: list[Any]) -> Any:
        """Noria strips the spaces around a cell."""
        if place in self.words:
            return np.array([cell or "" for cell in cells], dtype=object)
        known = {str(level).strip(): level for level in self.levels.get(place, ())}
        read = [known.get(cell, cell) if isinstance(cell, str) else cell for cell in cells]
        is_text = any(isinstance(one, str) for one in (*read, *known.values()))
        return np.array([np.nan if one is None else one for one in read], dtype=object if is_text else float)

    def _inputs(self, columns: list[Any]) -> Any:
        if not self.names:
            return columns[0].tolist() if self.is_text else np.column_stack(columns)
        import pandas as pd

        named = zip(self.used, columns)  # noqa: B905
        return pd.DataFrame({self.names[at]: pd.Series(cells, dtype=cells.dtype) for at, cells in named})


def load(folder: Path, settings: dict[str, Any]) -> Callable[[Any], dict[str, Any]]:
    """The function answers columns. Given None, it describes the model."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        source = Source(read(folder))
    releases = (getattr(one.message, "original_sklearn_version", None) for one in caught)
    saved_with = next(filter(None, releases), None)
    return lambda columns: (
        source.answer(columns) if columns else {**source.describe(), "saved_with": saved_with}
    )
