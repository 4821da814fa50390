"""Built environments that are half made, or that nothing has used for a week."""

from collections.abc import Iterator
from functools import partial

from noria_core import cache
from noria_core.home import Home
from noria_core.jobs.folders import JOB_ENVIRONMENTS
from noria_pipelines.upkeep.garbage.waste import Waste, measure


def unused_environments(home: Home) -> Iterator[Waste]:
    for parent in (
        home.environments,
        home.run / "guests",
        *home.root.glob(f"workspaces/*/{JOB_ENVIRONMENTS}"),
    ):
        for folder in cache.unused(parent):
            yield Waste("environments", folder, measure(folder)[0], partial(cache.drop, folder))
