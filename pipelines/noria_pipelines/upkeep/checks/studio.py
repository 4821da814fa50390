"""Handouts against Label Studio: an open round has each as one task, and no vote is in one store only."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import partial
from typing import Any

from label_studio_sdk import LabelStudio

from noria_core.context import Context
from noria_core.database.tables import Assignment, Desk, Handout, Round
from noria_core.states import HandoutState
from noria_pipelines.labelling import desks, studio
from noria_pipelines.labelling.lookup import Work, assignment_lock, change_all
from noria_pipelines.labelling.showing import HANDOUT
from noria_pipelines.upkeep.checks.faults import Fault


def check_studio(context: Context) -> Iterator[Fault]:
    made = context.select(Desk).join(Round).where(Desk.studio_id.is_not(None)).order_by(Desk.id)
    for row in context.all(context.select(Assignment).order_by(Assignment.id)):
        with assignment_lock(context, row.id):
            if found := context.all(made.where(Round.assignment_id == row.id)):
                with studio.connect(context.settings) as client:
                    yield from _of_assignment(Work.of(context, row.id), found, client)


def _of_assignment(work: Work, all_desks: Sequence[Desk], client: LabelStudio) -> Iterator[Fault]:
    there = studio.counts_of(client, [int(desk.studio_id or 0) for desk in all_desks])
    for desk in all_desks:
        is_open = desk.round.closed_at is None
        if desk.studio_id not in there:
            # The votes of a closed round are in the database, which needs the project no more.
            if is_open:
                refill = partial(_refill, work, desk, client, studio_id=None, done=0, read_until=None)
                remedy = "Make it again, with the items that have no vote."
                yield Fault(_subject(desk), "Its project is gone.", remedy, refill)
        elif is_open:
            yield from _of_open(work, desk, client)
        elif desk.round.settled:
            yield from _of_settled(work, desk, client)


def _of_open(work: Work, desk: Desk, client: LabelStudio) -> Iterator[Fault]:
    tasks, handouts = _tasks_by_handout(desk, client), _handouts(work, desk)
    # A desk that is not filled yet will be by the assignment's next step.
    lacking = [one for one in handouts if one.state is HandoutState.OPEN and one.id not in tasks]
    if lacking and desk.filled:
        problem = f"Items that its project lacks: {len(lacking):,}."
        yield Fault(_subject(desk), problem, "Import them.", partial(_refill, work, desk, client))
    if extra := [task.id for copies in tasks.values() for task in _spare(copies)]:
        problem = f"Items that its project has twice: {len(extra):,}."
        drop = partial(desks.delete_unanswered, client, int(desk.studio_id or 0), extra)
        yield Fault(_subject(desk), problem, "Delete the copies that have no vote.", drop)
    if stuck := [task for copies in tasks.values() for task in copies if _is_uncounted(task, client)]:
        problem = f"Votes that Label Studio has not counted, so that the round cannot end: {len(stuck):,}."
        remedy = "Save them again. If this finding stays, restart Label Studio first."
        yield Fault(_subject(desk), problem, remedy, partial(_save_again, client, stuck))
    # Taking a vote back changes its task, so a task that is older than its vote has lost it.
    changed = {number: max(task.updated_at for task in copies) for number, copies in tasks.items()}
    voted = (one for one in handouts if one.answered_at and one.id in tasks)
    if lost := [one for one in voted if not _voted_at(tasks[one.id]) and changed[one.id] < one.answered_at]:
        problem = f"Votes that Noria has collected and Label Studio has lost: {len(lost):,}."
        yield Fault(_subject(desk), problem, f"Ask {desk.person} to answer those items again.")


def _of_settled(work: Work, desk: Desk, client: LabelStudio) -> Iterator[Fault]:
    tasks = _tasks_by_handout(desk, client)
    missed: dict[int, Any] = {}
    # Only Noria's own Label Studio refuses the votes that come after a round.
    until = desk.round.closed_at if work.context.settings.label_studio_url else None
    for handout in _handouts(work, desk):
        cast = _voted_at(tasks.get(handout.id, ()))
        if cast and not handout.answered_at and not (until and cast > until):
            missed[handout.id] = max(tasks[handout.id], key=lambda task: bool(task.annotations))
    if missed:
        problem = f"Votes that its round was settled without: {len(missed):,}."
        remedy = "Record them. They change no label."
        yield Fault(_subject(desk), problem, remedy, partial(_record, work, desk, missed))


def _subject(desk: Desk) -> str:
    return f"assignment {desk.round.assignment_id}, round {desk.round.number}, {desk.person}"


def _handouts(work: Work, desk: Desk) -> list[Any]:
    return work.handouts(Handout.round_id == desk.round_id, Handout.person == desk.person)


def _tasks_by_handout(desk: Desk, client: LabelStudio) -> dict[int, list[Any]]:
    found = defaultdict(list)
    for task in studio.tasks_of(client, int(desk.studio_id or 0), annotations=True):
        if HANDOUT in task.data:
            found[task.data[HANDOUT]].append(task)
    return dict(found)


def _voted_at(copies: Sequence[Any]) -> datetime | None:
    times = (datetime.fromisoformat(one["updated_at"]) for task in copies for one in task.annotations or ())
    return min(times, default=None)


def _is_uncounted(task: Any, client: LabelStudio) -> bool:
    if task.is_labeled or not task.annotations:
        return False
    # The vote may have come while the list was read.
    again: Any = client.tasks.get(task.id)
    return not again.is_labeled


def _spare(copies: Sequence[Any]) -> list[Any]:
    _, *others = sorted(copies, key=lambda task: not task.annotations)
    return [task for task in others if not task.annotations]


def _refill(work: Work, desk: Desk, client: LabelStudio, **more: object) -> None:
    work.context.update(desk, filled=False, **more)
    desks.fill(work, desk.round, client)


def _save_again(client: LabelStudio, tasks: Sequence[Any]) -> None:
    for task in tasks:
        # The latest, so that the same answer counts as before.
        last = max(task.annotations, key=lambda one: one["updated_at"])
        client.annotations.update(last["id"], was_cancelled=last["was_cancelled"])


def _record(work: Work, desk: Desk, tasks: dict[int, Any]) -> None:
    reviewing = desk.round.level is not None
    votes = {key: desks.answer_in(work, task, reviewing) | {"counts": False} for key, task in tasks.items()}
    with work.context.writing() as session:
        change_all(session, Handout, votes)
