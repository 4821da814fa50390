"""Has people look at a model's alarms. Their labels go into the dataset, and so into the next training."""

from contextlib import suppress

from pydantic import Field
from sqlalchemy import select

from noria_components.labels.tools import Tool
from noria_components.tables.masking import redact
from noria_components.tables.schema import ANOMALY_DETECTION
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import AssignedItem, Assignment, Training
from noria_core.errors import Conflict, NoriaError, NotFound, Refusal
from noria_core.records import Id, Input
from noria_core.states import AssignmentState
from noria_pipelines.apart import apart
from noria_pipelines.datasets.lookup import get_version
from noria_pipelines.labelling.assignments import start_assignment
from noria_pipelines.labelling.plans import MAX_COPIES, MAX_ITEMS, NewAssignment, People, Scope
from noria_pipelines.labelling.projects import ensure_project
from noria_pipelines.labelling.records import AssignmentDetail
from noria_pipelines.labelling.reports import describe_assignment
from noria_pipelines.labelling.staffing import require_able
from noria_pipelines.models.versions import get_version as get_model_version
from noria_pipelines.models.versions import versions_of
from noria_pipelines.runs import ledger
from noria_pipelines.runs.outputs import outputs_of, training_spec
from noria_pipelines.scenes.lookup import get_scene

_PROJECT = "Alarms"


class AlarmChoice(Input):
    version: Id | None = Field(None, description="By default, the last one that passed the gate.")
    items: int = Field(100, ge=1, le=MAX_ITEMS, description="The most alarms to take, the worst first.")
    annotators: People = Field((), description="With none, any member who may label takes items.")
    copies: int = Field(1, ge=1, le=MAX_COPIES, description="People on each item.")


@needs(Permission.ORGANISE)
def label_alarms(context: Context, name: str, choice: AlarmChoice) -> AssignmentDetail:
    """From the latest version of its dataset, less the rows that have a label or are being labelled."""
    training = _training_of(context, name, choice.version)
    scene, dataset = ledger.scene_of(training), ledger.data_of(training).dataset
    if (kind := (training.goal or {}).get("kind")) != ANOMALY_DETECTION:
        raise Refusal(f'"{scene.code}" is a model for {kind}, which raises no alarms.')
    new = NewAssignment(
        name=f"{scene.name[:80]} v{training.model_version}",
        project=_PROJECT,
        dataset=dataset.code,
        tool=Tool.ROW_CLASSES,
        scope=Scope.UNLABELLED,
        annotators=choice.annotators,
        copies=choice.copies,
    )
    new.require_coherent()
    require_able(context, new.annotators, Permission.LABEL)
    with context.lock(f"alarms.{dataset.code}"):
        assignment_id = _enrol(context, new, training.id, choice.items)
    context.audit("assignment.created", str(assignment_id), name=new.name)
    # A start that fails is noted on the assignment, and can be tried again.
    with suppress(NoriaError):
        start_assignment(context, assignment_id)
    return describe_assignment(context, assignment_id)


def _training_of(context: Context, name: str, number: int | None) -> Training:
    if number:
        return get_model_version(context, name, number)
    if not (versions := context.all(versions_of(context, get_scene(context, name).id))):
        raise NotFound(f'The model "{name}" has no version yet. Train it first.')
    return next((one for one in versions if one.verdict and one.verdict["promoted"]), versions[0])


@apart
def _enrol(context: Context, new: NewAssignment, training_id: int, most: int) -> int:
    from noria_components.anomalies.alarms import worst_first
    from noria_components.anomalies.labels import classes_to_offer
    from noria_components.runtime import load_model
    from noria_components.training.records import TrainingSpec
    from noria_pipelines.datasets.versions import load_content
    from noria_pipelines.labelling.enrolment import enrol

    training, version = context.get(Training, training_id), get_version(context, new.dataset)
    content, dataset = load_content(context, version), version.dataset
    model = load_model(outputs_of(context, training).model)
    roles = model.manifest.head.model_dump(include={"time", "series"}) if model.manifest.head else {}
    spec = training_spec(context, training) or TrainingSpec(
        target=None, kind=ANOMALY_DETECTION, inputs=(), budget_s=1, **roles
    )
    frame, positive = content.table.frame, spec.options.positive
    try:
        alarms = content.items.iloc[worst_first(model, frame)]
    except Refusal as refusal:
        raise Refusal(redact(str(refusal), dataset.sensitive)) from None
    waiting = alarms["item"][alarms["origin"].isna() & ~alarms["item"].isin(_in_hand(context, dataset.id))]
    if waiting.empty:
        raise Conflict(
            f'Every alarm on "{dataset.code}" has a label or is being labelled. Add newer rows first.'
        )
    new = new.model_copy(update={"labels": tuple(classes_to_offer(frame, dataset.goal["target"], positive))})
    others = set(content.items["item"]) - set(waiting.iloc[:most])
    assignment_id = enrol(context, new, ensure_project(context, _PROJECT).id, version, others)
    if dataset.goal["kind"] is None:
        # Or its first labels would make it a dataset for classification.
        context.update(dataset, goal=dataset.goal | spec.model_dump(include={"kind", "time", "series"}))
    return assignment_id


def _in_hand(context: Context, dataset_id: int) -> set[str]:
    unfinished = select(Assignment.id).filter_by(workspace=context.workspace, dataset_id=dataset_id)
    unfinished = unfinished.where(Assignment.state != AssignmentState.FINISHED)
    with context.reading() as session:
        return set(
            session.scalars(select(AssignedItem.item).where(AssignedItem.assignment_id.in_(unfinished)))
        )
