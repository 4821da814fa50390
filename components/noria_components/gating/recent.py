"""Logged rows with their truth, in the form of a dataset's test rows."""

import hashlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from noria_components.features.cells import on_clock
from noria_components.features.records import Features
from noria_components.labels.answers import Answer, Mark, Shape, of_class, only_class
from noria_components.labels.media_table import LABEL, MD5
from noria_components.neural.samples import Sample
from noria_components.runtime import Manifest
from noria_components.runtime.values import read_clock, read_moment, read_number, read_text
from noria_components.tables.hashing import Hashes, row_hashes
from noria_components.tables.schema import ColumnType
from noria_core.gateway.log.records import Logged

SAMPLE = "sample"
_READERS = {ColumnType.NUMBER: read_number, ColumnType.DATETIME: read_moment}
_DTYPES = {ColumnType.NUMBER: "float64", ColumnType.DATETIME: "datetime64[us]"}
_LARGEST_TRUTH = 1e100


def recent_frame(calls: Iterable[Logged], ours: Manifest, theirs: Manifest) -> pd.DataFrame:
    """Indexed by `place_of`. A row that either model could not read is left out."""
    rows = {}
    for call in calls:
        with suppress(ValueError, OverflowError, KeyError, OSError):
            row = _file(call, ours) if ours.takes else _cells(call, ours, theirs)
            rows[place_of(call)] = row
    # Features that only some rows were logged with are looked up again, for all.
    shared = [name for name in next(iter(rows.values()), ()) if all(name in row for row in rows.values())]
    frame = pd.DataFrame(list(rows.values()), index=list(rows), columns=shared)
    columns = () if ours.takes else (*theirs.inputs, *ours.inputs)
    return frame.astype({one.name: _DTYPES.get(one.type, "str") for one in columns if one.name in shared})


def place_of(call: Logged) -> str:
    return f"{call.request_id}/{call.row}"


def copies_in(frame: pd.DataFrame, recent: pd.DataFrame, ours: Manifest) -> tuple[Hashes, Hashes]:
    """A hash for each row of the two, by the inputs that both have. Features follow from the other inputs."""
    names: Sequence[str] = [MD5]
    if not ours.takes:
        features = [name for one in ours.features.sets for name in one.columns] if ours.features else []
        names = [name for name in recent.columns if name in frame and name not in (ours.target, *features)]
    return row_hashes(frame, names), row_hashes(recent, names)


def _cells(call: Logged, ours: Manifest, theirs: Manifest) -> dict[str, Any]:
    if not (isinstance(call.truth, str) if ours.classes else abs(float(call.truth)) < _LARGEST_TRUTH):
        raise ValueError(call.truth)
    inputs = call.inputs | {
        one.features.time.name: _time(call, one.features, frozenset(one.na)).isoformat()
        for one in (theirs, ours)
        if one.features
    }
    cells = {
        column.name: _READERS.get(column.type, read_text)(inputs[column.name], frozenset(manifest.na))
        for manifest in (theirs, ours)
        for column in manifest.inputs
        if column.name in inputs or column.name not in manifest.optional
    }
    return cells | {str(ours.target): call.truth if ours.classes else float(call.truth)}


def _time(call: Logged, features: Features, na: frozenset[str]) -> datetime:
    """On the features' clock. A row with none is of its call, since now would show its future."""
    zone, given = ZoneInfo(features.timezone), read_clock(call.inputs.get(features.time.name), na)
    moment = on_clock(given or call.at, zone).replace(tzinfo=None)
    return (
        moment.replace(hour=0, minute=0, second=0, microsecond=0) if features.daily and not given else moment
    )


def _file(call: Logged, manifest: Manifest) -> dict[str, Any]:
    path: Path = call.inputs[manifest.inputs[0].name]
    md5, size = hashlib.md5(path.read_bytes(), usedforsecurity=False).hexdigest(), None
    marks: Answer
    if isinstance(call.truth, list):
        from noria_components.runtime.images import open_image

        size = open_image(path).size
        marks = tuple(
            Mark(shape=Shape.BOX, label=box["label"], points=np.divide(box["xyxy"], size * 2).tolist())
            for box in call.truth
        )
    else:
        marks = (
            (Mark(shape=Shape.TEXT, text=call.truth),) if "text" in manifest.fields else of_class(call.truth)
        )
    sample = Sample(md5, path.name, path, size, marks, md5, is_test=True)
    return {SAMPLE: sample, MD5: md5, LABEL: only_class(marks)}
