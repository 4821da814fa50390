"""The ingest step: the run's file becomes a dataset version, and the run gets its scene."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from noria_components.kinds.traits import require_options
from noria_components.tables.schema import Goal
from noria_components.tables.wording import require_columns
from noria_core.context import Context
from noria_core.database.tables import Dataset, DatasetVersion
from noria_core.errors import Refusal
from noria_core.names import code_of
from noria_core.states import Made
from noria_pipelines import kinds
from noria_pipelines.datasets import inbox, uploads
from noria_pipelines.datasets.catalogue import change_dataset
from noria_pipelines.datasets.goals import goal_for, require_trainable_dataset
from noria_pipelines.datasets.lookup import find_dataset, get_version, require_own, version_by_id
from noria_pipelines.datasets.records import DatasetChange, Holds
from noria_pipelines.runs import ledger
from noria_pipelines.runs.records import RunRequest
from noria_pipelines.scenes.editing import scene_for


def ingest(context: Context, dag_run_id: str, params: Mapping[str, Any]) -> int:
    """Return the id of the run's training."""
    training = ledger.find(context, dag_run_id)
    if training is None:
        training = ledger.add(context, dag_run_id, RunRequest.parse(dict(params)))
        ledger.mark_running(context, training)
        context.audit("training.started", dag_run_id, training=training.id)
    if training.made is not Made.TRAINED:
        raise Refusal(f'A training has the run id "{dag_run_id}" already. Choose another.')
    request = RunRequest(**training.request)
    if training.ingested_id is None:
        request.require_one_source()
        source = _file_source if request.upload or request.file else stored_source
        training = context.update(training, **source(context, request))
    uploads.discard(context, request.upload, request.test_upload)
    # Another workspace may have stopped sharing it since the training was made.
    version = version_by_id(context, int(training.ingested_id or 0))
    print(f"{version.dataset.code}, version {version.number}: {version.rows:,} rows")
    return training.id


def stored_source(context: Context, request: RunRequest) -> dict[str, object]:
    """What a training notes about a dataset that is there already."""
    if request.sensitive or any(value for _, value in request.read_options()):
        raise Refusal("A stored dataset has been read already. To read it another way, give the file again.")
    by_id = request.dataset_version
    version = version_by_id(context, by_id) if by_id else get_version(context, str(request.dataset))
    dataset = version.dataset
    goal = goal_for(dataset, request.goal())
    require_trainable_dataset(dataset, goal)
    if request.label or request.given():
        require_options(kinds.traits(str(goal.kind)), request, label=request.label)
    if request.label:
        require_own(context, dataset)
        if dataset.holds == Holds.MEDIA:
            # The labelling screen follows the dataset's kind.
            context.update(dataset, goal=dataset.goal | {"kind": goal.kind})
    if dataset.workspace != context.workspace:
        # A model's folder lists the values of the categories that it learns from.
        goal = goal.model_copy(update={"drop": tuple(dict.fromkeys([*goal.drop, *dataset.sensitive]))})
    inputs = [column["name"] for column in dataset.columns if column["name"] != goal.target]
    require_columns(dataset.name, inputs, goal.drop, "Correct the columns to leave out.")
    return _noted(context, version, request.name or dataset.code, goal)


def _file_source(context: Context, request: RunRequest) -> dict[str, object]:
    # Late, so that the portal can make a training without loading pandas.
    from noria_components.intake.reading import is_read_as_media
    from noria_pipelines.datasets.ingestion import ingest_table
    from noria_pipelines.datasets.media import ingest_media
    from noria_pipelines.runs.admission import admit_table

    source = _path(context, request.upload, request.file)
    has_test = request.test_upload or request.test_file
    test = _path(context, request.test_upload, request.test_file) if has_test else None
    name = request.name or uploads.stem_of(source)
    draft, options = (
        Dataset(code=code_of(name), name=name, sensitive=list(request.sensitive)),
        request.read_options(),
    )
    if (known := find_dataset(context, name)) and set(request.sensitive) - set(known.sensitive):
        change_dataset(context, name, DatasetChange(sensitive=tuple({*known.sensitive, *request.sensitive})))
    admit = partial(admit_table, options=request.options(), label=request.label, joins=bool(request.features))
    if is_read_as_media(source, request.goal()):
        version = ingest_media(
            context, draft, source, options, request.goal(), append=False, test=test, admit=admit
        )
    else:
        version = ingest_table(context, draft, source, options, request.goal(), admit, test=test)
    return _noted(context, version, name, goal_for(version.dataset, request.goal()))


def _path(context: Context, upload: str | None, file: str | None) -> Path:
    return uploads.entry_of(context, upload) if upload else inbox.inbox_entry(context.folder, str(file))


def _noted(context: Context, version: DatasetVersion, name: str, goal: Goal) -> dict[str, object]:
    scene = scene_for(context, name, str(goal.kind))
    return {"ingested_id": version.id, "scene_id": scene.id, "goal": goal.model_dump(mode="json")}
