"""Hashes of cells and rows. Stored item ids and splits rest on these values, so they must never change."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]

_MISSING = np.uint64(0x7FF8_0000_0000_0001)
# At most 15 whole digits, which a float holds exactly.
_SHORT_NUMBER = r"-?[0-9]{1,15}(\.[0-9]+)?"
_NOISY_BITS = 20


def mix(values: Hashes) -> Hashes:
    """The SplitMix64 step: a one-to-one map that spreads every input bit over the output."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))


def exact_hashes(column: pd.Series) -> Hashes:
    """One hash for each cell, which differs whenever the cells do."""
    if column.dtype.kind == "M":
        hashes = column.to_numpy("datetime64[us]").view(np.uint64)
    elif column.dtype.kind in "fiu":
        hashes = (column.to_numpy(np.float64) + 0.0).view(np.uint64)
    else:
        codes, distinct = pd.factorize(column)
        hashes = np.append(_text_hashes(distinct.tolist()), _MISSING)[codes]
    return np.where(column.isna(), _MISSING, hashes)


def row_hashes(frame: pd.DataFrame, names: Iterable[str]) -> Hashes:
    """One hash for each row. A sum ignores the order of columns, and a missing cell adds nothing."""
    total = np.zeros(len(frame), np.uint64)
    for name in names:
        cells = mix(mix(_portable_hashes(frame[name])) ^ _text_hashes([name]))
        total += np.where(frame[name].isna(), np.uint64(0), cells)
    return mix(total)


def _portable_hashes(column: pd.Series) -> Hashes:
    """Hashes that survive another file format, and a column of numbers being retyped as a category."""
    if column.dtype.kind == "M":
        return exact_hashes(column)
    if column.dtype.kind in "fiu":
        return _number_hashes(column.to_numpy(np.float64))
    codes, distinct = pd.factorize(column)
    texts = pd.Series(distinct, dtype="str")
    texts = texts.mask(texts.isin(["True", "TRUE"]), "true").mask(texts.isin(["False", "FALSE"]), "false")
    numeric = texts.str.fullmatch(_SHORT_NUMBER).to_numpy(bool)
    hashes = np.zeros(len(texts), np.uint64)
    hashes[numeric] = _number_hashes(np.asarray(texts[numeric].astype("float64"), np.float64))
    hashes[~numeric] = _text_hashes(texts[~numeric].tolist())
    return np.append(hashes, _MISSING)[codes]


def _number_hashes(values: NDArray[np.float64]) -> Hashes:
    """Fractions count to about ten digits, because spreadsheets keep fewer than a float has."""
    bits = (values + 0.0).view(np.uint64)
    rounded = (bits + np.uint64(1 << (_NOISY_BITS - 1))) >> np.uint64(_NOISY_BITS)
    return np.where(values == np.floor(values), bits, rounded)


def _text_hashes(texts: list[str]) -> Hashes:
    return np.frombuffer(b"".join(blake2b(text.encode(), digest_size=8).digest() for text in texts), "<u8")
