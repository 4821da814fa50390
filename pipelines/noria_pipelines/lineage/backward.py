"""From a call to the version that answered it, and from a version to its trials, code and data."""

from collections.abc import Iterator
from contextlib import suppress

from noria_components.tables.wording import quoted
from noria_components.training.code_version import recorded_code
from noria_components.training.recipes import RECIPE_FILE, Recipe
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import DatasetVersion, FeedRun, Training
from noria_core.errors import NotFound
from noria_core.states import Made
from noria_pipelines.datasets.lookup import address_of, lineage, version_by_id
from noria_pipelines.features.joins import joins_of
from noria_pipelines.lineage.records import DataLineage, DataStep, Member, RequestLineage, VersionLineage
from noria_pipelines.lineage.reproduction import reproduction_of
from noria_pipelines.models.versions import derived_from, diagnostics_of, get_version, versions_of
from noria_pipelines.predictions import reading
from noria_pipelines.runs import ledger
from noria_pipelines.runs.outputs import outputs_of
from noria_pipelines.runs.watching import view_of


@needs(Permission.READ)
def trace_request(context: Context, request_id: str) -> RequestLineage:
    if not (found := reading.find(context, request_id)):
        reading.flush_log(context.settings)
        found = reading.find(context, request_id)
    if not found:
        raise NotFound(
            f"No logged call has the id {quoted(request_id)}. The log may be off, or may not have kept it. "
            "Its answer names the version: trace that."
        )
    scene, (first, *others) = found
    training = context.first(versions_of(context, scene.id).filter_by(model_version=first.version))
    return RequestLineage(
        request_id=first.request_id,
        at=first.at,
        rows=1 + len(others),
        model=scene.code,
        version=first.version,
        lineage=_traced(context, training) if training else None,
    )


@needs(Permission.READ)
def trace_version(context: Context, name: str, number: int) -> VersionLineage:
    return _traced(context, get_version(context, name, number))


def readable_data(context: Context, training: Training) -> DatasetVersion | None:
    with suppress(NotFound):
        return version_by_id(context, training.labelled_id or training.ingested_id or 0)
    return None


def _traced(context: Context, training: Training) -> VersionLineage:
    shard, data = ledger.job_shard(context, training), readable_data(context, training)
    search = outputs_of(context, training).result if training.made is Made.TRAINED else None
    with context.reading() as session:
        view = view_of(session, context, training)
    joins = joins_of(context, training)
    return VersionLineage(
        training=view,
        code=recorded_code(shard.outputs),
        seed=shard.spec()["seed"] if search else None,
        train_rows=search.train_rows if search else None,
        members=(*(Member(**dict(one)) for one in search.members), *_regional(context, training))
        if search
        else (),
        trials=search.trials if search else (),
        derived=derived_from(context, training),
        data=_data(context, data) if data else None,
        feature_sets={one.feature_set.code: _data(context, one.version) for one in joins},
        reproduction=reproduction_of(context, training),
    )


def _regional(context: Context, training: Training) -> Iterator[Member]:
    if not (regions := diagnostics_of(context, training).regions):
        return
    recipe = Recipe.model_validate_json(
        (ledger.job_shard(context, training).outputs / RECIPE_FILE).read_bytes()
    )
    for rank, members in recipe.regions.items():
        region = regions.regions[rank].value
        for one in members:
            yield Member(algorithm=one.algorithm, weight=one.weight, trial=one.trial, region=region)


def _data(context: Context, version: DatasetVersion) -> DataLineage:
    line = lineage(context, version).values()
    made = context.select(FeedRun).where(FeedRun.version_id.in_([one.id for one in line]))
    runs = {run.version_id: run for run in context.all(made)}
    return DataLineage(
        dataset=address_of(context, version.dataset),
        version=version.number,
        digest=version.digest,
        revision=version.revision,
        steps=tuple(_step(one, runs.get(one.id)) for one in line),
    )


def _step(version: DatasetVersion, run: FeedRun | None) -> DataStep:
    same = {name: getattr(version, name) for name in ("source", "rows", "created_by", "created_at")}
    return DataStep(
        **same,
        version=version.number,
        feed=run.code if run else None,
        sources=tuple(run.sources if run else ()),
    )
