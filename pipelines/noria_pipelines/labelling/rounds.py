"""Taking an assignment from round to round. Airflow calls this, and waits where it says to."""

from dataclasses import dataclass

from label_studio_sdk import LabelStudio
from sqlalchemy import update

from noria_core.context import Context
from noria_core.database.base import now
from noria_core.database.tables import Assignment, Handout, Round
from noria_core.errors import Refusal
from noria_core.jobs import queue
from noria_core.outages import reason_of
from noria_core.states import AssignmentState, HandoutState, ItemState
from noria_pipelines.labelling import desks, notices, picking, reviewing, staffing, storing, studio, voting
from noria_pipelines.labelling.lookup import Work, assignment_lock
from noria_pipelines.labelling.reports import item_counts
from noria_pipelines.labelling.studio import Unreachable


@dataclass(frozen=True)
class Wait:
    """For a job or, with none, for people."""

    job_id: int | None = None
    job_key: str = ""


def begin(context: Context, assignment_id: int, dag_id: str, dag_run_id: str) -> None:
    row = context.get(Assignment, assignment_id)
    # Another try of the same run has nothing left to do here.
    if (row.state, row.dag_run_id) == (AssignmentState.FINISHED, dag_run_id):
        return
    ending = row.ending and row.state is not AssignmentState.FINISHED
    context.update(
        row, state=AssignmentState.RUNNING, dag_id=dag_id, dag_run_id=dag_run_id, failure=None, ending=ending
    )


def advance(context: Context, assignment_id: int) -> Wait | None:
    """Do all that can be done now. None means that the assignment has finished."""
    try:
        return _advance(context, assignment_id)
    except Unreachable as error:
        # A restart must not fail a wait that may have lasted days.
        print(error)
        return Wait()
    except Exception as error:
        context.update(context.get(Assignment, assignment_id), failure=reason_of(error))
        raise


def _advance(context: Context, assignment_id: int) -> Wait | None:
    with assignment_lock(context, assignment_id), studio.connect(context.settings) as client:
        while (work := Work.of(context, assignment_id)).row.state is not AssignmentState.FINISHED:
            if work.is_early or ((row := work.current_round()) and _stays_open(work, row, client)):
                return Wait()
            if row:
                _settle(work, row, client)
            _store(work)
            if not work.is_over and (voting.give_out(work) or reviewing.give_out(work)):
                continue
            if work.is_over or not picking.is_due(work):
                _finish(work)
            elif job := picking.pick(work):
                return Wait(job.id, picking.job_key(work))
    return None


def is_complete(work: Work, row: Round) -> bool:
    """By the counts that were last seen in Label Studio."""
    done = all(desk.done >= desk.total for desk in desks.desks_of(work, row))
    return done and not desks.unfilled(work, row) and not staffing.awaits_takers(work, row)


def _stays_open(work: Work, row: Round, client: LabelStudio) -> bool:
    if row.closed_at or work.is_over:
        return False
    desks.fill(work, row, client)
    if staffing.leavers(work, row):
        staffing.replace_leavers(work, row, client)
        desks.fill(work, row, client)
    return not is_complete(work, row)


def _settle(work: Work, row: Round, client: LabelStudio) -> None:
    """The round closes first, so that no vote comes in after it has been read."""
    row = work.context.update(row, closed_at=row.closed_at or now(), cut_short=row.cut_short or work.is_over)
    all_desks = desks.desks_of(work, row)
    there = studio.counts_of(client, [desk.studio_id for desk in all_desks if desk.studio_id])
    for desk in all_desks:
        if desk.studio_id in there:
            desks.read(work, desk, client, whole=True)
    unanswered = update(Handout).filter_by(round_id=row.id, state=HandoutState.OPEN)
    with work.context.writing() as session:
        session.execute(unanswered.values(state=HandoutState.LAPSED))
    (voting if row.level is None else reviewing).settle(work, row)


def _store(work: Work) -> None:
    """An assignment that is told to end does, even if its dataset no longer takes its labels."""
    try:
        storing.store_accepted(work)
    except Refusal as refusal:
        if not work.is_over:
            raise
        work.context.update(work.row, failure=str(refusal))


def _finish(work: Work) -> None:
    if (job := queue.latest_status(work.context, picking.job_key(work))) and not job.state.ended:
        queue.cancel(work.context, job.id)
    counts = item_counts(work.context, work.id)
    done = counts.pop(ItemState.DONE, 0)
    missing = sum(count for state, count in counts.items() if state is not ItemState.POOL)
    message = f"It has finished. Items with a label: {done:,}. Items left without one: {missing:,}."
    with work.context.writing() as session:
        session.get_one(Assignment, work.id).state = AssignmentState.FINISHED
        notices.add(session, work, work.row.created_by, message)
    print(message)
    notices.send(work, {work.row.created_by: message})
