"""Preparing the train step: the job's folder, and what it asks the scheduler for."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from noria_components.features.records import Features
from noria_components.intake.samples import samples_of
from noria_components.kinds.embedded import embedded_kind
from noria_components.kinds.media import media_kind
from noria_components.kinds.own import own_kind
from noria_components.labels.media_table import MEDIA_FOLDER
from noria_components.tables.roles import settle_goal
from noria_components.tables.schema import ANOMALY_DETECTION, CLUSTERING, RECOMMENDATION, Goal, ReadOptions
from noria_components.tables.splits import cut_for_goal
from noria_components.tables.table import Table
from noria_components.training.footprint import footprint
from noria_components.training.records import Params, TrainingSpec
from noria_core.context import Context
from noria_core.database.tables import Training
from noria_core.jobs.records import JobRequest
from noria_pipelines.datasets.content import Content
from noria_pipelines.datasets.goals import require_maskable
from noria_pipelines.datasets.media import stage
from noria_pipelines.datasets.versions import load_content
from noria_pipelines.features.joining import joined
from noria_pipelines.runs import ledger
from noria_pipelines.runs.admission import admitted, spec_for
from noria_pipelines.runs.outputs import outputs_of
from noria_pipelines.runs.records import RunRequest
from noria_pipelines.runs.sizing import ENCODER_MB, NETWORK_MB, training_request

_BYTES_PER_VECTOR = 20_000
# A kind with its own training may load torch and LightGBM, and learns from samples of a large table.
_OWN_MB = 2048
_BYTES_PER_CELL = 200


def training_job(context: Context, training_id: int) -> JobRequest:
    training = context.get(Training, training_id)
    request, goal = RunRequest(**training.request), Goal.model_validate(training.goal)
    version = ledger.data_of(training)
    content, features = _with_features(context, training)
    kind = media_kind(goal.kind)
    goal, check = admitted(content.table, goal, request.options(), files=content.items if kind else None)
    require_maskable(goal, version.dataset.sensitive)
    ledger.add_notes(context, training, check.problems)
    na = ReadOptions(**version.dataset.read_options).na
    spec = spec_for(
        goal,
        check,
        request,
        sensitive=version.dataset.sensitive,
        na=na,
        features=features,
        earlier=_earlier(context, training),
    )
    shard = ledger.job_shard(context, training)
    shard.create(spec.model_dump(mode="json"))
    if training.model_version is None:
        lay_out(context, training, content, shard.inputs)
    name = f"Training {training.id}: {ledger.scene_of(training).code}"
    job = job_for(context, request, content, spec)
    return job.model_copy(update={"key": ledger.job_key(training), "name": name})


def lay_out(context: Context, training: Training, content: Content, inputs: Path) -> None:
    content.save(inputs)
    if kind := media_kind(Goal.model_validate(training.goal).kind):
        md5s = (one.path.name for one in samples_of(content.table, content.items, kind, Path))
        stage(context, ledger.data_of(training).dataset, md5s, inputs / MEDIA_FOLDER)


def job_for(context: Context, request: RunRequest, content: Content, spec: TrainingSpec) -> JobRequest:
    return training_request(
        context,
        request,
        _memory_mb(content.table, spec),
        shared=not (embedded_kind(spec.kind) or own_kind(spec.kind)),
        uses_gpu=spec.kind not in (ANOMALY_DETECTION, CLUSTERING, RECOMMENDATION),
    )


def training_content(context: Context, training: Training) -> Content:
    """The rows that a training learns from and is tested on, with the features that it joined."""
    return _with_features(context, training)[0]


def _with_features(context: Context, training: Training) -> tuple[Content, Features | None]:
    content = _own_content(context, training)
    table, features = joined(context, training, content.table)
    return replace(content, table=table), features


def _own_content(context: Context, training: Training) -> Content:
    """A dataset without a goal learns its kind and its time only from the training, and is cut here."""
    content = load_content(context, ledger.data_of(training))
    if media_kind((goal := Goal.model_validate(training.goal)).kind):
        return content
    return replace(
        content, items=cut_for_goal(content.table, settle_goal(content.table, goal), content.items)
    )


def _earlier(context: Context, training: Training) -> dict[str, tuple[Params, ...]]:
    """A version that has been deleted leaves nothing to start from."""
    number = RunRequest(**training.request).search_from
    query = context.select(Training).filter_by(scene_id=training.scene_id, model_version=number)
    if not (earlier := context.first(query) if number else None):
        return {}
    result = outputs_of(context, ledger.original_of(context, earlier)).result
    return result.best_settings() if result else {}


def _memory_mb(table: Table, spec: TrainingSpec) -> Callable[[float], int]:
    if own_kind(spec.kind):
        return lambda cpus: _OWN_MB + (table.frame.size * _BYTES_PER_CELL >> 20)
    if media_kind(spec.kind) or embedded_kind(spec.kind):
        least = NETWORK_MB if media_kind(spec.kind) else ENCODER_MB
        return lambda cpus: least + (len(table.frame) * _BYTES_PER_VECTOR >> 20)
    return footprint(table, spec).memory_mb
