"""From a label back to its votes and reviews, and the questions that annotators have asked."""

from pydantic import Field
from sqlalchemy import Select, select

from noria_components.labels.answers import Answer, load_answer, relabelled
from noria_components.tables.masking import MASK
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import AssignedItem, Assignment, Handout, Round
from noria_core.errors import NotFound
from noria_core.paging import Page, Paging
from noria_core.records import Input
from noria_core.states import HandoutState, ItemState
from noria_pipelines.datasets.lookup import get_version
from noria_pipelines.labelling import notices
from noria_pipelines.labelling.lookup import Work, column_for
from noria_pipelines.labelling.records import HandoutView, ItemHistory, ItemView


class ItemSearch(Paging):
    label: str | None = Field(None, description="A name or a code.")
    state: ItemState | None = None


class Reply(Input):
    reply: str = Field(min_length=1, max_length=2000)


@needs(Permission.READ)
def list_items(context: Context, assignment_id: int, search: ItemSearch) -> Page[ItemView]:
    work = Work.of(context, assignment_id)
    query = context.select(AssignedItem).filter_by(assignment_id=work.id).order_by(AssignedItem.id)
    query = query.where(
        AssignedItem.state == search.state if search.state else AssignedItem.state != ItemState.KNOWN
    )
    if search.label:
        query = query.where(
            AssignedItem.answer.contains(f'"label":"{work.vocabulary.require(search.label)}"')
        )
    with context.reading() as session:
        return search.of(session, query, lambda item: _item_view(work, item))


@needs(Permission.READ)
def item_history(context: Context, dataset: str, item: str) -> list[ItemHistory]:
    """The item in each of this workspace's assignments, the newest first."""
    query = context.select(AssignedItem).filter_by(item=item).join(Assignment)
    query = query.where(Assignment.dataset_id == get_version(context, dataset).dataset_id)
    histories = []
    for row in context.all(query.order_by(AssignedItem.id.desc())):
        work = Work.of(context, row.assignment_id)
        found = work.rows(_handouts(work).where(Handout.item_id == row.id, Handout.person.is_not(None)))
        handouts = tuple(_handout_view(work, *one) for one in found)
        histories.append(
            ItemHistory(**dict(_item_view(work, row)), assignment_name=work.plan.name, handouts=handouts)
        )
    return histories


@needs(Permission.READ)
def list_questions(context: Context, assignment_id: int, paging: Paging) -> Page[HandoutView]:
    """Those without a reply come first."""
    work = Work.of(context, assignment_id)
    query = _handouts(work).where(Handout.state == HandoutState.FLAGGED)
    with context.reading() as session:
        ordered = query.order_by(None).order_by(Handout.reply.is_not(None), Handout.id)
        return paging.of(session, ordered, lambda *one: _handout_view(work, *one))


@needs(Permission.ORGANISE)
def reply_to(context: Context, assignment_id: int, question: int, reply: Reply) -> None:
    work, handout = Work.of(context, assignment_id), context.get(Handout, question)
    if handout.assignment_id != work.id or handout.state is not HandoutState.FLAGGED:
        raise NotFound(f"This assignment has no question {question}.")
    with context.writing() as session:
        session.get_one(Handout, handout.id).reply = reply.reply
        notices.add(
            session,
            work,
            str(handout.person),
            f'You asked "{handout.comment}". The answer is "{reply.reply}".',
        )


def _handouts(work: Work) -> Select[Handout, str, int]:
    query = select(Handout, AssignedItem.item, Round.number).where(Handout.assignment_id == work.id)
    return (
        query.join(AssignedItem, Handout.item_id == AssignedItem.id)
        .join(Round, Handout.round_id == Round.id)
        .order_by(Handout.id)
    )


def _named(work: Work, answer: str | None) -> Answer | None:
    if answer is None:
        return None
    marks = relabelled(load_answer(answer), work.vocabulary.names)
    if work.row.dataset.sensitive and work.screen.span_field:
        secret = column_for(work, work.screen.span_field) in work.row.dataset.sensitive
        return tuple(
            mark.model_copy(update={"text": MASK}) if secret and mark.text else mark for mark in marks
        )
    return marks


def _item_view(work: Work, row: AssignedItem) -> ItemView:
    return ItemView(
        **{name: getattr(row, name) for name in ("item", "state", "gap", "confidence", "origin")},
        assignment=work.id,
        answer=None if "votes" in work.takes_part else _named(work, row.answer),
        suggestion=_named(work, row.suggestion),
        version=row.stored_in,
    )


def _handout_view(work: Work, row: Handout, item: str, number: int) -> HandoutView:
    hidden = "reviews" in work.takes_part and not row.review
    blind = "votes" in work.takes_part and row.person != work.context.actor
    same = ("id", "review", "state", "verdict", "comment", "reply", "counts", "seconds", "answered_at")
    return HandoutView(
        **{name: getattr(row, name) for name in same},
        item=item,
        round=number,
        person=None if hidden else row.person,
        answer=None if blind else _named(work, row.answer),
    )
