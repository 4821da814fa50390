"""Preparing the train step: the job's folder, and what it asks the scheduler for."""

import sys

from noria_components.kinds.embedded import embedded_kind
from noria_components.labels.media_table import MD5, MEDIA_FOLDER
from noria_components.tables.checking import check_table, require_trainable
from noria_components.tables.schema import Goal, ReadOptions
from noria_components.tables.table import Table
from noria_components.training.records import TrainingSpec
from noria_core.context import Context
from noria_core.database.tables import Training
from noria_core.jobs.node import node_capacity
from noria_core.jobs.records import JobRequest, Needs, Slot
from noria_pipelines.datasets.media import stage
from noria_pipelines.datasets.records import Holds
from noria_pipelines.datasets.versions import load_content
from noria_pipelines.runs import ledger
from noria_pipelines.runs.records import TRAINING_MODULE, RunRequest

# Boosted trees gain little from more threads than this.
_MOST_DEFAULT_CPUS = 8
_LIBRARIES_MB = 1536
_BYTES_PER_CELL = 120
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
        cache=str(context.folder / "embeddings"),
    )
    shard = ledger.job_shard(context, training)
    shard.create(spec.model_dump(mode="json"))
    if training.model_version is None:
        content.save(shard.inputs)
        if version.dataset.holds == Holds.MEDIA:
            labelled = content.table.frame.dropna(subset=spec.target)
            stage(context, version.dataset, labelled[MD5].unique().tolist(), shard.inputs / MEDIA_FOLDER)
    return JobRequest(
        key=ledger.job_key(training),
        command=(sys.executable, "-m", TRAINING_MODULE),
        needs=_needs(request, content.table, spec.kind, node_capacity(context.settings)),
    )


def _needs(request: RunRequest, table: Table, kind: str, node: Slot) -> Needs:
    """What the run asks for, or else a share that always fits the node."""
    memory_mb = _LIBRARIES_MB + (table.frame.size * _BYTES_PER_CELL >> 20)
    gpus = min(len(node.gpus), 1)
    if embedded_kind(kind):
        memory_mb, gpus = _ENCODER_MB + (len(table.frame) * _BYTES_PER_VECTOR >> 20), 0
    return Needs(
        cpus=request.cpus or min(node.cpus, _MOST_DEFAULT_CPUS),
        memory_mb=request.memory_mb or min(node.memory_mb, memory_mb),
        gpus=gpus if request.gpus is None else request.gpus,
    )
