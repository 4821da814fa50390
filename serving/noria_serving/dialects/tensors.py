"""One tensor of the Open Inference Protocol, which here is one column. Its first axis is the rows."""

import math
import reprlib
import struct
from collections.abc import Collection
from dataclasses import dataclass
from itertools import chain
from typing import Any, cast

import numpy as np

from noria_serving.dialects.bodies import malformed, too_large, unprocessable

# As `struct` spells them.
_CODES = {
    "BOOL": "?",
    "UINT8": "B",
    "UINT16": "H",
    "UINT32": "I",
    "UINT64": "Q",
    "INT8": "b",
    "INT16": "h",
    "INT32": "i",
    "INT64": "q",
    "FP16": "e",
    "FP32": "f",
    "FP64": "d",
}
DATATYPES = (*_CODES, "BYTES")
_LENGTH = struct.Struct("<I")
_MOST_AXES = 8
_MOST_VALUES = 16_000_000


@dataclass(frozen=True, slots=True)
class Tensor:
    """As it was declared. Its cells are read only once their number is known to be within the limit."""

    name: str
    datatype: str
    count: int
    data: list[Any] | memoryview
    inner: tuple[int, ...] = ()
    """The shape of each cell, for a model whose cells are tensors."""

    def cells(self, *, files: bool) -> list[Any]:
        if self.inner:
            data = self.data if isinstance(self.data, memoryview) else flattened(self.data)[1]
            flat = Tensor(self.name, self.datatype, self.count * math.prod(self.inner), data).cells(
                files=False
            )
            cells: list[Any] = np.fromiter(flat, object, len(flat)).reshape(-1, *self.inner).tolist()
            return cells
        if isinstance(self.data, list):
            return self._listed(self.data)
        if self.datatype != "BYTES":
            return self._numbers(self.data)
        strings = self._strings(self.data)
        if files:
            # A quiet WAV file can be all ASCII too, but its header holds NULs.
            return [cell.decode() if cell.isascii() and b"\0" not in cell else cell for cell in strings]
        try:
            return [cell.decode() for cell in strings]
        except UnicodeDecodeError:
            raise unprocessable(f'Input "{self.name}" is not text in UTF-8.') from None

    def _listed(self, data: list[Any]) -> list[Any]:
        if len(data) != self.count:
            raise unprocessable(
                f'Input "{self.name}" has {len(data):,} values, and its shape says {self.count:,}.'
            )
        return [_innermost(cell) for cell in data]

    def _numbers(self, data: memoryview) -> list[Any]:
        code = _CODES[self.datatype]
        if len(data) != self.count * struct.calcsize(f"<{code}"):
            raise malformed(
                f'Input "{self.name}" has {len(data):,} bytes, which is not {self.count:,} {self.datatype}.'
            )
        return list(struct.unpack(f"<{self.count}{code}", data))

    def _strings(self, data: memoryview) -> list[bytes]:
        strings: list[bytes] = []
        end = 0
        while len(strings) < self.count and (start := end + _LENGTH.size) <= len(data):
            end = start + _LENGTH.unpack_from(data, end)[0]
            strings.append(bytes(data[start:end]))
        if len(strings) != self.count or end != len(data):
            raise malformed(
                f'Input "{self.name}" does not hold {self.count:,} strings, each after its length in 4 bytes.'
            )
        return strings


def _innermost(cell: object) -> object:
    """Data may be nested as its shape is."""
    while type(cell) is list and len(cell) == 1:
        cell = cell[0]
    return cell


def flattened(nested: object) -> tuple[list[int], list[Any]]:
    """The shape and the values. Where lists differ in length, the values are still lists."""
    shape, values = [], [nested]
    while values and type(first := values[0]) is list:
        if any(type(one) is not list or len(one) != len(first) for one in values):
            break
        shape.append(len(first))
        values = list(chain.from_iterable(cast(list[list[Any]], values)))
    return shape, values


def datatype_of(dtype: str) -> str:
    return "BYTES" if dtype == "object" else dtype.upper().replace("FLOAT", "FP")


def declared(
    inputs: dict[str, dict[str, Any]], binary: memoryview, shaped: Collection[str] = ()
) -> dict[str, Tensor]:
    """`binary` holds the data of the inputs that have a `binary_data_size`. The `shaped` have more axes."""
    tensors = {}
    for name, given in inputs.items():
        if (datatype := given.get("datatype")) not in DATATYPES:
            raise unprocessable(
                f'Input "{name}" has the datatype {reprlib.repr(datatype)}. Use {", ".join(DATATYPES)}.'
            )
        data, size = given.get("data"), parameters_of(given).get("binary_data_size")
        if size is not None:
            if type(size) is not int or not 0 <= size <= len(binary):
                raise malformed(
                    f'Input "{name}" has a binary_data_size of {reprlib.repr(size)}, and {len(binary):,} '
                    "bytes are left after the JSON, whose length goes in Inference-Header-Content-Length."
                )
            data, binary = binary[:size], binary[size:]
        elif not isinstance(data, list):
            raise unprocessable(f'Input "{name}" has neither a list named "data" nor a binary_data_size.')
        count = _count(name, given.get("shape"), name in shaped)
        tensors[name] = Tensor(
            name, datatype, count, data, tuple(given["shape"][1:]) if name in shaped else ()
        )
    if binary:
        raise malformed(f"{len(binary):,} bytes after the JSON belong to no input.")
    return tensors


def _count(name: str, shape: object, is_shaped: bool) -> int:
    if (
        not isinstance(shape, list)
        or len(shape) > _MOST_AXES
        or not all(type(size) is int and size >= 0 for size in shape)
        or any(not size if is_shaped else size != 1 for size in shape[1:])
    ):
        raise unprocessable(
            f'Input "{name}" has the shape {reprlib.repr(shape)}. '
            "Each input is one column, with the shape [rows] or [rows, 1]. "
            "An image or a sound is one BYTES value: its file."
        )
    if is_shaped and math.prod(size or 1 for size in shape) > _MOST_VALUES:
        raise too_large(f'Input "{name}" has more than {_MOST_VALUES:,} values. Send fewer rows.')
    return int(math.prod(shape[:1]))


def parameters_of(part: dict[str, Any]) -> dict[str, Any]:
    """Of a request, an input or an output."""
    parameters = part.get("parameters") or {}
    if not isinstance(parameters, dict):
        raise unprocessable('"parameters" must be an object.')
    if "shared_memory_region" in parameters:
        raise unprocessable("Shared memory is not offered. Send the tensors in the body.")
    return parameters


def packed(cells: list[Any], datatype: str) -> bytes:
    if datatype != "BYTES":
        return struct.pack(
            f"<{len(cells)}{_CODES[datatype]}", *(math.nan if one is None else one for one in cells)
        )
    return b"".join(_LENGTH.pack(len(string)) + string for string in (cell.encode() for cell in cells))
