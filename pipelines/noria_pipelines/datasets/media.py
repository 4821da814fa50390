"""Datasets of images, sounds and videos. A version stores the files that it adds, and a table of them all."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from noria_components.labels.answers import Shape, folded, relabelled
from noria_components.labels.exchange import LabelSet, Media
from noria_components.labels.formats.reading import read_set
from noria_components.labels.media_table import FILE, HEIGHT, KEY, LABEL, MD5, TYPE, WIDTH, media_table
from noria_components.tables.items import assign_items
from noria_components.tables.schema import IMAGE_CLASSIFICATION, Goal, ReadOptions
from noria_core.context import Context
from noria_core.database.tables import Dataset, DatasetVersion
from noria_core.errors import Refusal
from noria_core.states import Origin
from noria_pipelines.datasets import uploads, versions
from noria_pipelines.datasets.content import LABEL_COLUMNS, Content
from noria_pipelines.datasets.labels import Label, label_names, with_labels
from noria_pipelines.datasets.lookup import at_home, find_dataset, latest_version
from noria_pipelines.datasets.records import Holds
from noria_pipelines.datasets.store import DatasetStore
from noria_pipelines.labelling.vocabulary import current_names


def paths_of(context: Context, dataset: Dataset, md5s: Iterable[str]) -> list[Path]:
    """The files in DVC's cache, which are for reading only."""
    return list(map(DatasetStore(at_home(context, dataset).folder).blob, md5s))


def stage(context: Context, dataset: Dataset, md5s: Iterable[str], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    names = sorted(set(md5s) - {file.name for file in folder.iterdir()})
    for name, path in zip(names, paths_of(context, dataset, names), strict=True):
        os.link(path, folder / name)


def media_of(context: Context, dataset: Dataset, frame: pd.DataFrame) -> list[Media]:
    cells = zip(
        frame[FILE],
        paths_of(context, dataset, frame[MD5]),
        frame[TYPE],
        frame[WIDTH],
        frame[HEIGHT],
        strict=True,
    )
    return [
        Media(name, path, kind, None if pd.isna(w) else (int(w), int(h))) for name, path, kind, w, h in cells
    ]


def ingest_media(
    context: Context,
    draft: Dataset,
    source: Path,
    options: ReadOptions,
    *,
    append: bool,
    form: str | None = None,
    replacing: bool = False,
) -> DatasetVersion:
    """When appending, a file takes the place of one with the same path, and labels alone are enough."""
    with context.lock(f"dataset.{draft.code}"), versions.scratch(context) as scratch:
        dataset = find_dataset(context, draft.code)
        if dataset and dataset.holds != Holds.MEDIA:
            raise Refusal(f'"{dataset.code}" does not hold images, sounds or videos. Choose another name.')
        latest = latest_version(context, dataset) if dataset and append else None
        before = versions.load_content(context, latest) if latest else None
        known = media_of(context, latest.dataset, before.table.frame) if latest and before else []
        most_bytes = uploads.most_bytes(context)
        found = read_set(source, scratch, format=form, options=options, most_bytes=most_bytes, known=known)
        if not any(one.media for one in found.items):
            raise Refusal(
                f"{source.name} holds no images, sounds or videos, and no labels for those that are there."
            )
        content = _content(context, found, source.name, before)
        kind = IMAGE_CLASSIFICATION if "image" in set(content.table.frame[TYPE]) else None
        memory = {"goal": Goal(target=LABEL, kind=kind).model_dump(mode="json"), "key_columns": list(KEY)}
        draft.holds, draft.sensitive = Holds.MEDIA, []
        columns = [column.model_dump(mode="json") for column in content.table.columns]
        dataset = dataset or versions.add_dataset(context, draft, read_options={}, columns=columns, **memory)
        if latest and before and before.digest() == content.digest():
            return latest
        stored = {one.path for one in known}
        files = [one.media for one in found.items if one.media and one.media.path not in stored]
        md5s = dict(zip(content.table.frame[FILE], content.table.frame[MD5], strict=True))
        digest = f"{latest.number}+{content.digest()}" if latest else content.digest()
        added = {md5s[one.name]: one.path for one in files}
        version = versions.add_version(
            context,
            dataset,
            content,
            digest,
            source.name,
            latest.number if latest else None,
            files=added,
            replacing=replacing,
        )
        context.update(dataset, **memory)
        return context.get(DatasetVersion, version.id)


def names_for(
    context: Context, found: LabelSet, before: Content | None, dataset: Dataset
) -> tuple[dict[str, str], dict[str, str]]:
    """What the dataset calls each of the set's labels, and the codes by those names. A code decides first."""
    codes = dict(before.codes) if before else {}
    by_code = current_names(context, filter(None, found.labels.values())) | {
        code: name for name, code in codes.items()
    }
    spelt = {folded(name): name for name in (label_names(before, dataset) if before else ())}
    names = {
        name: by_code.get(code or "") or spelt.setdefault(folded(name), name)
        for name, code in found.labels.items()
    }
    return names, {names[name]: code for name, code in found.labels.items() if code} | codes


def labels_in(found: LabelSet, names: dict[str, str]) -> tuple[list[Label | None], set[Shape]]:
    """Each item's label, and the shapes that the set speaks about."""
    labels = [
        None
        if one.answer is None
        else Label(relabelled(one.answer, names), _origin(one.origin), one.confidence)
        for one in found.items
    ]
    return labels, {mark.shape for label in labels if label for mark in label.answer} or set(Shape)


def _origin(given: str | None) -> str:
    """A machine's label stays marked as one. Of any other, only the file is known here."""
    return str(given) if given in (Origin.MODEL, Origin.RULES) else Origin.FILE


def _content(context: Context, found: LabelSet, name: str, before: Content | None) -> Content:
    found = replace(found, items=[one for one in found.items if one.media])
    table = media_table(found, name)
    added = frame = table.frame.assign(**{LABEL: pd.Series(index=table.frame.index, dtype="str")})
    if before:
        old = before.table.frame
        same = old[FILE].map(dict(zip(added[FILE], added[MD5], strict=True))).fillna(old[MD5]) == old[MD5]
        frame = pd.concat([old[same], added[~added[FILE].isin(old[FILE][same])]], ignore_index=True)
    table = replace(table, frame=frame)
    items = assign_items(table, LABEL, KEY)
    if before:
        items = items.merge(before.items[["item", *LABEL_COLUMNS]], on="item", how="left")
    stand_in = Dataset(code=name, goal={"target": LABEL})
    names, codes = names_for(context, found, before, stand_in)
    labels, shapes = labels_in(found, names)
    ids = dict(zip(frame[FILE], items["item"], strict=True))
    by_item = {ids[file]: label for file, label in zip(added[FILE], labels, strict=True) if label}
    return with_labels(Content(table, items, codes), stand_in, by_item, shapes)[0]
