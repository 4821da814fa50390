"""Preparing the train step: the job's folder, and what it asks the scheduler for."""

from collections.abc import Callable

from noria_components.kinds.embedded import embedded_kind
from noria_components.labels.media_table import MD5, MEDIA_FOLDER
from noria_components.tables.checking import check_table, require_trainable
from noria_components.tables.schema import Goal, ReadOptions
from noria_components.tables.table import Table
from noria_components.training.footprint import footprint
from noria_components.training.records import TrainingSpec
from noria_core.context import Context
from noria_core.database.tables import Training
from noria_core.jobs.records import JobRequest
from noria_pipelines.datasets.media import stage
from noria_pipelines.datasets.records import Holds
from noria_pipelines.datasets.versions import load_content
from noria_pipelines.runs import ledger
from noria_pipelines.runs.records import RunRequest
from noria_pipelines.runs.sizing import training_request

# The first export of the largest encoder needs the most.
_ENCODER_MB = 3584
_BYTES_PER_VECTOR = 20_000


def training_job(context: Context, training_id: int) -> JobRequest:
    training = context.get(Training, training_id)
    request, goal = RunRequest(**training.request), Goal.model_validate(training.goal)
    version = ledger.data_of(training)
    content = load_content(context, version)
    check = check_table(content.table, goal)
    require_trainable(check)
    ledger.add_notes(context, training, check.problems)
    spec = TrainingSpec(
        target=str(goal.target),
        kind=str(goal.kind),
        inputs=check.inputs,
        budget_s=request.budget,
        sensitive=tuple(version.dataset.sensitive),
        na=ReadOptions(**version.dataset.read_options).na,
    )
    shard = ledger.job_shard(context, training)
    shard.create(spec.model_dump(mode="json"))
    if training.model_version is None:
        content.save(shard.inputs)
        if version.dataset.holds == Holds.MEDIA:
            labelled = content.table.frame.dropna(subset=spec.target)
            stage(context, version.dataset, labelled[MD5].unique().tolist(), shard.inputs / MEDIA_FOLDER)
    job = training_request(
        context, request, _memory_mb(content.table, spec), is_table=not embedded_kind(spec.kind)
    )
    return job.model_copy(
        update={
            "key": ledger.job_key(training),
            "name": f"Training {training.id}: {ledger.scene_of(training).code}",
        }
    )


def _memory_mb(table: Table, spec: TrainingSpec) -> Callable[[float], int]:
    if embedded_kind(spec.kind):
        return lambda cpus: _ENCODER_MB + (len(table.frame) * _BYTES_PER_VECTOR >> 20)
    return footprint(table, spec).memory_mb
