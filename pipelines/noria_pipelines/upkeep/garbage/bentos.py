"""Bentos that no listing offers."""

from collections.abc import Iterator
from contextlib import suppress

from filelock import FileLock
from sqlalchemy import select

from noria_core.context import transaction
from noria_core.database.tables import ListedVersion
from noria_core.gateway.snapshot import read_snapshot
from noria_core.settings import Settings
from noria_pipelines.upkeep.garbage.waste import Waste, idle


def unlisted_bentos(settings: Settings, since: float) -> Iterator[Waste]:
    """A build touches the Bento that it finds, so one that is about to be listed is not idle."""
    root, store = settings.paths.root, settings.paths.service("bentoml")
    if not store.exists():
        return
    with FileLock(store / "build.lock"):
        used = {parent for folder in _offered(settings) for parent in (root / folder).parents}
        for model in store.glob("bentos/[!.]*/"):
            bentos = model.glob("[!.]*/") if model in used else [model]
            yield from idle("bentos", (bento for bento in bentos if bento not in used), since)


def _offered(settings: Settings) -> list[str]:
    with transaction(settings, writing=False) as session:
        folders = list(session.scalars(select(ListedVersion.folder)))
    # The gateway serves what its snapshot names, even if that is out of date.
    with suppress(ValueError):
        folders += [one for route in read_snapshot(settings.paths).routes for one in route.versions.values()]
    return folders
