"""Brings a shard's files from the artefact store to a remote node. It can be tried again at any point."""

import fcntl
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from urllib.parse import quote

from noria_core import cache
from noria_core.locks import lock, try_lock
from noria_core.removal import remove
from noria_plugins.engines import Run
from noria_plugins.nodes.store import Store


def fetch(store: Store, run: Run, say: Callable[[str], None]) -> None:
    with ExitStack() as held:
        say("fetching its inputs")
        _inputs(store, run)
        for name, folder in run.datasets.items():
            say(f'fetching the dataset "{name}"')
            route = f"/datasets/{quote(folder.name, safe='')}"
            held.enter_context(cache.cached(folder, partial(store.get_folder, route, folder)))
        say("fetching its checkpoint")
        _checkpoint(store, run, held)
        _own_files(store, run)
        run.held.push(held.pop_all())


def _inputs(store: Store, run: Run) -> None:
    """Once for each job. A later try at the same work has the same folder."""
    job, marker = run.job, run.job.root / ".locks" / "job"
    with lock(marker):
        if marker.read_text() != str(run.launch.job):
            marker.write_text("")
            remove(job.spec, job.shared)
            store.get_file("/spec", job.spec, job.root)
            _afresh(store, "/inputs", job.inputs)
            job.shared.mkdir()
            marker.write_text(str(run.launch.job))


def _checkpoint(store: Store, run: Run, held: ExitStack) -> None:
    """Shards that start together share it, so only the first of them on this node may replace it."""
    launch, users = run.launch, run.job.root / ".locks" / f"checkpoint-{run.checkpoint.name}"
    start = f"{launch.job} {launch.count} {launch.gathering.port}" if launch.gathering else str(launch.grant)
    with lock(users.with_suffix(".fetching")):
        alone = try_lock(users)
        if alone or users.read_text() != start:
            with alone or lock(users):
                users.write_text("")
                _afresh(store, "/checkpoint", run.checkpoint)
                users.write_text(start)
        held.enter_context(lock(users, fcntl.LOCK_SH))


def _own_files(store: Store, run: Run) -> None:
    """What an earlier run left, wherever that was."""
    log = run.job.log(run.launch.number)
    remove(run.files.root, log)
    _afresh(store, "/outputs", run.files.outputs)
    store.get_file("/details", run.files.details, run.job.root)
    store.get_file("/log", log, run.job.root)


def _afresh(store: Store, route: str, folder: Path) -> None:
    remove(folder)
    folder.mkdir(parents=True)
    store.get_folder(route, folder)
