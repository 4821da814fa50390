"""Divides a table into the rows to learn from, the rows to test on, and validation folds."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from noria_components.kinds.embedded import EmbeddedKind
from noria_components.kinds.tables import TableKind
from noria_components.training.evaluation import class_names, numbers_of
from noria_components.training.records import TrainingSpec
from noria_core.errors import Refusal

FOLDS = 5
_RARE = 5
_FEW_TEST_ROWS = 30


@dataclass(frozen=True)
class Examples:
    train: pd.DataFrame
    test: pd.DataFrame
    items: list[str]
    classes: tuple[str, ...]
    target: NDArray[Any]  # Per training row: the index of its class, or its number.
    fold: NDArray[np.intp]  # Per training row. Copies share a fold.
    unlabelled: int
    warnings: tuple[str, ...]


def divide(
    frame: pd.DataFrame, items: pd.DataFrame, spec: TrainingSpec, kind: TableKind | EmbeddedKind
) -> Examples:
    _check_columns(frame, spec)
    labelled = frame[spec.target].notna().to_numpy()
    if not labelled.any():
        raise Refusal(f'No row has a value for "{spec.target}", so there is nothing to learn from.')
    frame, items = frame.loc[labelled, [*spec.inputs, spec.target]], items[labelled]
    classes, target = _targets(frame[spec.target], kind.has_classes)
    held = (items["split"] == "test").to_numpy()
    if held.all() or not held.any():
        raise Refusal(
            f"None of the {len(frame)} labelled rows fell into the {'training' if held.all() else 'test'} "
            "split, which follows from each row's inputs. Add more rows, with inputs that differ."
        )
    return Examples(
        train=frame[~held],
        test=frame[held],
        items=[str(item) for item in items["item"][~held].tolist()],
        classes=classes,
        target=target[~held],
        fold=deal_folds(items["group"][~held], target[~held], spec.seed),
        unlabelled=int((~labelled).sum()),
        warnings=_warnings(classes, target[~held], int(held.sum())),
    )


def _check_columns(frame: pd.DataFrame, spec: TrainingSpec) -> None:
    if absent := [name for name in (spec.target, *spec.inputs) if name not in frame]:
        raise Refusal(f'The table has no column "{absent[0]}".')
    if not spec.inputs:
        raise Refusal(f'No column is left to predict "{spec.target}" from.')
    if spec.target in spec.inputs:
        raise Refusal(f'"{spec.target}" is the target, so it cannot also be an input.')


def _targets(column: pd.Series, has_classes: bool) -> tuple[tuple[str, ...], NDArray[Any]]:
    if not has_classes:
        return (), numbers_of(column)
    indexes, classes = pd.Series(class_names(column)).factorize(sort=True)
    if len(classes) < 2:
        raise Refusal(f'"{column.name}" has only one class, "{classes[0]}". A model needs two or more.')
    return tuple(classes), indexes


def deal_folds(groups: pd.Series, target: NDArray[Any], seed: int) -> NDArray[np.intp]:
    """Deal whole groups out in the order of their targets, so that every fold gets a like mix."""
    group, names = groups.factorize()
    targets = np.zeros(len(names))
    targets[group] = target
    order = np.lexsort((np.random.default_rng(seed).random(len(names)), targets))
    return np.take(np.argsort(order) % FOLDS, group)


def _warnings(classes: tuple[str, ...], target: NDArray[Any], test_rows: int) -> tuple[str, ...]:
    counts = np.bincount(target, minlength=len(classes)).tolist() if classes else []
    rare = [f'"{name}" ({count})' for name, count in zip(classes, counts, strict=True) if count < _RARE]
    warnings = []
    if rare:
        listed = ", ".join(rare[:10]) + (f" and {len(rare) - 10} more" if len(rare) > 10 else "")
        warnings.append(f"Classes with under {_RARE} training rows are kept, but seldom predicted: {listed}.")
    if test_rows < _FEW_TEST_ROWS:
        warnings.append(f"The test split has only {test_rows} of the rows, so its scores are rough.")
    return tuple(warnings)
