"""A round: its Label Studio project, the votes collected from it, and the labels that they settle."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from label_studio_sdk import LabelStudio
from sqlalchemy import delete

from noria_components.consensus import by_majority, by_median
from noria_core.context import Context
from noria_core.database.base import now
from noria_core.database.tables import DatasetVersion, Label, Round, Vote
from noria_pipelines.labelling import screen, studio
from noria_pipelines.labelling.records import RoundStatus, username_of

_IMPORT_BATCH = 1_000
# By item, then by annotator.
Votes = dict[str, dict[str, str]]


def fill_project(context: Context, round_id: int, target: str, rows: Mapping[str, Mapping[str, Any]]) -> None:
    """Make the round's project and give it `rows`, by item. Label Studio would take a task twice."""
    row = context.get(Round, round_id)
    with studio.connect(context.settings) as client:
        project_id = row.project_id or _project_for(context, client, row)
        context.update(row, project_id=project_id)
        there = {task.data["item"] for task in studio.tasks_of(client, project_id)}
        tasks: list[Any] = [
            {"data": screen.task_data(item, cells, target, row.classes)}
            for item, cells in rows.items()
            if item not in there
        ]
        for start in range(0, len(tasks), _IMPORT_BATCH):
            client.projects.import_tasks(project_id, request=tasks[start : start + _IMPORT_BATCH])


def refresh(context: Context, round_id: int) -> RoundStatus:
    """Bring the count of finished items up to date, and close the round once all have their votes."""
    row = context.get(Round, round_id)
    if row.closed_at is None and row.project_id is not None:
        with studio.connect(context.settings) as client:
            project = client.projects.get(row.project_id)
        # People may delete tasks; the round then ends with those that are left.
        done, left = project.finished_task_number or 0, project.task_number or 0
        if done >= left:
            row = context.update(row, items_done=done, closed_at=now())
        elif done != row.items_done:
            row = context.update(row, items_done=done)
    return RoundStatus.of(row, context.settings)


def settle(context: Context, round_id: int) -> None:
    """Store the round's votes, and a label for each item on which they agree. This happens once."""
    row = context.get(Round, round_id)
    if row.items_settled is not None or row.project_id is None:
        return
    with studio.connect(context.settings) as client:
        votes = _collect(client, row.project_id, row.classes)
    rule = by_majority if row.classes else by_median
    labels = {item: label for item, cast in votes.items() if (label := rule(list(cast.values())))}
    dataset_id = context.get(DatasetVersion, row.dataset_version_id).dataset_id
    owner = {"workspace": context.workspace, "round_id": row.id}
    with context.writing() as session:
        session.add_all(
            Vote(**owner, item=item, annotator=annotator, answer=answer)
            for item, cast in votes.items()
            for annotator, answer in cast.items()
        )
        session.execute(delete(Label).where(Label.dataset_id == dataset_id, Label.item.in_(labels)))
        session.add_all(
            Label(**owner, dataset_id=dataset_id, item=item, answer=label.answer, confidence=label.confidence)
            for item, label in labels.items()
        )
        session.get_one(Round, row.id).items_settled = len(labels)


def _collect(client: LabelStudio, project_id: int, classes: Sequence[str]) -> Votes:
    """One vote a person, their last. A skip is no vote."""
    names = {user.id: username_of(user.email or "") for user in client.users.list()}
    votes: Votes = defaultdict(dict)
    for task in studio.tasks_of(client, project_id):
        for annotation in sorted(task.annotations or [], key=lambda annotation: annotation["updated_at"]):
            answer = screen.answer_in(annotation["result"], classes)
            if answer is not None and not annotation["was_cancelled"] and "item" in task.data:
                person = annotation["completed_by"]
                votes[task.data["item"]][names.get(person) or f"user {person}"] = answer
    return votes


def _project_for(context: Context, client: LabelStudio, row: Round) -> int:
    """The project of an earlier try, if it died before recording the id, or else a new one."""
    version = context.get(DatasetVersion, row.dataset_version_id)
    # Label Studio allows a title 50 characters.
    title = f"{version.dataset.code[:32]} round {row.id}"
    earlier: list[Any] = client.projects.list(title=title).items or []
    project: Any = next((project for project in earlier if project.title == title), None)
    project = project or client.projects.create(
        title=title,
        description=f"Rows without a label in {version.dataset.code}, version {version.number}.",
        label_config=screen.screen_config(row.classes),
        maximum_annotations=row.votes_per_item,
        show_skip_button=True,
    )
    return int(project.id)
