"""File formats. Each turns a file into cells of text; what the cells mean is decided once, for all."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Protocol, runtime_checkable

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from noria_components.tables.schema import Problem, ReadOptions
from noria_components.tables.sources import Source
from noria_core.extensions import extension_names, load_extension


@dataclass(frozen=True)
class Cells:
    """One file's content. `lines` says where each row starts, counted in `unit`.

    `native` names the columns in which the file stores real numbers, written here with a decimal point.
    `decimal` is the mark to assume for other cells when nothing else settles it.
    """

    names: list[str]
    columns: list[pa.ChunkedArray]
    lines: NDArray[np.int64]
    unit: str = "line"
    native: frozenset[str] = frozenset()
    decimal: str | None = "."
    problems: tuple[Problem, ...] = ()


class Format(Protocol):
    """Registered under the entry point group `noria.formats`."""

    suffixes: tuple[str, ...]

    def read(self, source: Source, options: ReadOptions) -> Cells:
        """Read within the limits, and ignore the options that do not apply to this format."""


@runtime_checkable
class StreamingFormat(Protocol):
    """A format that can read a file of any length. The others are read whole, within the limits."""

    def stretches(self, source: Source, options: ReadOptions) -> Iterator[Cells]:
        """At least one. A later stretch may have more columns, after those of the earlier ones."""


@cache
def format_for(suffix: str) -> Format:
    """Part files often have no suffix, so whatever no format claims is delimited text."""
    formats: dict[str, Format] = {
        name: load_extension("formats", name)() for name in extension_names("formats")
    }
    return next((each for each in formats.values() if suffix in each.suffixes), formats["delimited"])
