"""One tensor of the Open Inference Protocol, which here is one column."""

import math
import reprlib
import struct
from dataclasses import dataclass
from typing import Any

from noria_serving.dialects.bodies import malformed, unprocessable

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


@dataclass(frozen=True, slots=True)
class Tensor:
    """As it was declared. Its cells are read only once their number is known to be within the limit."""

    name: str
    datatype: str
    count: int
    data: list[Any] | memoryview

    def cells(self, *, files: bool) -> list[Any]:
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


def declared(inputs: dict[str, dict[str, Any]], binary: memoryview) -> dict[str, Tensor]:
    """`binary` holds the data of the inputs that have a `binary_data_size`, in their order."""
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
        tensors[name] = Tensor(name, datatype, _count(name, given.get("shape")), data)
    if binary:
        raise malformed(f"{len(binary):,} bytes after the JSON belong to no input.")
    return tensors


def _count(name: str, shape: object) -> int:
    if (
        not isinstance(shape, list)
        or len(shape) > _MOST_AXES
        or not all(type(size) is int and size >= 0 for size in shape)
        or any(size != 1 for size in shape[1:])
    ):
        raise unprocessable(
            f'Input "{name}" has the shape {reprlib.repr(shape)}. '
            "Each input is one column, with the shape [rows] or [rows, 1]. "
            "An image or a sound is one BYTES value: its file."
        )
    return int(math.prod(shape))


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
        return struct.pack(f"<{len(cells)}{_CODES[datatype]}", *cells)
    return b"".join(_LENGTH.pack(len(string)) + string for string in (cell.encode() for cell in cells))
