"""A shard beyond the first only runs trials, and publishes them for shard 0."""

from contextlib import suppress

import pandas as pd

from noria_components.tables.table import Table
from noria_components.training.records import TrainingSpec
from noria_components.training.searcher import Searcher, Surroundings
from noria_components.training.team import Dismissed


def help_search(table: Table, items: pd.DataFrame, spec: TrainingSpec, around: Surroundings) -> int:
    """Go on until shard 0 takes no more, or for one budget at most. Returns how many trials it has run."""
    searcher = Searcher(table, items, spec, around)
    if (team := searcher.team) is None:
        return 0

    def tick() -> None:
        searcher.reporter.tick()
        if team.dismissed:
            raise Dismissed

    with suppress(Dismissed), searcher.searched(tick):
        pass
    searcher.reporter.report()
    return len(searcher.journal.own_trials)
