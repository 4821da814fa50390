"""Keeping each person's Label Studio project in step with their handouts. Every step can be repeated."""

import html
import math
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import Any

from label_studio_sdk import LabelStudio
from sqlalchemy import func, select

from noria_components.labels.answers import dump_answer
from noria_core.database.tables import AssignedItem, Desk, Handout, Round
from noria_core.states import HandoutState
from noria_pipelines.labelling import notices, studio
from noria_pipelines.labelling.lookup import RULE, Values, Work, change_all
from noria_pipelines.labelling.showing import HANDOUT, MODEL_VERSION, tasks_for

_IMPORT_BATCH = 1_000
# Label Studio stamps a change before it commits it.
_OVERLAP = timedelta(seconds=30)
# A screen that was left open is not work.
_LONGEST_S = 1800.0
_UNANSWERED = studio.where(
    *((f"{kind}_annotations", "equal", "Number", 0) for kind in ("total", "cancelled"))
)


def desks_of(work: Work, row: Round) -> list[Desk]:
    return work.context.all(work.context.select(Desk).filter_by(round_id=row.id).order_by(Desk.id))


def unfilled(work: Work, row: Round) -> dict[str, int]:
    """The people whose project is not known to hold their handouts, and how many each has."""
    totals = select(Handout.person, func.count()).filter_by(round_id=row.id).group_by(Handout.person)
    wanted = {person: total for person, total in work.rows(totals) if person and not person.startswith(RULE)}
    desks = {desk.person: desk for desk in desks_of(work, row)}
    return {
        person: wanted.get(person, 0)
        for person in sorted({*wanted, *desks})
        if not ((desk := desks.get(person)) and desk.filled and desk.total == wanted.get(person, 0))
    }


def fill(work: Work, row: Round, client: LabelStudio) -> None:
    if not (people := unfilled(work, row)):
        return
    redraw(work, row, client)
    desks = {desk.person: desk for desk in desks_of(work, row)}
    items = dict(work.rows(select(AssignedItem.id, AssignedItem.item).filter_by(assignment_id=work.id)))
    for person, total in people.items():
        desk = work.context.update(desks.get(person) or _new_desk(work, row, person), filled=False)
        project_id = desk.studio_id or _project_for(work, row, desk, client)
        work.context.update(desk, studio_id=project_id)
        # Label Studio would take a task twice.
        there = {task.data.get(HANDOUT) for task in studio.tasks_of(client, project_id)}
        theirs = work.handouts(Handout.round_id == row.id, Handout.person == person)
        missing = [one for one in theirs if one.id not in there and one.state is HandoutState.OPEN]
        for start in range(0, len(missing), _IMPORT_BATCH):
            tasks = list(tasks_for(work, missing[start : start + _IMPORT_BATCH], items))
            client.projects.import_tasks(project_id, request=tasks)
        work.context.update(desk, filled=True, total=total)


def redraw(work: Work, row: Round, client: LabelStudio) -> None:
    """Bring new or renamed labels, and new instructions, to the round's desks."""
    # Label Studio refuses to drop a label that has votes, so one that is retired goes with the next round.
    kept = row.appearance.get("labels", ()) if row.level is None else work.vocabulary.names
    labels = {
        code: name
        for code, name in work.vocabulary.names.items()
        if code in kept or code in work.vocabulary.offered
    }
    if row.appearance == (appearance := {"labels": labels, "instructions": work.plan.instructions}):
        return
    for desk in desks_of(work, row):
        if desk.studio_id:
            client.projects.update(desk.studio_id, **_appearance(work, row, labels))
    work.context.update(row, appearance=appearance)


def read(work: Work, desk: Desk, client: LabelStudio, *, whole: bool) -> None:
    """Copy the answers. Of several that one person gave to an item, the last counts."""
    if desk.studio_id is None:
        return
    since = None if whole or desk.read_until is None else desk.read_until - _OVERLAP
    tasks = list(studio.tasks_of(client, desk.studio_id, annotations=True, since=since))
    theirs = select(Handout.id).filter_by(round_id=desk.round_id, person=desk.person)
    own, reviewing = {one for (one,) in work.rows(theirs)}, desk.round.level is not None
    changes = {
        task.data[HANDOUT]: answer_in(work, task, reviewing)
        for task in sorted(tasks, key=lambda task: bool(task.annotations))
        if task.data.get(HANDOUT) in own
    }
    with work.context.writing() as session:
        change_all(session, Handout, changes)
        if tasks:
            session.get_one(Desk, desk.id).read_until = max(task.updated_at for task in tasks)


def withdraw(work: Work, desk: Desk, client: LabelStudio, handouts: Collection[int]) -> set[int]:
    """Take these tasks back, but for any that has just been answered. Returns those that are gone."""
    work.context.update(desk, filled=False)
    if desk.studio_id is None:
        return set(handouts)
    tasks = [
        task.id for task in studio.tasks_of(client, desk.studio_id) if task.data.get(HANDOUT) in handouts
    ]
    delete_unanswered(client, desk.studio_id, tasks)
    return set(handouts) - {task.data.get(HANDOUT) for task in studio.tasks_of(client, desk.studio_id)}


def delete_unanswered(client: LabelStudio, project_id: int, tasks: Sequence[int]) -> None:
    for start in range(0, len(tasks), _IMPORT_BATCH):
        chosen: Any = {"all": False, "included": tasks[start : start + _IMPORT_BATCH]}
        client.actions.create(
            id="delete_tasks", project=project_id, filters=_UNANSWERED, selected_items=chosen
        )


def _new_desk(work: Work, row: Round, person: str) -> Desk:
    with work.context.writing() as session:
        session.add(desk := Desk(workspace=row.workspace, round_id=row.id, person=person))
        if row.level is not None:
            notices.add(session, work, person, f"Round {row.number} has items for you to review.")
        elif work.plan.annotators:
            notices.add(session, work, person, f"Round {row.number} has items for you to label.")
    return desk


def _project_for(work: Work, row: Round, desk: Desk, client: LabelStudio) -> int:
    """The project of an earlier try, if it died before recording the id, or else a new one."""
    # Label Studio allows a title 50 characters, and shows it as markup in places.
    name = "".join(letter for letter in work.plan.name if letter not in "<>&\"'")
    title = f"{name[:24]} · {row.number} ({desk.id}-{desk.created_at:%f})"
    earlier: Sequence[Any] = client.projects.list(title=title).items or []
    project: Any = next((project for project in earlier if project.title == title), None)
    project = project or client.projects.create(
        title=title,
        description=f"For {desk.person}",
        show_skip_button=True,
        skip_queue="IGNORE_SKIPPED",
        show_collab_predictions=True,
        model_version=MODEL_VERSION,
        **_appearance(work, row, work.vocabulary.names if row.level is not None else work.vocabulary.offered),
    )
    return int(project.id)


def _appearance(work: Work, row: Round, labels: dict[str, str]) -> dict[str, Any]:
    config = work.screen_with(labels).config(reviewing=row.level is not None, language=work.plan.language)
    return {
        "label_config": config,
        "expert_instruction": html.escape(work.plan.instructions).replace("\n", "<br>"),
        "show_instruction": bool(work.plan.instructions),
    }


def answer_in(work: Work, task: Any, reviewing: bool) -> Values:
    values: Values = dict.fromkeys(("answer", "verdict", "answered_at")) | {"comment": "", "seconds": 0.0}
    if not task.annotations:
        return values | {"state": HandoutState.OPEN}
    last = max(task.annotations, key=lambda one: (not one["was_cancelled"], one["updated_at"]))
    reply, seconds = work.screen.read(last["result"] or [], task.data), last["lead_time"] or 0.0
    values |= {"answered_at": datetime.fromisoformat(last["updated_at"]), "comment": reply.comment}
    values["seconds"] = min(max(seconds, 0.0), _LONGEST_S) if math.isfinite(seconds) else 0.0
    if reply.flagged and not (reviewing or last["was_cancelled"]):
        return values | {"state": HandoutState.FLAGGED}
    if last["was_cancelled"] or (reply.verdict if reviewing else reply.answer) is None:
        return values | {"state": HandoutState.SKIPPED}
    answer = None if reply.answer is None else dump_answer(reply.answer)
    return values | {"state": HandoutState.ANSWERED, "answer": answer, "verdict": reply.verdict}
