"""The label step: an assignment for the rows without a target, and the version that has their labels.

Most runs label nothing, so pandas and Label Studio's SDK are imported only where they are needed.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlalchemy import Row, select

from noria_components.kinds.media import MediaKind, media_kind
from noria_components.labels.answers import Shape
from noria_components.tables.schema import Problem, Severity
from noria_core.context import Context
from noria_core.database.tables import AssignedItem, Assignment, DatasetVersion, Training
from noria_core.errors import Refusal
from noria_core.states import AssignmentState, ItemState
from noria_pipelines.datasets.lookup import get_version, lineage
from noria_pipelines.labelling.lookup import Work
from noria_pipelines.labelling.plans import NewAssignment, Picking
from noria_pipelines.labelling.projects import ensure_project
from noria_pipelines.runs import ledger
from noria_pipelines.runs.records import RunRequest

if TYPE_CHECKING:
    from noria_pipelines.datasets.content import Content

_PROJECT = "Trainings"
# Files are labelled in rounds, so that a model can learn from each and pre-label the next.
_SMALLEST_ROUND, _ROUNDS = 50, 10


def assignment_for(context: Context, training_id: int) -> int | None:
    """The assignment to wait for, or None. A row that an earlier one settled is not asked again."""
    training = context.get(Training, training_id)
    if (version := _version_to_label(training)) is None:
        return None
    with context.lock(f"training-labels.{version.dataset.code}"):
        assignment_id = (
            training.assignment_id or _left_behind(context, version) or _enrol(context, training, version)
        )
        context.update(training, assignment_id=assignment_id)
    return assignment_id


def apply_labels(context: Context, training_id: int) -> None:
    """Note the version to train on. Rows that were appended in the meantime are in it."""
    training = context.get(Training, training_id)
    if (version := _version_to_label(training)) is None:
        return
    from noria_pipelines.datasets.versions import load_content
    from noria_pipelines.labelling.storing import with_labels

    kind = _kind_of(training)
    if not (asked := _unlabelled(load_content(context, version), kind)):
        return
    with context.lock(f"dataset.{version.dataset.code}"):
        latest = get_version(context, version.dataset.code)
        labelled = latest if version.number in lineage(context, latest) else version
        if labelled.id != latest.id and latest.created_at > training.created_at:
            raise Refusal(
                "The dataset was replaced while people labelled it. Their labels are kept. Train again."
            )
        left = asked & _unlabelled(load_content(context, labelled), kind)
        for work, items in _settled(context, version, kind):
            if fitting := [item for item in items if item.item in left]:
                labelled = with_labels(
                    work,
                    labelled,
                    load_content(context, labelled),
                    fitting,
                    f"version {version.number} and settled labels",
                )
                left -= {item.item for item in fitting}
    context.update(training, labelled_id=labelled.id)
    message = f"Votes labelled {len(asked - left):,} of the {len(asked):,} rows without a target."
    ledger.add_notes(context, training, [Problem(severity=Severity.NOTE, message=message)])


def _version_to_label(training: Training) -> DatasetVersion | None:
    version = training.ingested
    wanted = RunRequest(**training.request).label and training.labelled is None
    # The count of labelled files takes in labels for other kinds.
    lacking = wanted and version and (version.labelled < version.rows or _kind_of(training))
    return version if lacking else None


def _kind_of(training: Training) -> MediaKind | None:
    return media_kind((training.goal or {}).get("kind"))


def _left_behind(context: Context, version: DatasetVersion) -> int | None:
    """The assignment of another run on this version, so that its votes are not lost."""
    theirs = select(Training.assignment_id).filter_by(ingested_id=version.id)
    unfinished = context.select(Assignment).where(
        Assignment.id.in_(theirs), Assignment.state != AssignmentState.FINISHED
    )
    return row.id if (row := context.first(unfinished)) else None


def _enrol(context: Context, training: Training, version: DatasetVersion) -> int | None:
    from noria_pipelines.datasets.versions import load_content
    from noria_pipelines.labelling.enrolment import enrol
    from noria_pipelines.labelling.fitting import tool_for

    content, kind = load_content(context, version), _kind_of(training)
    settled = {item.item for _, items in _settled(context, version, kind) for item in items}
    if not (wanted := _unlabelled(content, kind) - settled):
        return None
    request, dataset = RunRequest(**training.request), version.dataset
    asked: dict[str, object] = {
        "name": dataset.name,
        "copies": request.votes,
        "labels": [one for one in request.classes if one.strip()],
    }
    if kind:
        batch, seconds = max(_SMALLEST_ROUND, len(wanted) // _ROUNDS), min(request.budget, Picking().seconds)
        asked |= {"tool": tool_for(kind, content), "picking": {"batch": batch, "seconds": seconds}}
    new = NewAssignment.checked(asked | {"project": _PROJECT, "dataset": dataset.code})
    others = set(content.items["item"]) - wanted
    return enrol(context, new, ensure_project(context, _PROJECT).id, version, others, owner=training)


def _settled(
    context: Context, version: DatasetVersion, kind: MediaKind | None
) -> list[tuple[Work, list[Row[Any]]]]:
    """The dataset's assignments that label its target, the newest first, with the items that are done."""
    done = select(AssignedItem.assignment_id).filter_by(workspace=context.workspace, state=ItemState.DONE)
    query = context.select(Assignment).filter_by(dataset_id=version.dataset_id).where(Assignment.id.in_(done))
    works = (Work(context, row) for row in context.all(query.order_by(Assignment.id.desc())))
    return [
        (work, work.items(ItemState.DONE))
        for work in works
        if (work.screen.kind == kind.name if kind else work.screen.shapes & {Shape.CLASS, Shape.NUMBER})
    ]


def _unlabelled(content: "Content", kind: MediaKind | None) -> set[str]:
    from noria_components.intake.samples import is_usable, samples_of

    items = content.items
    if kind is None:
        return set(items["item"][items["origin"].isna()])
    labelled = {sample.item for sample in samples_of(content.table, items, kind, Path)}
    return set(items["item"][is_usable(content.table, items, kind)]) - labelled
