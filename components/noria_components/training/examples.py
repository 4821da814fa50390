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
# More validation rows than this cost more time than their precision is worth.
_ENOUGH_HELD_OUT, _ENOUGH_GROUPS = 30_000, 500
_RARE = 5
_ENOUGH_FOR_A_HEAD = 1500
_FEW_TEST_ROWS = 30


@dataclass(frozen=True)
class Examples:
    frame: pd.DataFrame  # Every row, with a target or without.
    train: pd.DataFrame
    test: pd.DataFrame
    items: list[str]
    classes: tuple[str, ...]
    target: NDArray[Any]  # Per training row: the index of its class, or its number.
    fold: NDArray[np.intp]  # Per training row. A group shares a fold, and so does a time.
    group: NDArray[np.intp]  # Per training row.
    forward: bool  # Whether folds are stretches of time, numbered from the latest back.
    unlabelled: int
    warnings: tuple[str, ...]

    @property
    def age(self) -> NDArray[np.intp] | None:
        return self.fold if self.forward else None

    def folds(self, most: int) -> tuple[NDArray[np.intp], ...]:
        """The rows that each validation fold holds out."""
        folds = tuple(np.flatnonzero(self.fold == number) for number in range(min(most, self._validated)))
        if len(folds) > 1:
            return folds
        groups = np.unique(self.group[folds[0]])
        stride = max(1, min(len(folds[0]) // _ENOUGH_HELD_OUT, len(groups) // _ENOUGH_GROUPS))
        return (folds[0][np.isin(self.group[folds[0]], groups[::stride])],)

    def teachers(self, number: int) -> NDArray[np.bool_]:
        """The rows whose targets may shape the features of a fold."""
        others: NDArray[np.bool_] = self.fold != number
        return others & (self.fold >= min(number, self._validated)) if self.forward else others

    @property
    def _validated(self) -> int:
        """The earlier half of the times is only learnt from."""
        count = int(self.fold.max()) + 1
        return count // 2 if self.forward else count


def divide(
    frame: pd.DataFrame, items: pd.DataFrame, spec: TrainingSpec, kind: TableKind | EmbeddedKind
) -> Examples:
    name = spec.needed_target
    _check_columns(frame, spec, name)
    labelled = frame[name].notna().to_numpy()
    if not labelled.any():
        raise Refusal(f'No row has a value for "{name}", so there is nothing to learn from.')
    classes, target = _targets(frame[name][labelled], kind.has_classes)
    held = (items["split"] == "test").to_numpy()
    train, test = labelled & ~held, labelled & held
    if not train.any() or not test.any():
        raise Refusal(
            f"None of the {len(target)} labelled rows fell into the {'training' if test.any() else 'test'} "
            "split, which follows from each row's inputs. Add more rows, with inputs that differ."
        )
    columns, target, groups = frame[[*spec.inputs, name]], target[train[labelled]], items["group"][train]
    stretches = _stretches(frame[spec.time][train]) if spec.time else None
    return Examples(
        frame=frame,
        train=columns[train],
        test=columns[test],
        items=[str(item) for item in items["item"][train].tolist()],
        classes=classes,
        target=target,
        fold=deal_folds(groups, target, spec.seed) if stretches is None else stretches,
        group=groups.factorize()[0],
        forward=stretches is not None,
        unlabelled=int((~labelled).sum()),
        warnings=_warnings(classes, target, int(test.sum())),
    )


def _check_columns(frame: pd.DataFrame, spec: TrainingSpec, target: str) -> None:
    if absent := [
        name for name in (target, spec.time, *spec.inputs) if name is not None and name not in frame
    ]:
        raise Refusal(f'The table has no column "{absent[0]}".')
    if not spec.inputs:
        raise Refusal(f'No column is left to predict "{target}" from.')
    if target in spec.inputs:
        raise Refusal(f'"{target}" is the target, so it cannot also be an input.')


def _targets(column: pd.Series, has_classes: bool) -> tuple[tuple[str, ...], NDArray[Any]]:
    if not has_classes:
        return (), numbers_of(column)
    indexes, classes = pd.Series(class_names(column)).factorize(sort=True)
    if len(classes) < 2:
        raise Refusal(f'"{column.name}" has only one class, "{classes[0]}". A model needs two or more.')
    return tuple(classes), indexes


def head_folds(rows: int) -> int:
    """How many folds a head on embeddings is validated on."""
    return min(FOLDS, 1 + FOLDS * _ENOUGH_FOR_A_HEAD // rows)


def deal_folds(groups: pd.Series, target: NDArray[Any], seed: int) -> NDArray[np.intp]:
    """Deal whole groups out in the order of their targets, so that every fold gets a like mix."""
    group, names = groups.factorize()
    targets = np.zeros(len(names))
    targets[group] = target
    order = np.lexsort((np.random.default_rng(seed).random(len(names)), targets))
    return np.take(np.argsort(order) % FOLDS, group)


def _stretches(times: pd.Series) -> NDArray[np.intp] | None:
    """Tenths of the rows, from the latest back. A row with no time is among the oldest. One time has none."""
    later = times.rank(method="min", ascending=False, na_option="bottom").to_numpy(dtype=np.intp) - 1
    numbers, stretch = np.unique(later * 2 * FOLDS // len(times), return_inverse=True)
    return stretch if len(numbers) > 1 else None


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
