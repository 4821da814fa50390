"""What DVC holds of versions that were never recorded, or whose deletion was cut off."""

from collections.abc import Iterator, Sequence
from functools import partial

from noria_core.context import Context
from noria_core.database.tables import DatasetVersion
from noria_core.errors import NoriaError
from noria_pipelines.datasets.store import DatasetStore, tag_of
from noria_pipelines.upkeep.garbage.waste import Waste, measure


def unrecorded_versions(context: Context, since: float) -> Iterator[Waste]:
    """A version is stored and recorded under one lock, so age plays no part."""
    store = DatasetStore(context)
    with context.lock("datasets"):
        versions = context.all(context.select(DatasetVersion).order_by(DatasetVersion.number))
        tags = store.tags().keys() - {tag_of(one.dataset.code, one.number) for one in versions}
        hashes = store.cached_hashes() - _used(store, versions)
        paths = [*map(store.cached, hashes), *store.checkouts()]
        if tags or paths:
            latest = {one.dataset.code: one.revision for one in versions}
            free = partial(store.forget, tags, hashes, latest)
            yield Waste("datasets", context.folder / "datasets", sum(measure(one)[0] for one in paths), free)


def _used(store: DatasetStore, versions: Sequence[DatasetVersion]) -> set[str]:
    used: set[str] = set()
    for version in versions:
        try:
            listing = store.listing_of(version.dataset.code, version.revision)
            used |= {listing, *store.listed_in(listing)}
        except (NoriaError, OSError) as error:
            tag = tag_of(version.dataset.code, version.number)
            raise NoriaError(f"the files of {tag} are not known ({error}). Run `noria verify`.") from error
    return used
