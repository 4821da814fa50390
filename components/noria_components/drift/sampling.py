"""Picks the rows of a version's data that its traffic is compared with."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from noria_components.intake.samples import is_usable
from noria_components.kinds.media import media_kind
from noria_components.labels.media_table import MD5
from noria_components.runtime import Manifest
from noria_components.tables.schema import ColumnType
from noria_components.tables.table import Table
from noria_components.training.evaluation import rows_of
from noria_core.records import Record

_KNOWN_ROWS, _HELD_ROWS, _HELD_FILES = 5000, 2000, 500
_KNOWN_CELLS = 1_000_000


class Sample(Record):
    """Rows keep the table's order. A file is named by its MD5."""

    known: list[dict[str, Any]]
    held: list[dict[str, Any]]
    """Test rows that the model was not fitted on. On the others, it is surer than on any traffic."""
    levels: dict[str, list[str]]
    """The categories that training saw."""


def sample_of(manifest: Manifest, table: Table, items: pd.DataFrame, trained: Collection[str] = ()) -> Sample:
    is_held = ((items["split"] == "test") & ~items["item"].isin(trained)).to_numpy()
    if kind := media_kind(manifest.kind):
        files = table.frame[is_held & is_usable(table, items, kind).to_numpy()][[MD5]]
        held = _some(files.set_axis([manifest.inputs[0].name], axis="columns"), _HELD_FILES)
        return Sample(known=[], held=held, levels={})
    frame = table.frame[[column.name for column in manifest.inputs if column.name in table.frame]]
    most = int(np.clip(_KNOWN_CELLS // len(manifest.inputs), _HELD_FILES, _KNOWN_ROWS))
    return Sample(
        known=_some(frame, most),
        held=_some(frame[is_held], min(most, _HELD_ROWS)),
        levels={
            column.name: frame[column.name][~is_held].dropna().astype("str").unique().tolist()
            for column in manifest.inputs
            if column.type in (ColumnType.CATEGORY, ColumnType.ID) and column.name in frame
        },
    )


def _some(frame: pd.DataFrame, most: int) -> list[dict[str, Any]]:
    return rows_of(frame.iloc[np.sort(np.random.default_rng(0).permutation(len(frame))[:most])])
