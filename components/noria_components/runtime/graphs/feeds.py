"""Turns rows into a graph's inputs, and names the row and the column of whatever it refuses."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np

from noria_components.runtime.features import Unseen
from noria_components.runtime.graphs.columns import ColumnReader
from noria_components.runtime.graphs.ports import STRING, Feed, Port, Tensor
from noria_components.runtime.graphs.tensors import read_tensor
from noria_components.runtime.graphs.texts import TokenReader
from noria_components.runtime.manifest import Manifest
from noria_components.runtime.rows import Rows, bad_cell
from noria_components.runtime.values import InputError
from noria_components.signatures import Encoding, Signature, VideoInput

Read = TypeVar("Read")
Cells = Mapping[str, Any]
Readers = list[tuple[str, ColumnReader]]


class Feeder:
    """For a completed signature. It needs no session, so any back end can be fed by it."""

    def __init__(
        self, manifest: Manifest, signature: Signature, inputs: Sequence[Port], tokenizer: bytes | None = None
    ) -> None:
        na, first = frozenset(token.strip() for token in manifest.na), manifest.inputs[0].name
        self._fix = f"Send the {signature.takes} in base64" if signature.takes else "Send every column"
        self._whole: list[tuple[str, Callable[[object], Feed]]] = []
        self._columns: list[tuple[Port, Readers]] = []
        if signature.text and tokenizer:
            self._whole = [(first, TokenReader(tokenizer, signature.text.tokens or 1, inputs, na))]
        elif signature.takes:
            self._whole = [(first, partial(_file, inputs[0], _file_reader(signature)))]
        elif signature.tensors:
            self._whole = [(port.name, partial(_tensor, port)) for port in inputs]
        else:
            columns = signature.columns if isinstance(signature.columns, dict) else {}
            for port in inputs:
                names = (first,) if signature.text else columns[port.name]
                ways = [(name, signature.encodings.get(name, Encoding())) for name in names]
                self._columns.append((port, [(name, ColumnReader(port, way, na)) for name, way in ways]))

    def feeds(self, rows: Rows, unseen: Counter[str] | None = None, before: int = 0) -> Iterator[Feed]:
        """One for each row, so that memory does not grow with the call and no row sways another's answer."""
        for number, row in enumerate(rows, before + 1):
            feed: Feed = {}
            for column, read in self._whole:
                feed |= self._read(row, number, column, read)
            for port, readers in self._columns:
                feed[port.name] = port.holding(self._values(port, readers, [(number, row)], unseen))
            yield feed

    def batch(self, rows: Rows, unseen: Counter[str] | None = None) -> Feed:
        """All rows in one, for a graph that reads columns and leaves its first axis open."""
        return {
            port.name: port.cast(self._values(port, readers, enumerate(rows, 1), unseen)).reshape(
                len(rows), *(size or -1 for size in port.shape[1:])
            )
            for port, readers in self._columns
        }

    def _values(
        self, port: Port, readers: Readers, rows: Iterable[tuple[int, Cells]], unseen: Counter[str] | None
    ) -> Tensor:
        values: list[float | str] = []
        for number, row in rows:
            for column, reader in readers:
                values += (found := self._read(row, number, column, reader))
                if unseen is not None and type(found) is Unseen:
                    unseen[column] += 1
        return np.array(values, object if port.dtype == STRING else float)

    def _read(self, row: Cells, number: int, column: str, read: Callable[[object], Read]) -> Read:
        if column not in row:
            raise InputError(f'Row {number} has no column "{column}". {self._fix}.')
        try:
            return read(row[column])
        except ValueError as error:
            raise bad_cell(row, number, column, error) from None


def _file_reader(signature: Signature) -> Callable[[object], Tensor]:
    """Pillow and PyAV are imported only by the models that need them."""
    if signature.audio:
        from noria_components.runtime.graphs.audio import read_audio

        return partial(read_audio, signature.audio)
    from noria_components.runtime.graphs.pictures import read_image, read_video

    if signature.image:
        return partial(read_image, signature.image)
    return partial(read_video, signature.video or VideoInput())


def _file(port: Port, read: Callable[[object], Tensor], cell: object) -> Feed:
    return {port.name: port.holding(read(cell))}


def _tensor(port: Port, cell: object) -> Feed:
    return {port.name: read_tensor(port, cell)}
