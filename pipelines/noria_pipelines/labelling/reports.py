"""How assignments stand, and how their people are doing."""

import io
from typing import Any

from sqlalchemy import ColumnElement, Integer, SQLColumnExpression, case, cast, func, select
from sqlalchemy.orm import Session

from noria_components.spreadsheets import write_csv
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import AssignedItem, Assignment, Desk, Handout, Round
from noria_core.paging import Page, Search
from noria_core.records import Id, Input
from noria_core.settings import Service
from noria_core.states import AssignmentState, HandoutState, ItemState
from noria_pipelines.labelling import records
from noria_pipelines.labelling.lookup import RULE, Work
from noria_pipelines.labelling.projects import get_project
from noria_pipelines.runs.airflow import DagRun

_ANSWERED = Handout.state == HandoutState.ANSWERED
_VOTED, _REVIEWED = _ANSWERED & ~Handout.review, _ANSWERED & Handout.review


class AssignmentSearch(Search):
    project: str | None = None
    state: AssignmentState | None = None


class TimesheetSearch(Input):
    project: str | None = None
    assignment: Id | None = None


@needs(Permission.READ)
def list_assignments(context: Context, search: AssignmentSearch) -> Page[records.AssignmentView]:
    query = context.select(Assignment).where(search.within(Assignment.plan["name"].as_string()))
    if search.project:
        query = query.filter_by(project_id=get_project(context, search.project).id)
    if search.state:
        query = query.filter_by(state=search.state)
    with context.reading() as session:
        return search.of(session, query.order_by(Assignment.id.desc()), lambda row: view_of(context, row))


@needs(Permission.READ)
def describe_assignment(context: Context, assignment_id: int) -> records.AssignmentDetail:
    work = Work.of(context, assignment_id)
    row, category = work.row, work.vocabulary.category
    gaps = select(AssignedItem.gap, func.count()).filter_by(assignment_id=row.id)
    with context.reading() as session:
        return records.AssignmentDetail(
            **dict(view_of(context, row)),
            plan=work.plan,
            category=category and category.code,
            labels=work.vocabulary.offered,
            failure=row.failure,
            airflow_url=DagRun(context, row.dag_run_id, str(row.dag_id)).page if row.dag_run_id else None,
            alpha=row.alpha,
            gaps={gap: count for gap, count in session.execute(gaps.group_by(AssignedItem.gap)) if gap},
            rounds=_rounds(session, row),
            selections=tuple(records.SelectionView(**one) for one in row.selections),
            people=_people(session, row),
        )


@needs(Permission.READ)
def timesheet(context: Context, search: TimesheetSearch) -> str:
    """As CSV, by the day, in UTC, on which each answer was given."""
    day = func.date(Handout.answered_at)
    figures: dict[str, ColumnElement[Any]] = {
        "done": _count(_VOTED),
        "sampled": _count(Handout.sampled),
        "accepted": _count(Handout.sampled & Handout.correct),
        "reworked": _count(Handout.returned),
        "reviewed": _count(_REVIEWED),
        "hours": func.sum(Handout.seconds) / 3600,
    }
    query = select(Handout.person, day.label("day"), *(one.label(name) for name, one in figures.items()))
    query = query.where(
        Handout.workspace == context.workspace, day.is_not(None), ~Handout.person.startswith(RULE)
    )
    if search.assignment:
        query = query.where(Handout.assignment_id == context.get(Assignment, search.assignment).id)
    if search.project:
        query = query.join(Assignment).where(Assignment.project_id == get_project(context, search.project).id)
    with context.reading() as session:
        days = session.execute(query.group_by(Handout.person, day).order_by(day, Handout.person))
        write_csv(
            text := io.StringIO(), [list(days.keys()), *((*one[:-1], round(one.hours, 3)) for one in days)]
        )
    return text.getvalue()


def item_counts(context: Context, assignment_id: int) -> dict[ItemState, int]:
    query = select(AssignedItem.state, func.count()).filter_by(assignment_id=assignment_id)
    with context.reading() as session:
        counts = session.execute(query.group_by(AssignedItem.state))
        return {state: count for state, count in counts if state is not ItemState.KNOWN}


def view_of(context: Context, row: Assignment) -> records.AssignmentView:
    counts, project = item_counts(context, row.id), row.project
    with context.reading() as session:
        answers = session.scalar(select(func.sum(Desk.done)).join(Round).where(Round.assignment_id == row.id))
    return records.AssignmentView(
        **{name: getattr(row, name) for name in ("id", "state", "created_by", "created_at")},
        **{name: row.plan[name] for name in ("name", "copies", "ends_at")},
        project=project.code,
        project_name=project.name,
        dataset=row.dataset.code,
        url=f"{context.settings.link_to(Service.PORTAL)}/w/{row.workspace}/assignments/{row.id}",
        items=sum(counts.values()) - counts.get(ItemState.POOL, 0),
        items_done=counts.get(ItemState.DONE, 0),
        counts=counts,
        answers=answers or 0,
    )


def _count(which: SQLColumnExpression[Any]) -> ColumnElement[int]:
    return func.count(case((which, 1)))


def _rounds(session: Session, row: Assignment) -> tuple[records.RoundView, ...]:
    answered = _count(Handout.answered_at.is_not(None))
    query = select(Handout.round_id, func.count(), answered).filter_by(assignment_id=row.id)
    counts = {key: (total, done) for key, total, done in session.execute(query.group_by(Handout.round_id))}
    return tuple(
        records.RoundView(
            **{
                name: getattr(one, name)
                for name in ("number", "created_at", "closed_at", "batches", "version")
            },
            level=None if one.level is None else one.level + 1,
            total=counts.get(one.id, (0, 0))[0],
            answered=counts.get(one.id, (0, 0))[1],
        )
        for one in session.scalars(select(Round).filter_by(assignment_id=row.id).order_by(Round.number))
    )


def _people(session: Session, row: Assignment) -> tuple[records.PersonView, ...]:
    figures = {
        "waiting": _count(Handout.state == HandoutState.OPEN),
        "done": _count(_VOTED),
        "skipped": _count(Handout.state.in_([HandoutState.SKIPPED, HandoutState.FLAGGED])),
        "reviewed": _count(_REVIEWED),
        "checked": func.count(Handout.correct),
        "accuracy": func.avg(cast(Handout.correct, Integer)),
        "agreement": func.avg(cast(Handout.agreed, Integer)),
        "seconds_each": func.avg(func.nullif(Handout.seconds, 0)),
    }
    query = select(Handout.person, *(one.label(name) for name, one in figures.items()))
    query = query.where(Handout.assignment_id == row.id, Handout.person.is_not(None))
    found = session.execute(query.group_by(Handout.person).order_by(Handout.person))
    return tuple(records.PersonView(**one._asdict()) for one in found)
