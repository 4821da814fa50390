"""Going through every finder of garbage. One that fails holds up no other."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from sqlalchemy.exc import SQLAlchemyError

from noria_core.context import Context
from noria_core.database.migration import is_current
from noria_core.errors import Conflict, NoriaError, Refusal
from noria_core.locks import try_lock
from noria_core.settings import Settings
from noria_pipelines.upkeep.forgotten import forgotten
from noria_pipelines.upkeep.garbage import orphans
from noria_pipelines.upkeep.garbage.bentos import unlisted_bentos
from noria_pipelines.upkeep.garbage.datasets import unrecorded_versions
from noria_pipelines.upkeep.garbage.drafts import drafts
from noria_pipelines.upkeep.garbage.embeddings import old_embeddings
from noria_pipelines.upkeep.garbage.environments import unused_environments
from noria_pipelines.upkeep.garbage.waste import Waste
from noria_pipelines.upkeep.logs import old_logs
from noria_pipelines.upkeep.records import Collection, Garbage
from noria_pipelines.upkeep.workspaces import contexts, predates_database, unknown_workspaces

_ERRORS = (NoriaError, OSError, SQLAlchemyError)
_IN_A_WORKSPACE: dict[str, Callable[[Context, float], Iterator[Waste]]] = {
    "uploads": orphans.stale_uploads,
    "jobs": orphans.job_folders,
    "batches and sources": orphans.folders_by_id,
    "packages": orphans.packages,
    "dataset notes": orphans.dataset_notes,
    "datasets": unrecorded_versions,
}


def collect(settings: Settings, since: float, *, dry_run: bool, has_mlflow: bool) -> Collection:
    """What has been written to since `since` may be in use, even if no row says so yet."""
    held = nullcontext() if dry_run else try_lock(settings.paths.run / "gc.lock")
    if held is None:
        raise Conflict("A backup, a move or another `noria gc` is under way. Try again when it has ended.")
    sweep = _Sweep(settings, since, dry_run)
    with held:
        # These need no database, which a full disk may keep from opening.
        sweep.run("temporary files", partial(drafts, settings.paths, since))
        sweep.run("logs", partial(old_logs, settings.paths))
        sweep.run("environments", partial(unused_environments, settings.paths))
        sweep.run("embeddings", partial(old_embeddings, settings.paths))
        sweep.by_the_database(has_mlflow)
    return Collection(dry_run=dry_run, items=sweep.items, skipped=sweep.skipped)


class _Sweep:
    def __init__(self, settings: Settings, since: float, dry_run: bool) -> None:
        self._settings, self._since, self._dry_run = settings, since, dry_run
        self.items: list[Garbage] = []
        self.skipped: list[str] = []

    def by_the_database(self, has_mlflow: bool) -> None:
        if not (trusted := self._trusted()):
            return
        for context in trusted:
            for title, find in _IN_A_WORKSPACE.items():
                self.run(f"{title} of {context.workspace}", partial(find, context, self._since))
        self.run("Bentos", partial(unlisted_bentos, self._settings, self._since))
        self.run("prediction logs", partial(orphans.prediction_logs, self._settings, self._since))
        self.run("MLflow's runs", partial(_in_mlflow, trusted, has_mlflow))

    def run(self, title: str, find: Callable[[], Iterator[Waste]]) -> None:
        try:
            for waste in find():
                self._take(waste)
        except _ERRORS as error:
            self._skip(title, error)

    def _trusted(self) -> list[Context]:
        """None at all if the database could make what is in use look like garbage."""
        try:
            if not is_current(self._settings):
                raise NoriaError("the database is not of this release. Run `noria up`.")
            found = contexts(self._settings, None)
            older = [one.workspace for one in found if predates_database(one)]
            if older := older + unknown_workspaces(self._settings):
                raise NoriaError(f"the files of {older[0]} are older than the database. Run `noria verify`.")
            if newer := [one.workspace for one in found if forgotten(one)]:
                raise NoriaError(f"the files of {newer[0]} are newer than the database. Run `noria verify`.")
        except Refusal:
            raise
        except _ERRORS as error:
            self._skip("all that the database refers to", error)
            return []
        return found

    def _take(self, waste: Waste) -> None:
        name = str(waste.name)
        if isinstance(path := waste.name, Path):
            name = str(path.relative_to(self._settings.paths.root))
        try:
            if not self._dry_run:
                waste.free()
        except (NoriaError, OSError) as error:
            self._skip(name, error)
        else:
            self.items.append(Garbage(kind=waste.kind, name=name, bytes=waste.bytes))

    def _skip(self, title: str, error: Exception) -> None:
        self.skipped.append(f"{title}: {getattr(error, 'orig', error)}")


def _in_mlflow(workspaces: list[Context], has_mlflow: bool) -> Iterator[Waste]:
    if not has_mlflow:
        raise NoriaError("MLflow does not run.")
    # Late, because MLflow takes seconds to import.
    from noria_pipelines.upkeep.garbage.registry import unclaimed_runs

    for context in workspaces:
        yield from unclaimed_runs(context)
