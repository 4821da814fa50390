"""Making, changing, starting and ending assignments."""

import secrets
from contextlib import suppress

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.base import now
from noria_core.database.tables import Assignment
from noria_core.errors import Conflict, NoriaError, NotFound, Refusal
from noria_core.states import AssignmentState, ItemState
from noria_pipelines.apart import apart
from noria_pipelines.datasets.goals import require_table
from noria_pipelines.datasets.lookup import get_version
from noria_pipelines.labelling.lookup import Work, assignment_lock
from noria_pipelines.labelling.plans import AssignmentChange, ItemChoice, NewAssignment, Plan
from noria_pipelines.labelling.projects import get_project
from noria_pipelines.labelling.records import AssignmentDetail
from noria_pipelines.labelling.reports import describe_assignment
from noria_pipelines.labelling.staffing import open_round, require_able
from noria_pipelines.runs.airflow import ROUNDS_DAG, DagRun


@needs(Permission.ORGANISE)
def create_assignment(context: Context, new: NewAssignment) -> AssignmentDetail:
    new.require_coherent()
    _require_people(context, new)
    if new.ends_at and new.ends_at <= now():
        raise Refusal("The end time has passed.")
    require_table(get_version(context, new.dataset).dataset)
    assignment_id = _enrol(context, new, get_project(context, new.project).id)
    context.audit("assignment.created", str(assignment_id), name=new.name)
    # A start that fails is noted on the assignment, and can be tried again.
    with suppress(NoriaError):
        return (
            start_assignment(context, assignment_id)
            if new.start
            else describe_assignment(context, assignment_id)
        )
    return describe_assignment(context, assignment_id)


@needs(Permission.ORGANISE)
def start_assignment(context: Context, assignment_id: int) -> AssignmentDetail:
    """It goes on from where it was."""
    with context.lock(f"assignment-start.{assignment_id}"):
        work = Work.of(context, assignment_id)
        if work.row.state is AssignmentState.RUNNING and is_driven(context, work.row):
            raise Conflict("This assignment is running already.")
        _require_time_left(work)
        run_id = f"assignment_{assignment_id}_{now():%Y%m%d_%H%M%S}_{secrets.token_hex(2)}"
        try:
            DagRun(context, run_id, ROUNDS_DAG).start({"assignment": assignment_id})
        except NoriaError as error:
            context.update(work.row, failure=str(error))
            raise
        context.update(
            work.row,
            state=AssignmentState.RUNNING,
            dag_id=ROUNDS_DAG,
            dag_run_id=run_id,
            failure=None,
            ending=False,
        )
    context.audit("assignment.started", str(assignment_id))
    return describe_assignment(context, assignment_id)


@needs(Permission.ORGANISE)
def change_assignment(context: Context, assignment_id: int, change: AssignmentChange) -> AssignmentDetail:
    with assignment_lock(context, assignment_id):
        work = Work.of(context, assignment_id)
        plan = Plan(**work.row.plan | change.model_dump(exclude_none=True))
        if work.current_round() and bool(plan.annotators) != bool(work.plan.annotators):
            raise Conflict("Whether annotators are named cannot change in mid-round.")
        plan.require_coherent()
        _require_people(context, change)
        if work.current_round() and len(plan.reviews) < len(work.plan.reviews):
            raise Conflict("A level of review cannot be removed in mid-round. Set its sampling rate to 0.")
        context.update(work.row, plan=plan.model_dump(mode="json"))
    context.audit(
        "assignment.changed", str(assignment_id), fields=sorted(change.model_dump(exclude_none=True))
    )
    return describe_assignment(context, assignment_id)


@needs(Permission.ORGANISE)
def close_round(context: Context, assignment_id: int) -> AssignmentDetail:
    """The round ends with the answers that it has, and the assignment goes on."""
    context.update(open_round(Work.of(context, assignment_id)), closed_at=now(), cut_short=True)
    context.audit("round.closed", str(assignment_id))
    return describe_assignment(context, assignment_id)


@needs(Permission.ORGANISE)
def finish_assignment(context: Context, assignment_id: int) -> AssignmentDetail:
    """As at its end time: the round closes with what it has, and no other begins."""
    row = context.get(Assignment, assignment_id)
    if row.state is not AssignmentState.RUNNING:
        raise Conflict("This assignment is not running.")
    context.update(row, ending=True)
    context.audit("assignment.ended", str(assignment_id))
    return describe_assignment(context, assignment_id)


@needs(Permission.ORGANISE)
def add_items(context: Context, assignment_id: int, choice: ItemChoice) -> int:
    """They join an open round of votes, or else the next. An assignment that has finished starts again."""
    _require_time_left(Work.of(context, assignment_id))
    added = _add_items(context, assignment_id, choice)
    context.audit("assignment.items-added", str(assignment_id), items=added)
    if added and context.get(Assignment, assignment_id).state is AssignmentState.FINISHED:
        start_assignment(context, assignment_id)
    return added


def is_driven(context: Context, row: Assignment) -> bool:
    try:
        return bool(row.dag_run_id) and DagRun(context, str(row.dag_run_id), str(row.dag_id)).state() not in (
            "success",
            "failed",
        )
    except NotFound:
        return False


@apart
def _enrol(context: Context, new: NewAssignment, project_id: int) -> int:
    from noria_pipelines.datasets.copies import own_copy
    from noria_pipelines.labelling.enrolment import enrol

    return enrol(context, new, project_id, own_copy(context, get_version(context, new.dataset)))


@apart
def _add_items(context: Context, assignment_id: int, choice: ItemChoice) -> int:
    from noria_pipelines.labelling import enrolment, voting

    with assignment_lock(context, assignment_id):
        added = enrolment.add_items(Work.of(context, assignment_id), choice)
        work = Work.of(context, assignment_id)
        if (row := work.current_round()) and row.closed_at is None and row.level is None:
            voting.give_out(work, row)
        if (
            work.items(ItemState.POOL)
            and (earlier := work.row.selections)
            and earlier[-1]["stop"] == "exhausted"
        ):
            context.update(work.row, selections=[*earlier[:-1], earlier[-1] | {"stop": None}])
    return added


def _require_people(context: Context, plan: Plan | AssignmentChange) -> None:
    require_able(context, plan.annotators or (), Permission.LABEL)
    require_able(context, [one for level in plan.reviews or () for one in level.reviewers], Permission.REVIEW)


def _require_time_left(work: Work) -> None:
    if work.row.state is AssignmentState.FINISHED and work.plan.ends_at and work.plan.ends_at <= now():
        raise Conflict("Its end time has passed. Give it a later one first.")
