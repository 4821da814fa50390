"""Datasets of images, sounds and videos. A version stores the files that it adds, and a table of them all."""

import hashlib
import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from noria_components.intake.layouts import kind_for
from noria_components.intake.reading import read_media
from noria_components.intake.splitting import split_media
from noria_components.labels.answers import Shape, folded, relabelled
from noria_components.labels.exchange import LabelSet, Media
from noria_components.labels.media_table import FILE, HEIGHT, KEY, LABEL, MD5, TYPE, WIDTH, media_table
from noria_components.tables.schema import Goal, ReadOptions
from noria_components.tables.table import Table
from noria_core.context import Context
from noria_core.database.tables import Dataset, DatasetVersion
from noria_core.errors import Refusal
from noria_core.states import Origin
from noria_pipelines.datasets import uploads, versions
from noria_pipelines.datasets.content import LABEL_COLUMNS, Content
from noria_pipelines.datasets.goals import goal_for
from noria_pipelines.datasets.labels import Label, label_names, with_labels
from noria_pipelines.datasets.lookup import at_home, find_dataset, latest_version
from noria_pipelines.datasets.records import Holds
from noria_pipelines.datasets.store import DatasetStore
from noria_pipelines.labelling.vocabulary import current_names

Admission = Callable[[Table, Goal, pd.DataFrame], Goal]


def paths_of(context: Context, dataset: Dataset, md5s: Iterable[str]) -> list[Path]:
    """The files in DVC's cache, which are for reading only."""
    return list(map(DatasetStore(at_home(context, dataset)).blob, md5s))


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
    given: Goal,
    *,
    append: bool,
    test: Path | None = None,
    admit: Admission = lambda table, goal, items: goal,
    form: str | None = None,
    replacing: bool = False,
) -> DatasetVersion:
    """When appending, a file takes the place of one with the same path, and labels alone are enough.

    Before anything is written, `admit` refuses the files, or returns the goal to remember.
    """
    with context.lock(f"dataset.{draft.code}"), versions.scratch(context) as scratch:
        dataset = find_dataset(context, draft.code)
        if dataset and dataset.holds != Holds.MEDIA:
            raise Refusal(f'"{dataset.code}" does not hold images, sounds or videos. Choose another name.')
        last = latest_version(context, dataset) if dataset else None
        earlier = versions.load_content(context, last) if last else None
        latest, before = (last, earlier) if append else (None, None)
        known = media_of(context, latest.dataset, before.table.frame) if latest and before else []
        remembered, most_bytes = goal_for(dataset, given), uploads.most_bytes(context)
        asked = remembered.model_copy(update={"target": given.target})
        found, goal = read_media(
            source, scratch, options, asked, test, form=form, most_bytes=most_bytes, known=known
        )
        if before:
            goal = goal.model_copy(update={"own_test": remembered.own_test})
        elif remembered.own_test and not goal.own_test:
            raise Refusal(f'"{draft.code}" has test files of its own. Give them again, or choose a new name.')
        table = media_table(found, source.name, goal.group)
        paths = dict(zip(table.frame[MD5], (one.media.path for one in found.items if one.media), strict=True))
        whole, blob = _whole(table, before, goal.group), DatasetStore(context).blob
        previous = (earlier.table, earlier.items) if earlier else None
        whole, items = split_media(whole, found, goal, lambda md5: paths.get(md5) or blob(md5), previous)
        content = _labelled(context, Content(whole, items), found, before)
        kind = given.kind or kind_for(content.table, content.items, goal.kind)
        goal = admit(content.table, goal.model_copy(update={"kind": kind}), content.items)
        memory = {"goal": goal.model_dump(mode="json"), "key_columns": list(KEY)}
        draft.holds, draft.sensitive = Holds.MEDIA, []
        columns = [column.model_dump(mode="json") for column in content.table.columns]
        dataset = dataset or versions.add_dataset(context, draft, read_options={}, columns=columns, **memory)
        if latest and before and before.digest() == content.digest():
            return latest
        stored, digest = {one.path for one in known}, _digest(content, goal)
        version = versions.add_version(
            context,
            dataset,
            content,
            f"{latest.number}+{digest}" if latest else digest,
            source.name,
            latest.number if latest else None,
            files={md5: path for md5, path in paths.items() if path not in stored},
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


def _digest(content: Content, goal: Goal) -> str:
    """With another list of test files, the same files are another version."""
    if not goal.own_test:
        return content.digest()
    return hashlib.sha256("".join([content.digest(), *content.items["split"]]).encode()).hexdigest()


def _whole(table: Table, before: Content | None, group: str | None) -> Table:
    """The files that stay, and then the new ones, which have no label yet."""
    added = frame = table.frame.assign(**{LABEL: pd.Series(index=table.frame.index, dtype="str")})
    if before:
        old = before.table.frame
        same = old[FILE].map(dict(zip(added[FILE], added[MD5], strict=True))).fillna(old[MD5]) == old[MD5]
        frame = pd.concat([old[same], added[~added[FILE].isin(old[FILE][same])]], ignore_index=True)
        if group:
            named = frame[FILE].map(dict(zip(added[FILE], added[group], strict=True)))
            frame[group] = named.astype("str").fillna(frame[group])
    return replace(table, frame=frame)


def _labelled(context: Context, content: Content, found: LabelSet, before: Content | None) -> Content:
    table, items = content.table, content.items
    if before:
        items = items.drop(columns=list(LABEL_COLUMNS))
        items = items.merge(before.items[["item", *LABEL_COLUMNS]], on="item", how="left")
    stand_in = Dataset(code=table.name, goal={"target": LABEL})
    names, codes = names_for(context, found, before, stand_in)
    labels, shapes = labels_in(found, names)
    ids = dict(zip(table.frame[FILE], items["item"], strict=True))
    pairs = zip(found.items, labels, strict=True)
    by_item = {ids[one.media.name]: label for one, label in pairs if one.media and label}
    return with_labels(Content(table, items, codes), stand_in, by_item, shapes)[0]
