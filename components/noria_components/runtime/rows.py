"""Turns whole rows into features, and names the row and the column of whatever it refuses."""

import reprlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from noria_components.runtime.embedding import Embedder
from noria_components.runtime.features import CategoryEncoder, NumberEncoder, Unseen, make_encoder
from noria_components.runtime.manifest import Manifest
from noria_components.runtime.values import InputError, OversizedImage, TooManyPixels

Rows = Sequence[Mapping[str, Any]]

# On a CPU each row runs alone: a batch of images is no faster, and one of texts rounds differently.
_GPU_BATCH = 16


class RowEncoder:
    def __init__(self, manifest: Manifest, files: Mapping[str, bytes], gpu_memory_mb: int) -> None:
        na = frozenset(token.strip() for token in manifest.na)
        self._manifest = manifest
        self._encoders = [
            (step.column, make_encoder(step, files, na, gpu_memory_mb)) for step in manifest.preprocessing
        ]
        self.on_gpu = any(isinstance(encode, Embedder) and encode.on_gpu for _, encode in self._encoders)
        self._embeds = manifest.embeds
        self._steps = [
            (
                column,
                isinstance(encode, NumberEncoder) and encode.keeps_numbers,
                encode.known if isinstance(encode, CategoryEncoder) else None,
                encode,
            )
            for column, encode in self._encoders
        ]

    def encode(self, rows: Rows, before: int, novel: list[str]) -> list[float]:
        """Flat, row after row. `before` rows came earlier. `novel` gets each unseen category's column."""
        if self._embeds:
            return self._embed(rows, before)
        features: list[float] = []
        for number, row in enumerate(rows, before + 1):
            if type(row) is not dict and not isinstance(row, Mapping):
                raise _shapeless(row, number)
            try:
                for column, keeps_numbers, known, encode in self._steps:
                    # The usual cells are read in place, since a call would double what they cost.
                    cell = row[column]
                    if keeps_numbers and (type(cell) is float or type(cell) is int) and abs(cell) < 1e300:
                        features.append(cell)
                    elif known and type(cell) is str and cell in known:
                        features += known[cell]
                    else:
                        features += (encoded := encode(cell))
                        if type(encoded) is Unseen:
                            novel.append(column)
            except (KeyError, ValueError) as error:
                raise refusal_of(self._manifest, row, number, column, error) from None
        return features

    def _embed(self, rows: Rows, before: int) -> list[float]:
        """Every cell is read first, so a bad one is refused before an encoder has run on any."""
        read: list[list[Any]] = [[] for _ in self._encoders]
        for number, row in enumerate(rows, before + 1):
            if not isinstance(row, Mapping):
                raise _shapeless(row, number)
            for (column, encode), cells in zip(self._encoders, read, strict=True):
                try:
                    cells.append((encode.prepare if isinstance(encode, Embedder) else encode)(row[column]))
                except (KeyError, ValueError) as error:
                    raise refusal_of(self._manifest, row, number, column, error) from None
        parts = [
            encode.embed(cells, _GPU_BATCH if self.on_gpu else 1) if isinstance(encode, Embedder) else cells
            for (_, encode), cells in zip(self._encoders, read, strict=True)
        ]
        features: list[float] = np.hstack(parts).ravel().tolist()
        return features

    def widths(self, row: Mapping[str, Any]) -> list[int]:
        """How many features each column gives."""
        return [len(encode(row[column])) for column, encode in self._encoders]


def refusal_of(
    manifest: Manifest, row: Mapping[str, Any], number: int, column: str, error: Exception
) -> InputError:
    """For the `KeyError` or the `ValueError` that reading a cell raised."""
    if isinstance(error, KeyError):
        read = [step.column for step in manifest.preprocessing]
        needed = read or [one.name for one in manifest.inputs if one.name not in manifest.optional]
        names = ", ".join(f'"{name}"' for name in dict.fromkeys(needed) if name not in row)
        fix = f"Send the {manifest.takes} in base64" if manifest.takes else "Send null for an unknown value"
        return InputError(f"Row {number} has no column {names}. {fix}.")
    return bad_cell(row, number, column, error)


def bad_cell(row: Mapping[str, Any], number: int, column: str, error: Exception) -> InputError:
    cell = "the file" if isinstance(row[column], bytes) else reprlib.repr(row[column])
    refusal = TooManyPixels if isinstance(error, OversizedImage) else InputError
    return refusal(f'Row {number}, column "{column}": {cell} {error}.')


def _shapeless(row: object, number: int) -> InputError:
    return InputError(f"Row {number} must map column names to values, but is {reprlib.repr(row)}.")
