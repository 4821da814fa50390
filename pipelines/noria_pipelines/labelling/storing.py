"""Accepted labels go into a new version of the dataset."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from sqlalchemy import Row, select, update

from noria_components.labels.answers import load_answer, relabelled
from noria_core.database.tables import AssignedItem, DatasetVersion, Round
from noria_core.states import ItemState
from noria_pipelines.datasets.labels import Label, add_labelled_version, renamed
from noria_pipelines.datasets.lookup import get_version
from noria_pipelines.datasets.versions import load_content
from noria_pipelines.labelling.lookup import Work


def store_accepted(work: Work) -> None:
    if not (items := [item for item in work.items(ItemState.DONE) if item.stored_in is None]):
        return
    context, code = work.context, work.row.dataset.code
    last = context.all(context.select(Round).filter_by(assignment_id=work.id).order_by(Round.number))[-1]
    with context.lock(f"dataset.{code}"):
        version = with_labels(
            work, get_version(context, code), items, f"{work.plan.name}, round {last.number}"
        )
    unstored = select(AssignedItem.id).filter_by(assignment_id=work.id, state=ItemState.DONE, stored_in=None)
    with context.writing() as session:
        session.execute(
            update(AssignedItem).where(AssignedItem.id.in_(unstored)).values(stored_in=version.number)
        )
        session.get_one(Round, last.id).version = version.number


def with_labels(work: Work, base: DatasetVersion, items: Sequence[Row[Any]], source: str) -> DatasetVersion:
    """Labels that the dataset has from before take the names that the catalogue has now."""
    names = work.vocabulary.names
    named = cache(lambda answer: relabelled(load_answer(answer), names))
    labels = {item.item: Label(named(item.answer), item.origin, item.confidence) for item in items}
    content = renamed(load_content(work.context, base), base.dataset, names, work.vocabulary.code_of)
    kind = "text-classification" if work.plan.column and work.screen.gives_one_class else None
    return add_labelled_version(work.context, base, content, labels, work.screen.shapes, source, kind)
