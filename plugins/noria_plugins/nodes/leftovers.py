"""Frees a remote node's disk of what no shard needs. The artefact store keeps the originals."""

import os
from contextlib import AbstractContextManager
from typing import Any

from noria_core import cache
from noria_core.home import Home
from noria_core.jobs.folders import JOB_ENVIRONMENTS, dataset_folder, job_folder
from noria_core.removal import remove
from noria_plugins.nodes import unsent
from noria_plugins.nodes.state import grants_folder, grants_in, jobs_home


def clear_leftovers(home: Home, no_starts: AbstractContextManager[Any]) -> None:
    copies = jobs_home(home, remote=True)
    bin_, workspaces = copies.root / "bin", [copies.workspace(name) for name in copies.workspaces()]
    bin_.mkdir(parents=True, exist_ok=True)
    # Deleting can take long, so folders are only moved while starts are held up.
    with no_starts:
        orders = [folder.order() for folder in grants_in(grants_folder(home, remote=True)).values()]
        needed = {job_folder(order.workspace, order.launch.key).root for order in orders if order}
        for workspace in workspaces:
            for job in set(job_folder(workspace, "any").root.parent.glob("*")) - needed:
                job.rename(bin_ / os.urandom(8).hex())
    remove(*bin_.iterdir())
    unsent.sweep(home)
    for workspace in workspaces:
        cache.sweep(dataset_folder(workspace, "any").parent)
        cache.sweep(workspace / JOB_ENVIRONMENTS)
