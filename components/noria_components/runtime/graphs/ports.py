"""A graph's inputs and outputs, and how one row's numbers fit into one."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Tensor = NDArray[Any]
Feed = dict[str, Tensor]

MAX_NUMBERS = 64_000_000
STRING = "object"

_DTYPES = {"float": "float32", "double": "float64", "string": STRING}


class Copies(np.ndarray[Any, Any]):
    """One row, repeated to fill a fixed batch. Only the first of its answers counts."""


@dataclass(frozen=True)
class Port:
    name: str
    dtype: str
    """As NumPy calls it. What is no tensor keeps ONNX Runtime's words."""
    shape: tuple[int | None, ...]

    @classmethod
    def of(cls, described: Any) -> Self:
        inside = described.type.removeprefix("tensor(").removesuffix(")")
        dtype = _DTYPES.get(inside, inside) if described.type.startswith("tensor(") else described.type
        shape = tuple(size if isinstance(size, int) and size > 0 else None for size in described.shape)
        return cls(described.name, dtype, shape)

    def __str__(self) -> str:
        sizes = ", ".join(str(size or "?") for size in self.shape)
        return f'"{self.name}" ({"string" if self.dtype == STRING else self.dtype} [{sizes}])'

    @property
    def row_shape(self) -> tuple[int | None, ...]:
        """The first axis is the batch, unless it is the only one and has a fixed length."""
        return self.shape if len(self.shape) == 1 and (self.shape[0] or 1) > 1 else self.shape[1:]

    @property
    def width(self) -> int | None:
        """How many numbers a row has here, if the graph fixes that."""
        return math.prod(size or 0 for size in self.row_shape) or None if self.shape else None

    @property
    def least_numbers(self) -> int:
        return math.prod(size or 1 for size in self.shape)

    def holding(self, row: Tensor) -> Tensor:
        """With the batch's axis, and any other of length 1. A graph for a fixed batch gets copies."""
        if len(self.shape) == 2 and row.ndim > 1:
            row = row.ravel()
        if row.size == self.width:
            row = row.reshape([size or 1 for size in self.row_shape])
        added = len(self.shape) - row.ndim if self.shape else 1
        tensor = row.reshape((1,) * added + row.shape)
        if added > 0 and self.shape and (copies := self.shape[0] or 1) > 1:
            return self.cast(tensor.repeat(copies, axis=0)).view(Copies)
        return self.cast(tensor)

    def cast(self, tensor: Tensor) -> Tensor:
        if tensor.dtype.kind == "f" and self.dtype[0] in "iu":
            tensor = tensor.round()
        # A number past the type's range becomes infinite, as it would in the source's own cast.
        with np.errstate(over="ignore"):
            return np.asarray(tensor, dtype=self.dtype, order="C")
