"""What a dataset version holds. A training job takes the same two files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from noria_components.tables.table import Table, load_table, save_table

FILES = _TABLE, _ITEMS = "table.parquet", "items.parquet"


@dataclass(frozen=True, eq=False)
class Content:
    """A table, and for each of its rows the `item`, `group`, `split` and the label's `origin`."""

    table: Table
    items: pd.DataFrame

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(load_table(folder / _TABLE), pd.read_parquet(folder / _ITEMS))

    def save(self, folder: Path) -> None:
        save_table(self.table, folder / _TABLE)
        self.items.to_parquet(folder / _ITEMS, index=False)
