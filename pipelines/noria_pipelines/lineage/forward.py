"""From a dataset or an annotator to the workspace's model versions that learned from them."""

from collections.abc import Sequence
from functools import cache

from sqlalchemy import select

from noria_components.tables.wording import quoted
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import (
    Assignment,
    DatasetVersion,
    FeatureJoin,
    Handout,
    Listing,
    Training,
)
from noria_core.errors import NotFound
from noria_core.gateway.plans import Traffic
from noria_core.paging import Page, Paging
from noria_core.states import HandoutState, ListingState, Made, Origin
from noria_pipelines.datasets.lookup import address_of, get_version, lineage
from noria_pipelines.lineage.labels import judgements, learned_labels
from noria_pipelines.lineage.records import Affected, DatasetSearch, Serving
from noria_pipelines.runs import ledger

_Found = tuple[Training, DatasetVersion, dict[str, object]]


@needs(Permission.READ)
def affected_by_dataset(context: Context, name: str, search: DatasetSearch) -> Page[Affected]:
    dataset_id = get_version(context, name, search.version).dataset_id
    versions = select(DatasetVersion.id).filter_by(dataset_id=dataset_id)
    found: list[_Found] = [(one, ledger.data_of(one), {}) for one in _trained_on(context, [dataset_id])]
    for join in context.all(context.select(FeatureJoin).where(FeatureJoin.version_id.in_(versions))):
        if (training := context.get(Training, join.training_id)).model_version:
            found.append((training, join.version, {"feature_set": join.feature_set.code}))
    if search.version:
        found = [one for one in found if search.version in lineage(context, one[1])]
    return search.among(_ranked(context, found))


@needs(Permission.READ)
def affected_by_annotator(context: Context, person: str, paging: Paging) -> Page[Affected]:
    """A vote or a review counts even if it was outvoted, since it went into the election."""
    theirs = select(Handout.assignment_id).filter_by(person=person, state=HandoutState.ANSWERED)
    if not (assignments := context.all(context.select(Assignment).where(Assignment.id.in_(theirs)))):
        raise NotFound(f"This workspace has no vote or review by {quoted(person)}.")
    found: list[_Found] = []
    for training in _trained_on(context, [one.dataset_id for one in assignments]):
        data = ledger.data_of(training)
        with context.reading() as session:
            judged = {
                item for _, item in session.execute(judgements(context, data).where(Handout.person == person))
            }
        labels = learned_labels(context, training, data) if judged else {}
        if count := sum(labels[item]["origin"] != Origin.TRUTH for item in judged & labels.keys()):
            found.append((training, data, {"voted_items": count}))
    return paging.among(_ranked(context, found))


def _trained_on(context: Context, dataset_ids: Sequence[int]) -> list[Training]:
    versions = select(DatasetVersion.id).where(DatasetVersion.dataset_id.in_(dataset_ids))
    query = context.select(Training).where(Training.ingested_id.in_(versions), Training.model_version > 0)
    # An imported model was only scored on its dataset.
    return context.all(query.where(Training.made != Made.IMPORTED))


def _with_derived(context: Context, found: list[_Found]) -> list[_Found]:
    """A version that was optimised from another has learned what that one has."""
    versions = context.select(Training).where(Training.model_version > 0, Training.source_id.is_not(None))
    known, found = {training.id for training, _, _ in found}, list(found)
    for derived in context.all(versions.order_by(Training.id)):
        if derived.id not in known:
            found += [(derived, data, more) for source, data, more in found if source.id == derived.source_id]
    return found


def _ranked(context: Context, found: list[_Found]) -> list[Affected]:
    """Those that get calls first, and then the newest."""

    @cache
    def serving(scene_id: int | None) -> dict[int | None, Serving]:
        published = context.select(Listing).filter_by(scene_id=scene_id, state=ListingState.PUBLISHED)
        if not (listing := context.first(published)):
            return {}
        traffic = Traffic(**listing.traffic)
        canaries: dict[int | None, Serving] = dict.fromkeys(traffic.canary, Serving.CANARY)
        return {traffic.shadow: Serving.SHADOW, **canaries, listing.live_version: Serving.LIVE}

    affected = [
        Affected.model_validate(
            {
                "model": ledger.scene_of(training).code,
                "version": training.model_version,
                "serving": serving(training.scene_id).get(training.model_version),
                "dataset": address_of(context, data.dataset),
                "dataset_version": data.number,
                "created_at": training.created_at,
            }
            | more
        )
        for training, data, more in _with_derived(context, found)
    ]
    return sorted(affected, key=lambda one: (bool(one.serving), one.created_at), reverse=True)
