"""Turns rows and answers into what is compared. Cells are read as the model reads them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from noria_components.drift.distances import Values
from noria_components.drift.records import Aspect
from noria_components.runtime import Manifest
from noria_components.runtime.answers import Answer
from noria_components.runtime.embedding import Embedder, pixels, spectrograms
from noria_components.runtime.features import CategoryEncoder, Unseen, text_buckets
from noria_components.runtime.manifest import CategoryStep, EmbeddingStep, NgramStep, TextEmbeddingStep
from noria_components.runtime.rows import Rows
from noria_components.runtime.values import read_moment, read_number, read_text
from noria_components.signatures import CUSTOM
from noria_components.tables.schema import ColumnType

Cells = dict[str, list[Any]]
Signals = dict[tuple[str, Aspect], Values]

_WORD_BUCKETS, _THUMBNAIL = 512, 8
_MOST_VECTORS, _SOUND_FRAMES = 1000, 100
_CATEGORY_CHARACTERS = 100


class Reader:
    def __init__(self, manifest: Manifest, folder: Path, levels: Mapping[str, Sequence[str]]) -> None:
        self._na = na = frozenset(token.strip() for token in manifest.na)
        unwatched = (*(manifest.head.optional if manifest.head else ()), *manifest.lookup_only)
        self.types = {column.name: column.type for column in manifest.inputs if column.name not in unwatched}
        if manifest.kind == CUSTOM or manifest.tensors:
            # Raw tensors are typed as text.
            self.types = {name: kind for name, kind in self.types.items() if kind is not ColumnType.TEXT}
        self._vectors: dict[tuple[str, Aspect], Callable[[Any], Any]] = {}
        for step in manifest.preprocessing:
            if isinstance(step, NgramStep | TextEmbeddingStep):
                self.types[step.column] = ColumnType.TEXT
            if isinstance(step, EmbeddingStep):
                files = {name: (folder / name).read_bytes() for name in _files_of(step)}
                self._vectors[step.column, Aspect.EMBEDDING] = Embedder(step, files, na)
        for name, kind in self.types.items():
            if (name, Aspect.EMBEDDING) not in self._vectors and manifest.takes == "image":
                self._vectors[name, Aspect.PIXELS] = partial(pixels, side=_THUMBNAIL)
            elif (name, Aspect.EMBEDDING) not in self._vectors and manifest.takes == "audio":
                self._vectors[name, Aspect.SPECTRUM] = _spectrum
            elif (name, Aspect.EMBEDDING) not in self._vectors and kind is ColumnType.TEXT:
                self._vectors[name, Aspect.WORDS] = self._words
        if manifest.takes:
            self.types = {}
        self._categories = {
            name: Categories(name, known, na)
            for name, known in levels.items()
            if self.types.get(name) in (ColumnType.CATEGORY, ColumnType.ID)
        }

    def cells(self, rows: Rows) -> Cells:
        """Floats, datetimes and texts, with NaN or None for a gap."""
        return {name: [self._cell(name, row.get(name)) for row in rows] for name in self.types}

    def plain(self, cells: Cells) -> Signals:
        """What does not depend on training, so that any of the dataset's rows can stand for it."""
        signals: Signals = {}
        for name, kind in self.types.items():
            if kind is ColumnType.NUMBER:
                signals[name, Aspect.VALUES] = np.array(cells[name])
            elif kind is ColumnType.DATETIME:
                signals[name, Aspect.GAPS] = np.array([cell is None for cell in cells[name]], float)
            elif kind is ColumnType.TEXT:
                signals[name, Aspect.LENGTH] = np.array([len(cell or "") for cell in cells[name]], float)
            else:
                signals[name, Aspect.VALUES] = _as_values(cells[name])
        return signals

    def learned(self, rows: Rows, answers: Sequence[Answer]) -> Signals:
        """What only rows that the model was not fitted on can stand for."""
        signals: Signals = {}
        for name, known in self._categories.items():
            signals[name, Aspect.UNSEEN] = np.array([known.lacks(row.get(name)) for row in rows], float)
        some = [rows[at] for at in np.random.default_rng(0).permutation(len(rows))[:_MOST_VECTORS]]
        for (name, aspect), vector in self._vectors.items():
            signals[name, aspect] = np.array([np.ravel(vector(row.get(name))) for row in some], np.float32)
        parts = [dict(_parts_of(answer)) for answer in answers]
        for name in parts[0] if parts else ():
            signals[name, Aspect.OUTPUT] = _as_values([one[name] for one in parts])
        return signals

    def _cell(self, name: str, cell: object) -> object:
        if known := self._categories.get(name):
            return known.spell(cell)
        readers = {ColumnType.NUMBER: read_number, ColumnType.DATETIME: read_moment}
        return readers.get(self.types[name], read_text)(cell, self._na)

    def _words(self, cell: object) -> Values:
        vector = np.zeros(_WORD_BUCKETS)
        if buckets := text_buckets(read_text(cell, self._na) or "", _WORD_BUCKETS):
            vector[buckets] = len(buckets) ** -0.5
        return vector


class Categories:
    """The number 7 in a call is the category 007 of the table."""

    def __init__(self, name: str, levels: Sequence[str], na: frozenset[str]) -> None:
        step = CategoryStep(column=name, levels=tuple(levels), coded=len(levels))
        self._levels, self._encode, self._na = (None, *levels), CategoryEncoder(step, None, na), na

    def lacks(self, cell: object) -> bool:
        return isinstance(self._encode(cell), Unseen)

    def spell(self, cell: object) -> str | None:
        code = self._encode(cell)
        return read_text(cell, self._na) if isinstance(code, Unseen) else self._levels[int(code[0])]


def _spectrum(cell: object) -> Values:
    """The mean level of each band."""
    levels: Values = spectrograms(cell, _SOUND_FRAMES).mean(axis=(0, 2))
    return levels


def _files_of(step: EmbeddingStep) -> tuple[str, ...]:
    return (step.network, step.tokenizer) if isinstance(step, TextEmbeddingStep) else (step.network,)


def _as_values(cells: Sequence[Any]) -> Values:
    if isinstance(cells[0], float | int):
        return np.array(cells, float)
    return np.array([(cell or "")[:_CATEGORY_CHARACTERS] for cell in cells], str)


def _parts_of(answer: Answer) -> Iterator[tuple[str, object]]:
    yield from ((name, answer[name]) for name in ("label", "value", "score", "distance") if name in answer)
    if "probabilities" in answer:
        yield "confidence", max(answer["probabilities"].values())
    if "text" in answer:
        yield "characters", len(answer["text"])
    if "boxes" in answer:
        surest = max(answer["boxes"], key=lambda box: box["score"], default={"label": "", "score": 0})
        yield from {
            "boxes": len(answer["boxes"]),
            "label": surest["label"],
            "confidence": surest["score"],
        }.items()
