"""The look that Airflow's triggerer takes at a waiting assignment every few seconds."""

from filelock import Timeout

from noria_core.context import Context
from noria_core.database.tables import Round
from noria_core.errors import NotFound
from noria_core.states import AssignmentState
from noria_pipelines.labelling import desks, notices, staffing, studio
from noria_pipelines.labelling.lookup import Work, assignment_lock
from noria_pipelines.labelling.rounds import is_complete


def look(context: Context, assignment_id: int) -> tuple[bool, str]:
    """Whether there is something for `advance` to do, and a line for the log."""
    try:
        with assignment_lock(context, assignment_id).acquire(timeout=0):
            return _look(Work.of(context, assignment_id))
    except Timeout:
        return False, "The assignment is being changed."
    except NotFound:
        return True, "The assignment has been deleted."


def _look(work: Work) -> tuple[bool, str]:
    if work.is_early:
        return False, f"The assignment starts at {work.plan.starts_at:%Y-%m-%d %H:%M} UTC."
    row = work.current_round()
    if row is None or row.closed_at or work.is_over or work.row.state is AssignmentState.FINISHED:
        # This raises while Label Studio is down, so that the wait goes on.
        with studio.connect(work.context.settings) as client:
            studio.counts_of(client, [0])
        return True, "No round is open."
    _count(work, row)
    notices.remind(work, row)
    all_desks = desks.desks_of(work, row)
    done, total = sum(desk.done for desk in all_desks), sum(desk.total for desk in all_desks)
    is_due = is_complete(work, row) or bool(desks.unfilled(work, row) or staffing.leavers(work, row))
    return is_due, f"Round {row.number}: {done:,} of the {total:,} items that are given out are answered."


def _count(work: Work, row: Round) -> None:
    """Note each desk's progress, and read what is new on it, so that questions show at once."""
    all_desks = [desk for desk in desks.desks_of(work, row) if desk.studio_id and desk.filled]
    with studio.connect(work.context.settings) as client:
        counts = studio.counts_of(client, [int(desk.studio_id or 0) for desk in all_desks] or [0])
        moved = []
        for desk in all_desks:
            if desk.studio_id not in counts:
                # On an outside server, someone has deleted the project. What is unanswered is given again.
                work.context.update(desk, studio_id=None, filled=False, done=0, read_until=None)
            elif (done := desk.total - counts[desk.studio_id][0] + counts[desk.studio_id][1]) != desk.done:
                moved.append(work.context.update(desk, done=done))
        # A round that is complete is about to be read whole.
        for desk in () if is_complete(work, row) else moved:
            desks.read(work, desk, client, whole=False)
        desks.redraw(work, row, client)
