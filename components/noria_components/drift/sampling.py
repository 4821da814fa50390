"""Picks the rows of a version's data that its traffic is compared with."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field

from noria_components.intake.samples import is_usable
from noria_components.kinds.media import media_kind
from noria_components.labels.media_table import MD5
from noria_components.runtime import Manifest
from noria_components.tables.items import from_log
from noria_components.tables.schema import ColumnType
from noria_components.tables.table import Table
from noria_components.training.evaluation import rows_of
from noria_core.records import Record
from noria_core.states import Origin

_KNOWN_ROWS, _HELD_ROWS, _HELD_FILES = 5000, 2000, 500
_KNOWN_CELLS = 1_000_000
_LEAST_CALLED, _MOST_CALLED = 50, 500


class Sample(Record):
    """Rows keep the table's order. A file is named by its MD5."""

    known: list[dict[str, Any]]
    held: list[dict[str, Any]]
    """Test rows that the model was not fitted on. On the others, it is surer than on any traffic."""
    levels: dict[str, list[str]]
    """The categories that training saw."""
    called: list[dict[str, Any]] = Field(default_factory=list)
    """The newest logged rows of the data. Traffic that is like them is nothing new to the version."""
    called_held: list[dict[str, Any]] = Field(default_factory=list)


def sample_of(manifest: Manifest, table: Table, items: pd.DataFrame, trained: Collection[str] = ()) -> Sample:
    is_held = ((items["split"] == "test") & ~items["item"].isin(trained)).to_numpy()
    is_called = _called(items)
    if kind := media_kind(manifest.kind):
        files = table.frame[[MD5]].set_axis([manifest.inputs[0].name], axis="columns")
        is_held = is_held & is_usable(table, items, kind).to_numpy()
        held, called = _some(files[is_held], _HELD_FILES), rows_of(files[is_held & is_called])
        return Sample(known=[], held=held, levels={}, called_held=called)
    frame = table.frame[[column.name for column in manifest.inputs if column.name in table.frame]]
    most = int(np.clip(_KNOWN_CELLS // len(manifest.inputs), _HELD_FILES, _KNOWN_ROWS))
    return Sample(
        known=_some(frame, most),
        held=_some(frame[is_held], min(most, _HELD_ROWS)),
        called=rows_of(frame[is_called]),
        called_held=rows_of(frame[is_held & is_called]),
        levels={
            column.name: frame[column.name][~is_held].dropna().astype("str").unique().tolist()
            for column in manifest.inputs
            if column.type in (ColumnType.CATEGORY, ColumnType.ID) and column.name in frame
        },
    )


def _called(items: pd.DataFrame) -> NDArray[np.bool_]:
    """Rows that were picked for their doubt are no fair sample of traffic. Test rows were drawn at random."""
    if (is_fair := from_log(items)).any():
        is_fair = is_fair & ((items["origin"] == Origin.TRUTH) | (items["split"] == "test")).to_numpy()
    is_newest: NDArray[np.bool_] = is_fair & (is_fair.cumsum() > is_fair.sum() - _MOST_CALLED)
    return is_newest if is_fair.sum() >= _LEAST_CALLED else np.zeros_like(is_fair)


def _some(frame: pd.DataFrame, most: int) -> list[dict[str, Any]]:
    return rows_of(frame.iloc[np.sort(np.random.default_rng(0).permutation(len(frame))[:most])])
