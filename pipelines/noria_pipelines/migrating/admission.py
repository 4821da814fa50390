"""Settles what a request names, and refuses what its actor may not ask. Every way in comes through here."""

from pathlib import Path
from typing import Any

from noria_components.importing.records import Identity
from noria_components.signatures import CUSTOM
from noria_components.tables.schema import Goal
from noria_core.accounts.identity import as_themselves
from noria_core.accounts.permissions import Permission
from noria_core.context import Context
from noria_core.database.tables import DatasetVersion, Training
from noria_core.errors import Forbidden, NotFound, Refusal
from noria_core.jobs.admission import require_fit
from noria_core.names import require_code
from noria_core.states import Made
from noria_pipelines.apart import apart
from noria_pipelines.datasets import lookup, uploads
from noria_pipelines.datasets.goals import goal_for, require_table
from noria_pipelines.environments.catalogue import describe_environment, environment_named
from noria_pipelines.features import joins
from noria_pipelines.market.listings import listing_of
from noria_pipelines.migrating.records import JOB_PREFIX, ImportRequest, Migration, OptimiseRequest
from noria_pipelines.models.versions import get_version, versions_of
from noria_pipelines.runs import ledger
from noria_pipelines.runs.outputs import training_spec
from noria_pipelines.runs.records import Source, Terms
from noria_pipelines.runs.sizing import training_request
from noria_pipelines.scenes.editing import scene_for
from noria_pipelines.scenes.lookup import find_scene, get_scene

Columns = dict[str, Any]


def admit(context: Context, request: ImportRequest | OptimiseRequest) -> Columns:
    """The columns of its training. Its request names everything by id, since Airflow's choices may be old."""
    request.require_one_source()
    require_fit(context, training_request(context, Terms.among(dict(request)).as_run()))
    found = _import(context, request) if isinstance(request, ImportRequest) else _optimise(context, request)
    scene = find_scene(context, found["request"]["name"])
    if scene and (kind := CUSTOM if request.cut else _kind_asked(context, request)):
        # It refuses a scene of another kind, which would otherwise show only when the work is done.
        scene_for(context, scene.code, kind)
    return found | {"made": request.MADE, "scene_id": scene.id if scene else None}


def vetted(context: Context, source: Path, request: ImportRequest, data: DatasetVersion | None) -> Identity:
    """A DAG's step is trusted, and Airflow's form asks only whether someone may train."""
    identity = _identify(source, request.format)
    may_run_code = as_themselves(context).may(Permission.MODEL_CODE)
    if identity.runs_code and not may_run_code:
        raise Forbidden(
            f"{source.name} is in the format {identity.format}, which can execute code when it is loaded. "
            f'Your role in this workspace lacks the permission "{Permission.MODEL_CODE}". '
            "Ask an admin to import it, or export the model as ONNX."
        )
    if request.environment and not describe_environment(context, request.environment).built_in:
        if not may_run_code:
            raise Forbidden(
                f'The packages of the environment "{request.environment}" are code, so an import in it needs '
                f'the permission "{Permission.MODEL_CODE}". Ask an admin, or leave out the environment.'
            )
        identity = identity.model_copy(update={"runs_code": True})
    _require_revealable(context, data, identity.runs_code)
    return identity


def _kind_asked(context: Context, request: ImportRequest | OptimiseRequest) -> str | None:
    return request.kind if isinstance(request, ImportRequest) else get_scene(context, str(request.model)).kind


def _import(context: Context, request: ImportRequest) -> Columns:
    data = _named_data(context, request)
    given = Goal(target=request.target, kind=request.kind)
    columns = _data_columns(data, given)
    if request.environment:
        environment_named(context, request.environment)
    upload, number = request.upload, None
    if request.file:
        upload = uploads.from_inbox(context, request.file)
    elif request.model:
        upload, number = _from_registry(context, request.model, request.version)
    entry = uploads.entry_of(context, str(upload))
    try:
        identity = vetted(context, entry, request, data)
    except Exception:
        uploads.discard(context, None if request.upload else upload)
        raise
    source = Source(model=request.model, version=number, file=entry.name, **dict(identity))
    name = request.name or uploads.stem_of(entry)
    by_id = {"name": name[:100], "upload": upload, "file": None, "model": None, "version": None}
    return columns | {"source": source.model_dump(), "request": _by_id(request, data) | by_id}


def _optimise(context: Context, request: OptimiseRequest) -> Columns:
    source = _version(context, str(request.model), request.version)
    if source.made is Made.INSTALLED:
        raise Refusal(f'"{request.model}" is a capability, which is neither optimised nor cut.')
    code, own = ledger.scene_of(source).code, source.labelled_id or source.ingested_id
    data = _named_data(context, request) or (lookup.version_by_id(context, own) if own else None)
    runs_code = bool(source.source and source.source["runs_code"])
    if not training_spec(context, source):
        _require_revealable(context, data, runs_code)
    # A cut model gives other answers, so it cannot follow its source in one scene.
    name = request.name or (f"{code}-cut" if request.cut else code)
    by_id = {"name": name, "version": source.model_version, "features": joins.pinned(context, source)}
    return _data_columns(data, Goal(**source.goal or {})) | {
        "source": Source(model=code, version=source.model_version, runs_code=runs_code).model_dump(),
        "source_id": source.id,
        "request": _by_id(request, data) | by_id,
    }


def _version(context: Context, name: str, number: int | None) -> Training:
    scene = get_scene(context, name)
    listing = listing_of(context, scene.id)
    if number := number or (listing.live_version if listing else None):
        return get_version(context, name, number)
    if latest := context.first(versions_of(context, scene.id)):
        return latest
    raise NotFound(f'The model "{scene.code}" has no version yet.')


def _named_data(context: Context, request: Migration) -> DatasetVersion | None:
    if request.dataset_version:
        return lookup.version_by_id(context, request.dataset_version)
    return lookup.get_version(context, request.dataset) if request.dataset else None


def _data_columns(data: DatasetVersion | None, given: Goal) -> Columns:
    if data is None:
        return {}
    require_table(data.dataset)
    goal = goal_for(data.dataset, Goal() if given.kind == CUSTOM else given)
    return {"ingested_id": data.id, "goal": goal.model_dump(mode="json")}


def _by_id(request: Migration, data: DatasetVersion | None) -> Columns:
    return request.model_dump(mode="json") | {"dataset": None, "dataset_version": data.id if data else None}


def _require_revealable(context: Context, data: DatasetVersion | None, runs_code: bool) -> None:
    """A model from elsewhere could repeat a cell in an answer or an error."""
    if data is None or not data.dataset.sensitive:
        return
    # The sensitive columns of another workspace's dataset are left out of the job's rows.
    is_own = data.dataset.workspace == context.workspace
    allowed = as_themselves(context).may(Permission.REVEAL) if is_own else not runs_code
    if not allowed:
        raise Forbidden(
            f'"{data.dataset.code}" has sensitive columns that you may not reveal, so they are not given to '
            "an imported model. Name another dataset."
        )


@apart
def _identify(source: Path, format: str | None) -> Identity:
    from noria_components.importing.identifying import identify

    return identify(source, format)


@apart
def _from_registry(context: Context, name: str, number: int | None) -> tuple[str, int]:
    """An upload that holds a job's model, and the number of its version."""
    from noria_pipelines.registry import client as registry

    code = require_code(name.removeprefix(JOB_PREFIX))
    with registry.connect(context) as client:
        numbers = [int(one.version) for one in client.search_model_versions(f"name = '{name}'")]
        if not numbers:
            raise NotFound(f'No job has registered a model "{name}" in this workspace.')
        version = registry.get_version(client, name, number or max(numbers))
        with registry.downloaded(client, version, registry.MODEL_ARTIFACT) as folder:
            return uploads.holding(context, folder, code), int(version.version)
