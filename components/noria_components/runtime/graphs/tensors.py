"""Reads a cell that holds a whole tensor: nested lists, or their JSON, as a table has it."""

import json
import math

import numpy as np

from noria_components.runtime.graphs.ports import MAX_NUMBERS, STRING, Port, Tensor

# An open axis gets this length where one number stands for a whole tensor.
_OPEN_LENGTH = 32
_LISTED_NUMBERS = 256
_RAGGED = "is not nested lists of equal lengths"


def read_tensor(port: Port, cell: object) -> Tensor:
    """With or without the batch's axis. A single value fills the whole tensor."""
    try:
        # As objects, since NumPy would give every value the room of the longest string.
        values = np.array(_parsed(cell, port), dtype=object)
    except (ValueError, RecursionError):
        raise ValueError(_RAGGED) from None
    kinds = set(map(type, values.ravel()))
    if list in kinds:
        raise ValueError(_RAGGED)
    if port.dtype == STRING and kinds - {str}:
        raise ValueError("does not hold only strings")
    tensor = values if port.dtype == STRING else _numbers(values, port)
    if not tensor.ndim:
        return port.holding(np.full(_filled_shape(port), tensor)) if port.shape else port.cast(tensor)
    if not port.shape or _fits(tensor, port.shape):
        return port.cast(tensor)
    if _fits(tensor, port.row_shape):
        return port.holding(tensor)
    raise ValueError(f"has the shape {list(tensor.shape)}, and the model takes {port}")


def example_of(port: Port) -> float | str:
    shape = _filled_shape(port)
    if not shape or math.prod(shape) > _LISTED_NUMBERS:
        return "text" if port.dtype == STRING else 0
    return json.dumps(np.full(shape, "text" if port.dtype == STRING else 0).tolist())


def _parsed(cell: object, port: Port) -> object:
    is_json = isinstance(cell, str) and (port.dtype != STRING or cell.startswith(('["', "[[")))
    return json.loads(str(cell)) if is_json else cell


def _numbers(values: Tensor, port: Port) -> Tensor:
    """A number may be spelt in a string, as the reader of JSON Lines keeps it."""
    try:
        numbers = np.asarray_chkfinite(values.astype(float))
    except (ValueError, TypeError, OverflowError):
        raise ValueError("does not hold only numbers") from None
    if port.dtype[0] == "f":
        return numbers
    with np.errstate(invalid="ignore"):
        if (port.cast(numbers) != numbers).any():
            raise ValueError(f"holds a number that is no {port.dtype}")
    # A float has lost the last digits of a large id.
    return values.astype(port.dtype) if (abs(numbers) >= 2**53).any() else numbers


def _filled_shape(port: Port) -> list[int]:
    shape = [size or _OPEN_LENGTH for size in port.row_shape]
    return shape if math.prod(shape) <= MAX_NUMBERS else [size or 1 for size in port.row_shape]


def _fits(tensor: Tensor, shape: tuple[int | None, ...]) -> bool:
    return tensor.ndim == len(shape) and all(
        size in (None, real) for size, real in zip(shape, tensor.shape, strict=True)
    )
