"""Makes a model folder of a booster, and lets its own library answer the rows of the proof."""

import re
import struct
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from noria_components.algorithms.tree_edges import edge_rows, thresholds_of
from noria_components.algorithms.tree_text import Fields
from noria_components.importing.columns import class_names, input_columns
from noria_components.importing.protocol import Converted, Request
from noria_components.importing.timing import timed
from noria_components.runtime.answers import Answer
from noria_components.runtime.manifest import CategoryStep, Manifest, Matrix, Member, NumberStep, Output, Step
from noria_components.runtime.rows import RowEncoder, Rows
from noria_components.runtime.values import read_text
from noria_components.tables.schema import CLASSIFICATION, REGRESSION, Column, ColumnType
from noria_components.training.model_folder import write_folder
from noria_core.errors import Refusal

# What reading a file with parts missing, or of another type, can raise. XGBoost's error is a ValueError.
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError, struct.error)
# XGBoost puts the time and its own source line before a cause, and a stack trace after it.
_TRIMMINGS = re.compile(r"^\[[\d:]+\] \S+ |\n.*", re.DOTALL)
_MADE_UP_ROWS = 1000


@dataclass(frozen=True)
class Booster:
    version: str  # Of the library.
    columns: Sequence[str]
    levels: dict[int, list[Any]]  # By feature, the categories in the order of their codes.
    classes: int  # 0 for a number.
    trees: list[Fields]
    content: bytes  # LightGBM's text, or else ONNX.
    output: Output
    predict: Callable[[Matrix], Any]  # The library's values, or its probabilities.
    warnings: tuple[str, ...] = ()


def column_names(request: Request, own: Sequence[str], count: int) -> list[str]:
    return [column.name for column in input_columns(request, own, count)]


def spelt(levels: Iterable[Any]) -> list[str]:
    """As the runtime reads a cell."""
    return [read_text(level, frozenset()) or str(level) for level in levels]


def seen_levels(request: Request, column: str) -> list[str]:
    return sorted(set(spelt(row[column] for row in request.rows if row.get(column) is not None)))


def one_logit(trees: list[Fields], targets: Sequence[int]) -> list[Fields]:
    """The runtime takes two classes as one logit, which is the second's less the first's."""
    names = {"leaf_value", "leaf_const", "leaf_coeff"}
    return [
        tree if target else tree | {name: -tree[name] for name in names & tree.keys()}
        for tree, target in zip(trees, targets, strict=True)
    ]


def import_booster(request: Request, read: Callable[[Request], Booster], library: str) -> Converted:
    try:
        booster = read(request)
    except _DAMAGE as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else _TRIMMINGS.sub("", str(error))[:200]
        raise Refusal(
            f"{request.name} is a damaged {library} model: {cause.rstrip('.')}. Save or copy it again."
        ) from error
    manifest = _manifest(request, booster, library.lower())
    [member] = manifest.members
    write_folder(request.out, manifest, {member.file: booster.content})
    rows = request.rows or edge_rows(manifest, booster.trees, _MADE_UP_ROWS)
    source = timed(partial(_answers, booster, manifest, RowEncoder(manifest, {}, 0)), rows)
    parameters = sum(len(tree["threshold"]) + len(tree["leaf_value"]) for tree in booster.trees)
    return Converted(
        framework=f"{library} {booster.version}",
        served_as="onnx" if member.format == "onnx" else "native",
        source=source.model_copy(update={"parameters": parameters or None}),
        rows=rows,
        warnings=booster.warnings,
    )


def _manifest(request: Request, booster: Booster, algorithm: str) -> Manifest:
    kind = CLASSIFICATION if booster.classes else REGRESSION
    if request.options.kind not in (None, kind):
        raise Refusal(f"{request.name} was trained for {kind}, and not for {request.options.kind}.")
    steps = [_step(name, booster.levels.get(feature)) for feature, name in enumerate(booster.columns)]
    levels = {step.column: step.levels for step in steps if isinstance(step, CategoryStep)}
    cuts = thresholds_of(booster.trees, len(steps))
    is_text = booster.content.startswith(b"tree\n")
    member = Member(
        algorithm=algorithm,
        weight=1.0,
        format="trees" if is_text else "onnx",
        file="trees.txt" if is_text else "members.onnx",
        output=booster.output,
    )
    return Manifest(
        kind=kind,
        target=request.options.target,
        inputs=tuple(
            Column(name=name, type=ColumnType.CATEGORY if name in levels else ColumnType.NUMBER)
            for name in booster.columns
        ),
        classes=class_names(request, (), booster.classes) if booster.classes else (),
        example={
            name: None if name in levels else _middle(cuts[feature])
            for feature, name in enumerate(booster.columns)
        },
        preprocessing=tuple(steps),
        members=(member,),
        files={},
    )


def _middle(thresholds: Matrix) -> float:
    """LightGBM splits at zero with a threshold of 1e-35."""
    middle = np.quantile(thresholds, 0.5, method="lower") if len(thresholds) else 0.0
    return round(float(f"{middle:.3g}"), 12)


def _step(column: str, levels: list[Any] | None) -> Step:
    if levels is None:
        return NumberStep(column=column)
    plain = spelt(levels)
    # Levels that differ only in the spaces around them stay as they were typed.
    names = plain if len(set(plain)) == len(plain) else list(map(str, levels))
    return CategoryStep(column=column, levels=tuple(names), coded=len(names), from_zero=True)


def _answers(booster: Booster, manifest: Manifest, encoder: RowEncoder, rows: Rows) -> list[Answer]:
    features = np.array(encoder.encode(rows, 0, []), dtype=np.float64).reshape(len(rows), -1)
    found = np.asarray(booster.predict(features), dtype=np.float64).reshape(len(rows), -1)
    if not (classes := manifest.classes):
        return [{"value": value} for value in found[:, 0].tolist()]
    shares = np.hstack((1 - found, found)) if found.shape[1] == 1 else found
    return [
        {"label": classes[row.index(max(row))], "probabilities": dict(zip(classes, row, strict=True))}
        for row in shares.tolist()
    ]
