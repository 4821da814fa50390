"""A migration's data, and its three parts: to learn from, to choose by, and to report on."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from noria_components.intake.samples import is_read, samples_of
from noria_components.kinds.embedded import embedded_kind
from noria_components.kinds.media import media_kind
from noria_components.labels.media_table import FILE, LABEL, MD5, MEDIA_FOLDER, TOO_LONG, TYPE
from noria_components.neural.samples import Sample
from noria_components.neural.splitting import split
from noria_components.optimising.method import Part
from noria_components.runtime import Manifest
from noria_components.tables.table import Table, load_table
from noria_components.tables.wording import listed, quoted, require_columns
from noria_components.training.evaluation import class_names, numbers_of
from noria_components.training.examples import FOLDS, deal_folds
from noria_components.training.records import TrainingSpec
from noria_core.errors import Refusal

Places = NDArray[np.intp]

_MOST_TEST_ROWS, _MOST_TEST_FILES = 20_000, 2000
_ENOUGH_NEW = 300


@dataclass(frozen=True, eq=False)
class Data:
    table: Table
    items: pd.DataFrame  # With `learned`: whether the source has learned from the row.
    media: Path | None

    @classmethod
    def load(cls, inputs: Path, learned: list[str]) -> Self | None:
        """Of media, only the files of the commonest type."""
        if not (inputs / "table.parquet").exists():
            return None
        table, items = load_table(inputs / "table.parquet"), pd.read_parquet(inputs / "items.parquet")
        items["learned"], frame, media = items["item"].isin(learned), table.frame, inputs / MEDIA_FOLDER
        if not media.exists():
            return cls(table, items, None)
        there = frame[MD5].isin([file.name for file in media.iterdir()])
        kept = (there & is_read(frame, frame[TYPE][there].mode()[0])).to_numpy()
        kept = kept & ~items[TOO_LONG].to_numpy() if TOO_LONG in items else kept
        table = replace(table, frame=frame[kept].reset_index(drop=True))
        return cls(table, items[kept].reset_index(drop=True), media)

    @cached_property
    def frame(self) -> pd.DataFrame:
        """With the paths of files in place of their names."""
        frame = self.table.frame
        return (
            frame.assign(**{FILE: np.fromiter(map(self.media.joinpath, frame[MD5]), object)})
            if self.media
            else frame
        )

    @cached_property
    def tests(self) -> Places:
        """Shuffled. A row that the source learned from, in another dataset or split, tests nothing."""
        places = _shuffled((self.items["split"] == "test") & ~self.items["learned"])
        if not len(places):
            raise Refusal(
                f"None of the {len(self.items):,} rows is a test row that the model has not learned from. "
                "Add more rows, or give test rows of your own with --test."
            )
        return places[: _MOST_TEST_FILES if self.media else _MOST_TEST_ROWS]


class Material:
    """The data as one model reads it."""

    def __init__(self, data: Data, manifest: Manifest, spec: TrainingSpec) -> None:
        self.data, self.manifest, self.spec = data, manifest, spec
        self.inputs, kind = _inputs(data, manifest), media_kind(manifest.kind)
        found = samples_of(data.table, data.items, kind, data.media.joinpath) if kind and data.media else []
        by_item = {one.item: one for one in found}
        self.samples: list[Sample | None] = list(map(by_item.get, data.items["item"]))
        self.truth = _truth(data, manifest, LABEL if data.media else spec.target)
        known = self.samples if kind else [None] * len(data.items) if self.truth is None else self.truth
        self.is_labelled: NDArray[np.bool_] = pd.Series(known, dtype=object).notna().to_numpy()

    @cached_property
    def validation(self) -> Places:
        """Shuffled. Where there are enough, rows that are new to the source."""
        items, is_free = self.data.items, (self.data.items["split"] != "test").to_numpy()
        if not is_free.any():
            raise Refusal("Every row is a test row, and the choice is made on others. Add more rows.")
        if (is_labelled := is_free & self.is_labelled).any():
            is_free = is_labelled
        if (is_new := is_free & ~items["learned"].to_numpy()).sum() >= _ENOUGH_NEW and items["learned"].any():
            return _shuffled(self._share(is_new, min(FOLDS, 1 + int(is_new.sum()) // (5 * _ENOUGH_NEW))))
        if samples := [one for one in self.samples if one and not one.is_test]:
            # With the source's seed, these are files that its own search set apart.
            held = [one.item for one in split(samples, self.spec.seed).validation]
            return _shuffled(items["item"].isin(held))
        return _shuffled(self._share(is_free, FOLDS))

    @cached_property
    def train(self) -> Places:
        """Shuffled. Data too small to be divided is used for both."""
        items = self.data.items
        is_left = (items["split"] != "test") & ~items["group"].isin(items["group"].iloc[self.validation])
        return _shuffled(is_left) if is_left.any() else self.validation

    def part(self, places: Places) -> Part:
        truth = None if self.truth is None else self.truth.iloc[places].reset_index(drop=True)
        return Part(self.inputs.iloc[places].reset_index(drop=True), truth)

    def _share(self, among: NDArray[np.bool_], parts: int) -> NDArray[np.bool_]:
        """One of so many parts: the latest rows, or else whole groups."""
        chosen = among.copy()
        if self.spec.time in self.data.frame:
            ranks = self.data.frame[self.spec.time][among].rank(method="max", pct=True, na_option="top")
            chosen[among] = ranks > 1 - 1 / parts
        else:
            groups = self.data.items["group"][among]
            chosen[among] = deal_folds(groups, np.zeros(len(groups)), self.spec.seed) < FOLDS // parts
        return chosen


def _shuffled(marked: "pd.Series | NDArray[np.bool_]") -> Places:
    return np.random.default_rng(0).permutation(np.flatnonzero(marked))


def _inputs(data: Data, manifest: Manifest) -> pd.DataFrame:
    held = f"{data.frame[TYPE].iloc[0]} files" if data.media else "a table"
    if held != (taken := f"{manifest.takes} files" if manifest.takes else "a table"):
        raise Refusal(f"The model reads {taken}, and {data.table.name} holds {held}.")
    if manifest.takes:
        return data.frame[[FILE]].set_axis([manifest.inputs[0].name], axis=1)
    names = [
        one.name for one in manifest.inputs if one.name in data.frame or one.name not in manifest.optional
    ]
    require_columns(data.table.name, list(data.frame.columns), names, "The model needs it.")
    return data.frame[names].fillna("") if embedded_kind(manifest.kind) else data.frame[names]


def _truth(data: Data, manifest: Manifest, target: str | None) -> pd.Series | None:
    """For a model that gives one of its classes, or a number."""
    predicts = "probabilities" in manifest.fields or manifest.fields[0] == "value"
    if not predicts or target not in data.frame or not len(known := data.frame[target].dropna()):
        return None
    if not manifest.classes:
        return pd.Series(numbers_of(known), known.index).reindex(data.frame.index)
    names = pd.Series(class_names(known), known.index, dtype="str")
    if not names.isin(manifest.classes).any():
        raise Refusal(
            f"The model answers {listed(manifest.classes)}, and {quoted(str(target))} holds "
            f"{listed(names.unique().tolist())}. Name the model's classes with --classes when you import it."
        )
    return names.reindex(data.frame.index)
