"""Accepted labels go into a new version of the dataset."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from sqlalchemy import Row

from noria_components.labels.answers import load_answer, relabelled
from noria_components.tables.schema import TEXT_CLASSIFICATION
from noria_core.database.tables import AssignedItem, DatasetVersion, Round
from noria_core.states import Gap, ItemState, Origin
from noria_pipelines.datasets.content import Content
from noria_pipelines.datasets.labels import Label, add_labelled_version, renamed
from noria_pipelines.datasets.lookup import get_version
from noria_pipelines.datasets.versions import load_content
from noria_pipelines.labelling.lookup import Work, change_all


def store_accepted(work: Work) -> None:
    """A label whose item the latest version lacks stays in the assignment, marked so."""
    if not (
        items := [item for item in work.items(ItemState.DONE) if item.stored_in is None and not item.gap]
    ):
        return
    context, code = work.context, work.row.dataset.code
    last = context.all(context.select(Round).filter_by(assignment_id=work.id).order_by(Round.number))[-1]
    with context.lock(f"dataset.{code}"):
        content = load_content(context, latest := get_version(context, code))
        version = with_labels(work, latest, content, items, f"{work.plan.name}, round {last.number}")
    there = set(content.items["item"])
    stored = {item.id: {"stored_in": version.number} for item in items if item.item in there}
    with context.writing() as session:
        change_all(session, AssignedItem, {item.id: stored.get(item.id, {"gap": Gap.GONE}) for item in items})
        session.get_one(Round, last.id).version = version.number if stored else last.version


def with_labels(
    work: Work, base: DatasetVersion, content: Content, items: Sequence[Row[Any]], source: str
) -> DatasetVersion:
    """Earlier labels take the names that the catalogue has now. A machine's never replaces a person's."""
    names, machines = work.vocabulary.names, (Origin.MODEL, Origin.RULES)
    named = cache(lambda answer: relabelled(load_answer(answer), names))
    by_people = set(
        content.items["item"][content.items["origin"].notna() & ~content.items["origin"].isin(machines)]
    )
    labels = {
        item.item: Label(named(item.answer), item.origin, item.confidence)
        for item in items
        if not (item.origin in machines and item.item in by_people)
    }
    content = renamed(content, base.dataset, names, work.vocabulary.code_of)
    kind = TEXT_CLASSIFICATION if work.plan.column and work.screen.gives_one_class else None
    return add_labelled_version(work.context, base, content, labels, work.screen.shapes, source, kind)
