"""Files that did not reach the store. They are the only copy, so the node keeps them for a week."""

import time
from pathlib import Path

from noria_core.home import Home
from noria_core.jobs import regular
from noria_core.removal import remove
from noria_plugins.engines import Run
from noria_plugins.nodes.state import jobs_home

KEPT_S = 7 * 24 * 3600


def keep(run: Run, folder: Path, name: str) -> Path:
    """The folder itself stays, for a keeper that takes over and tries again."""
    launch = run.launch
    kept = _root(run.home) / f"job-{launch.job}-grant-{launch.grant}-{name}"
    remove(kept)
    kept.mkdir(parents=True)
    regular.link_files(folder, kept)
    return kept


def sweep(home: Home) -> None:
    remove(*(kept for kept in _root(home).glob("*") if time.time() - kept.stat().st_mtime > KEPT_S))


def _root(home: Home) -> Path:
    return jobs_home(home, remote=True).root / "unsent"
