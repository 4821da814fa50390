"""Writes a model folder."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from noria_components.algorithms.protocol import Weights
from noria_components.runtime.manifest import MANIFEST_FILE, ImageEmbeddingStep, Manifest, Member
from noria_components.tables.schema import Column, ColumnType
from noria_components.training.ensemble import Ensemble
from noria_components.training.examples import Examples
from noria_components.training.preprocessing import Prepared
from noria_components.training.records import TrainingSpec
from noria_core.files import staged_folder

_SUFFIXES = {"trees": "txt", "network": "npz", "linear": "npy"}
# A PNG of one grey pixel.
_IMAGE = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg=="


def write_model(
    folder: Path,
    spec: TrainingSpec,
    examples: Examples,
    inputs: Sequence[Column],
    prepared: Sequence[Prepared],
    ensemble: Ensemble,
    fitted: Sequence[Weights],
) -> None:
    files = {name: content for column in prepared for name, content in column.files.items()}
    members = []
    for candidate, share, weights in zip(ensemble.members, ensemble.weights, fitted, strict=True):
        file = f"trial-{candidate.number}.{_SUFFIXES[weights.format]}"
        files[file] = weights.content
        members.append(
            Member(
                algorithm=candidate.algorithm,
                weight=share,
                format=weights.format,
                file=file,
                output=weights.output,
            )
        )
    manifest = Manifest(
        kind=spec.kind,
        target=spec.target,
        inputs=tuple(inputs),
        classes=examples.classes,
        na=spec.na,
        example=_published_example(examples.train, inputs, prepared, spec),
        preprocessing=tuple(column.step for column in prepared),
        members=tuple(members),
        files={name: hashlib.sha256(content).hexdigest() for name, content in files.items()},
    )
    with staged_folder(folder) as draft:
        for name, content in files.items():
            (draft / name).write_bytes(content)
        (draft / MANIFEST_FILE).write_text(manifest.model_dump_json(indent=2), encoding="utf-8")


def _published_example(
    train: pd.DataFrame, inputs: Sequence[Column], prepared: Sequence[Prepared], spec: TrainingSpec
) -> dict[str, float | str | None]:
    if isinstance(step := prepared[0].step, ImageEmbeddingStep):
        return {step.column: _IMAGE}
    return _example(train, inputs) | {column.name: None for column in inputs if column.name in spec.sensitive}


def _example(train: pd.DataFrame, inputs: Sequence[Column]) -> dict[str, float | str | None]:
    """A typical value for each column. The example is published, so it must not be anybody's row."""
    example = {column.name: _typical(train[column.name], column.type) for column in inputs}
    numbers = [column.name for column in inputs if column.type is ColumnType.NUMBER]
    twins = train
    for name, value in example.items():
        twins = twins[twins[name].isna() if value is None else twins[name] == value]
    if twins.empty:
        return example
    if numbers:
        largest = np.nan_to_num(train[numbers[0]].max(), posinf=0.0, neginf=0.0)
        return example | {numbers[0]: float(np.floor(largest) + 1)}
    last = inputs[-1]
    return example | {last.name: "2000-01-01" if last.type is ColumnType.DATETIME else "another value"}


def _typical(cells: pd.Series, type_: ColumnType) -> float | str | None:
    if type_ is ColumnType.NUMBER:
        finite = cells[np.isfinite(cells)]
        return float(f"{finite.median():.3g}") if len(finite) else 0.0
    if type_ is ColumnType.DATETIME:
        return f"{cells.max().year}-01-15" if cells.notna().any() else "2024-01-15"
    if type_ is ColumnType.CATEGORY and cells.notna().any():
        return str(cells.mode().iloc[0])
    return "example text"
