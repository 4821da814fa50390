"""What a dataset version holds. A training job takes the same two files."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import pandas as pd

from noria_components.tables.items import from_log
from noria_components.tables.schema import Column, ColumnType
from noria_components.tables.table import Table, load_table, save_table
from noria_core.errors import Refusal

FILES = _TABLE, _ITEMS = "table.parquet", "items.parquet"
LABEL_COLUMNS = {"origin": "str", "confidence": "float64", "answer": "str", "request": "str"}


@dataclass(frozen=True, eq=False)
class Content:
    """A table, and for each of its rows the `item`, `group` and `split`, and the label's columns.

    `answer` holds, as JSON, the marks that are not in the target's column. `codes` gives the catalogue's
    code for a label's name. `request` is `request_id/row` for a row that came from the prediction log.
    """

    table: Table
    items: pd.DataFrame
    codes: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, dtype in LABEL_COLUMNS.items():
            if name not in self.items:
                self.items[name] = pd.Series(index=self.items.index, dtype=dtype)

    @classmethod
    def load(cls, folder: Path) -> Self:
        items = pd.read_parquet(folder / _ITEMS)
        return cls(load_table(folder / _TABLE), items, items.attrs.pop("codes", {}))

    def save(self, folder: Path) -> None:
        save_table(self.table, folder / _TABLE)
        items = self.items.copy(deep=False)
        items.attrs["codes"] = dict(self.codes)
        items.to_parquet(folder / _ITEMS, index=False)

    def digest(self) -> str:
        labels = pd.util.hash_pandas_object(self.items[["origin", "answer"]], index=False)
        return hashlib.sha256(self.table.digest().encode() + labels.to_numpy().tobytes()).hexdigest()

    def called(self) -> list[int]:
        """The positions of the rows that came from the prediction log."""
        return list(from_log(self.items).nonzero()[0])

    def rows(self, items: Sequence[str]) -> pd.DataFrame:
        places = self._places.get_indexer(pd.Index(list(items), dtype="str"))
        if (places < 0).any():
            raise Refusal("This version of the dataset lacks some of the items.")
        return self.table.frame.iloc[places]

    def new_target(self) -> str:
        """A name for the labels' column, in a table that has no target."""
        return next(name for count in range(9999) if (name := "label" + "_" * count) not in self.table.frame)

    def with_column(self, name: str, *, numbers: bool = False) -> Self:
        """With this column, empty, unless it is there."""
        frame = self.table.frame
        if name in frame:
            return self
        column = Column(
            name=name, type=ColumnType.NUMBER if numbers else ColumnType.CATEGORY, missing=len(frame)
        )
        frame = frame.assign(**{name: pd.Series(index=frame.index, dtype="float64" if numbers else "str")})
        return replace(self, table=replace(self.table, frame=frame, columns=(*self.table.columns, column)))

    @cached_property
    def _places(self) -> pd.Index:
        return self.items.set_index("item").index
