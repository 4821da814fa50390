"""The labels in a dataset version. One class or number is in the target's column, and the rest beside it."""

import hashlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cache

import pandas as pd

from noria_components.intake.layouts import kind_for
from noria_components.kinds.own import Target, own_kind
from noria_components.kinds.traits import traits_of
from noria_components.labels.answers import Answer, Mark, Shape, dump_answer, load_answer, relabelled
from noria_components.tables.schema import CLASSIFICATION, REGRESSION, Column, ColumnType
from noria_core.context import Context
from noria_core.database.tables import Dataset, DatasetVersion
from noria_core.errors import Refusal
from noria_pipelines.datasets.content import Content
from noria_pipelines.datasets.records import Holds
from noria_pipelines.datasets.versions import add_version


@dataclass(frozen=True)
class Label:
    answer: Answer
    origin: str
    confidence: float | None = None


def answers_of(content: Content, dataset: Dataset) -> dict[str, Answer]:
    """By item, for those that have a label."""
    items, target, load = content.items, dataset.goal["target"], cache(load_answer)
    values = content.table.frame[target] if target in content.table.frame else pd.Series(None, items.index)
    as_marks = cache(_as_marks)
    return {
        item: (*(() if pd.isna(value) else as_marks(value)), *(load(rest) if isinstance(rest, str) else ()))
        for item, value, rest in zip(items["item"], values, items["answer"], strict=True)
        if isinstance(rest, str) or not pd.isna(value)
    }


def label_names(content: Content, dataset: Dataset, shape: Shape | None = None) -> list[str]:
    marks = (mark for answer in set(answers_of(content, dataset).values()) for mark in answer)
    return sorted({mark.label for mark in marks if mark.label and shape in (None, mark.shape)})


def without_secrets(content: Content, dataset: Dataset) -> Content:
    """A span holds its characters, so those that were marked in a sensitive column go."""
    secret = [name for name in dataset.sensitive if name in content.table.frame]
    if not secret:
        return content
    items = content.items.copy()
    for row, text in items["answer"].dropna().items():
        cells, answer = [str(content.table.frame.at[row, name]) for name in secret], load_answer(text)
        kept = tuple(mark for mark in answer if not any(is_span_of(mark, cell) for cell in cells))
        if kept != answer:
            items.at[row, "answer"] = dump_answer(kept) if kept else None
    answered = items["item"].isin(answers_of(replace(content, items=items), dataset))
    items[["origin", "confidence"]] = items[["origin", "confidence"]].where(answered, axis=0)
    return replace(content, items=items)


def is_span_of(mark: Mark, text: str) -> bool:
    return mark.shape is Shape.SPAN and text[int(mark.points[0]) : int(mark.points[1])] == mark.text


def renamed(
    content: Content, dataset: Dataset, names: Mapping[str, str], code_of: Callable[[str], str | None]
) -> Content:
    """Under a category's names as they are now. The code that a name was stored with decides."""
    codes = {name: content.codes.get(name) or code_of(name) for name in label_names(content, dataset)}
    changes = {
        name: names[code] for name, code in codes.items() if code and code in names and names[code] != name
    }
    known = {name: code for name, code in content.codes.items() if code not in names}
    content = replace(content, codes=known | {name: code for code, name in names.items()})
    if not changes:
        return content
    frame, items, target = content.table.frame.copy(), content.items.copy(), dataset.goal["target"]
    if target in frame:
        frame[target] = frame[target].replace(changes)
    rewritten = {
        text: dump_answer(relabelled(load_answer(text), changes))
        for text in items["answer"].dropna().unique()
    }
    items["answer"] = items["answer"].map(rewritten).astype("str")
    return replace(content, table=replace(content.table, frame=frame), items=items)


def with_labels(
    content: Content,
    dataset: Dataset,
    labels: Mapping[str, Label],
    shapes: Collection[Shape],
    header: str | None = None,
) -> tuple[Content, str | None]:
    """Marks of these shapes give way to the new ones. Also returns the target, which may be a new column."""
    before, target = answers_of(content, dataset), dataset.goal["target"]
    labels = {item: labels[item] for item in content.items["item"] if item in labels}
    split = cache(_split)
    parts = [
        split((*(mark for mark in before.get(item, ()) if mark.shape not in shapes), *label.answer))
        for item, label in labels.items()
    ]
    values = [value for value, _ in parts]
    if target is None and any(value is not None for value in values):
        target = header if header and header not in content.table.frame else content.new_target()
    if target:
        content = content.with_column(target, numbers=any(isinstance(value, float) for value in values))
    frame, items, rows = content.table.frame.copy(), content.items.copy(), content.items["item"].isin(labels)
    if target:
        try:
            frame.loc[rows, target] = pd.Series(values, dtype=frame[target].dtype).array
        except ValueError:
            raise Refusal(f'The target "{target}" holds numbers, and these labels are classes.') from None
    items.loc[rows, "answer"] = pd.array([rest for _, rest in parts], dtype="str")
    items.loc[rows, "origin"] = pd.array([str(label.origin) for label in labels.values()], dtype="str")
    items.loc[rows, "confidence"] = pd.Series(
        [label.confidence for label in labels.values()], dtype=float
    ).array
    columns = tuple(
        c.model_copy(update={"missing": int(frame[c.name].isna().sum())}) for c in content.table.columns
    )
    return replace(content, table=replace(content.table, frame=frame, columns=columns), items=items), target


def add_labelled_version(
    context: Context,
    base: DatasetVersion,
    content: Content,
    labels: Mapping[str, Label],
    shapes: Collection[Shape],
    source: str,
    kind: str | None = None,
    header: str | None = None,
) -> DatasetVersion:
    """The caller holds the dataset's lock. Labels that change nothing make no version."""
    dataset = base.dataset
    labelled, target = with_labels(content, dataset, labels, shapes, header)
    if labelled.digest() == content.digest():
        return base
    goal, columns = dict(dataset.goal), list(dataset.columns)
    if target and target != goal["target"]:
        column: Column = labelled.table.columns[-1]
        goal["target"], is_number = target, column.type is ColumnType.NUMBER
        # Labelled alarms go on serving anomaly detection.
        if is_number or not goal["kind"] or traits_of(goal["kind"]).target is not Target.OPTIONAL:
            goal |= {"kind": REGRESSION if is_number else CLASSIFICATION, "series": None}
        columns.append(column.model_dump(mode="json"))
    if dataset.holds == Holds.MEDIA:
        goal["kind"] = kind_for(labelled.table, labelled.items, goal["kind"])
    elif kind and not base.labelled and not own_kind(goal["kind"]):
        goal["kind"] = kind
    # The target is noted first: a version with a column that nothing explains could not be labelled again.
    context.update(dataset, goal=goal, columns=columns)
    digest = hashlib.sha256(f"{base.number} and {labelled.digest()}".encode()).hexdigest()
    return add_version(context, dataset, labelled, digest, source, base.number)


def _as_marks(value: str | float) -> Answer:
    return (
        Mark(shape=Shape.CLASS, label=value)
        if isinstance(value, str)
        else Mark(shape=Shape.NUMBER, points=(value,)),
    )


def _split(answer: Answer) -> tuple[str | float | None, str | None]:
    """What goes into the target's column, and the rest as JSON."""
    whole = [mark for mark in answer if mark.shape in (Shape.CLASS, Shape.NUMBER)]
    if len(whole) != 1 or whole[0].control:
        return None, dump_answer(answer)
    rest = tuple(mark for mark in answer if mark is not whole[0])
    return whole[0].label or float(whole[0].points[0]), dump_answer(rest) if rest else None
