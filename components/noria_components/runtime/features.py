"""Turns cells into the numbers that the weights take. Training calls the same encoders."""

import io
import math
import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cached_property
from itertools import pairwise
from typing import Protocol
from zlib import crc32

import numpy as np

from noria_components.runtime.embedding import Embedder
from noria_components.runtime.manifest import (
    CategoryStep,
    DateStep,
    Matrix,
    NgramStep,
    NumberStep,
    Step,
    TextStep,
)
from noria_components.runtime.ngrams import NgramEncoder
from noria_components.runtime.values import USUAL_NA, read_moment, read_number, read_text

TEXT_CHARACTERS = 2000

# Chinese and Japanese have no spaces, so each of their characters is a word.
_WORD = re.compile(r"[^\W\u3040-\u30ff\u3400-\u9fff]+|[\w!?]")
_ZERO_FRACTION = re.compile(r"^(-?\d+)\.0+$")
_EPOCH = datetime.fromisoformat("1970-01-01")


class Encoder(Protocol):
    def __call__(self, value: object) -> Sequence[float]: ...


class Unseen(tuple[float, ...]):
    """The features of a category that training never saw."""


class NumberEncoder:
    def __init__(self, na: frozenset[str]) -> None:
        self._na = na
        # A token such as -999 marks a number as missing.
        self.keeps_numbers = not any(token.lstrip("-")[:1].isdecimal() for token in na)

    def __call__(self, value: object) -> Sequence[float]:
        return (read_number(value, self._na),)


class DateEncoder:
    """Days since 1970 for the trend, then month, day, day of the week and hour."""

    def __init__(self, na: frozenset[str]) -> None:
        self._na = na

    def __call__(self, value: object) -> Sequence[float]:
        moment = read_moment(value, self._na)
        if moment is None:
            return (math.nan,) * 5
        days = moment.toordinal() - _EPOCH.toordinal()
        hour = moment.hour + moment.minute / 60 + moment.second / 3600
        return (days + hour / 24, moment.month, moment.day, moment.weekday(), hour)


class CategoryEncoder:
    """The level's code, then its scores if the column has any."""

    def __init__(self, step: CategoryStep, scores: Matrix | None, na: frozenset[str]) -> None:
        rows = [[]] * (len(step.levels) + 1) if scores is None else scores.tolist()
        self._na = na
        self._missing = (math.nan if step.from_zero else 0.0, *rows[0])
        self._unseen = Unseen(self._missing)
        self.known = {
            level: (float(code - step.from_zero if code <= step.coded else 0), *rows[code])
            for code, level in enumerate(step.levels, 1)
        }

    @cached_property
    def _loose(self) -> dict[str, tuple[float, ...]]:
        # Levels come commonest first, so in reverse the commonest spelling has the last word.
        return {_loosely(level): features for level, features in reversed(self.known.items())}

    @cached_property
    def _numeric(self) -> dict[float | str, tuple[float, ...]]:
        return {_numerically(level): features for level, features in reversed(self.known.items())}

    def __call__(self, value: object) -> Sequence[float]:
        if type(value) is str and (features := self.known.get(value)):
            return features
        text = read_text(value, self._na)
        if text is None:
            return self._missing
        features = self.known.get(text) or self._loose.get(_loosely(text))
        if not features and not isinstance(value, str):
            features = self._numeric.get(_numerically(text))
        return features or (self._missing if text.lower() in USUAL_NA else self._unseen)


def _loosely(level: str) -> str:
    return level.lower() if level.lower() in ("true", "false") else _ZERO_FRACTION.sub(r"\1", level)


def _numerically(level: str) -> float | str:
    """A JSON number cannot keep the zeros of 007 or 1.50."""
    try:
        return int(level) if level.isdecimal() else float(level)
    except ValueError:
        return level


def text_buckets(text: str, buckets: int) -> list[int]:
    """Where the words of `text`, and its pairs of words, fall among `buckets` hashed counters."""
    words = [crc32(word.encode()) for word in _WORD.findall(text[:TEXT_CHARACTERS].lower())]
    pairs = [first * 31 + second for first, second in pairwise(words)]
    return list({code % buckets for code in words + pairs})


class TextEncoder:
    """The text's length, then linear scores over its TF-IDF vector."""

    def __init__(self, scores: Matrix, na: frozenset[str]) -> None:
        self._scores = scores
        self._na = na

    def __call__(self, value: object) -> Sequence[float]:
        text = read_text(value, self._na) or ""
        rows = self._scores.take(text_buckets(text, len(self._scores)), axis=0)
        squares, *sums = rows.sum(axis=0, dtype=np.float64).tolist()
        norm = math.sqrt(squares) or 1.0
        return (len(text), *(total / norm for total in sums))


def make_encoder(
    step: Step, files: Mapping[str, bytes], na: frozenset[str], gpu_memory_mb: int = 0
) -> Encoder:
    if isinstance(step, NumberStep):
        return NumberEncoder(na)
    if isinstance(step, DateStep):
        return DateEncoder(na)
    if isinstance(step, CategoryStep):
        return CategoryEncoder(step, _array(files[step.scores]) if step.scores else None, na)
    if isinstance(step, TextStep):
        return TextEncoder(_array(files[step.scores]), na)
    if isinstance(step, NgramStep):
        return NgramEncoder(files[step.table], na)
    return Embedder(step, files, na, gpu_memory_mb)


def _array(content: bytes) -> Matrix:
    array: Matrix = np.load(io.BytesIO(content), allow_pickle=False)
    return array
