"""The ingest step: the run's file becomes a dataset version, and the run gets its scene."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from noria_core.context import Context
from noria_core.database.tables import DatasetVersion, Scene, Training
from noria_core.errors import Conflict, Refusal
from noria_core.names import code_of
from noria_pipelines.datasets import inbox
from noria_pipelines.datasets.ingestion import goal_for, ingest_table
from noria_pipelines.datasets.lookup import get_version
from noria_pipelines.runs import ledger
from noria_pipelines.runs.admission import admit_table
from noria_pipelines.runs.records import RunRequest


def ingest(context: Context, dag_run_id: str, params: Mapping[str, Any]) -> int:
    """Return the id of the run's training."""
    request = RunRequest.parse(dict(params))
    training = ledger.begin(context, dag_run_id, request)
    try:
        if training.ingested is None:
            request.require_one_source()
            _ingest(context, training, request)
    except Refusal:
        inbox.discard_upload(context.folder, request.upload or "")
        raise
    inbox.discard_upload(context.folder, request.upload or "")
    return training.id


def _ingest(context: Context, training: Training, request: RunRequest) -> None:
    if request.upload or request.file:
        source = _source(context, request)
        name = request.name or source.name.lower().removesuffix(".gz").rsplit(".", 1)[0]
        admit = partial(admit_table, label=request.label)
        version = ingest_table(context, code_of(name), source, request.read_options(), request.goal(), admit)
    else:
        version = _stored_version(context, request)
        name = request.name or version.dataset.code
    goal = goal_for(version.dataset, request.goal())
    scene = _scene(context, name, str(goal.kind))
    context.update(training, ingested_id=version.id, scene_id=scene.id, goal=goal.model_dump(mode="json"))
    counts = f"{version.rows:,} rows, {version.labelled:,} labelled"
    print(f"{version.dataset.code}, version {version.number}: {counts}")


def _source(context: Context, request: RunRequest) -> Path:
    if request.upload:
        return inbox.upload_entry(context.folder, request.upload)
    return inbox.inbox_entry(context.folder, str(request.file))


def _stored_version(context: Context, request: RunRequest) -> DatasetVersion:
    if any(value for _, value in request.read_options()):
        raise Refusal("A stored dataset has been read already. To read it another way, give the file again.")
    if request.dataset_version:
        return context.get(DatasetVersion, request.dataset_version)
    return get_version(context, str(request.dataset))


def _scene(context: Context, name: str, kind: str) -> Scene:
    code = code_of(name)
    with context.lock(f"scene.{code}"):
        scene = context.first(context.select(Scene).where(Scene.code == code))
        scene = scene or context.add(Scene(code=code, name=name, kind=kind, created_by=context.actor))
    if scene.kind != kind:
        raise Conflict(f'The model "{code}" is of the kind {scene.kind}, not {kind}. Choose a new --name.')
    return scene
