"""How a group's part says what its libraries do when they are called directly.

Each part has `measure(data, scratch)` for quality, and `DIRECT`, a `Direct` by capability, for `overhead`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

GROUPS = ("ocr", "language", "speech", "image", "people", "recommendation", "knowledge")

Row = Mapping[str, Any]


@dataclass(frozen=True)
class Direct:
    rows: Callable[[Path], Sequence[Row]]
    """From the data folder. They hold files as bytes, so that both sides decode them."""
    call: Callable[[Path], Callable[[Row], Any]]
    """From the folder that the adapter gets, to a function that gives the library's answer for a row."""
    same: Callable[[dict[str, Any]], Any]
    """That answer, taken from Noria's. Numbers may differ by rounding."""
    stock: Callable[[Any, Path], object] | None = None
    """Gets the loaded model and the data folder, and fills the shelf."""
