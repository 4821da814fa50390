"""Scores lists against what users went on to like.

All rows after a cut in time are held out. A user's earlier half of them is known, as live feedback would be,
and the likes of the later half are to be found. No user's list knows another's held-out rows.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from noria_components.gating.sheets import Sheet
from noria_components.recommendation.interactions import Interactions
from noria_components.runtime import Model
from noria_components.runtime.recommendation import Predictor
from noria_components.runtime.recommendation.ranking import Places, Ranker, Weights, Wish
from noria_components.tables.table import Table
from noria_components.training.records import Scores, TrainingSpec
from noria_core.errors import Refusal

METRIC = "ndcg_at_10"
MOST_POPULAR = {"popular": 1.0}

_GAINS = 1 / np.log2(np.arange(2, 12))


@dataclass(frozen=True, eq=False)
class Case:
    """Of one user. Items have the table's numbers."""

    liked: Places
    seen: Places
    wanted: Places
    row: int  # The first of the later half, in the table.


@dataclass(frozen=True, eq=False)
class Exam:
    cases: list[Case]

    @classmethod
    def of(cls, data: Interactions, cut: int, end: int, most: int = 2000, known: float = 0.5) -> Self:
        """On the rows from `cut` to `end`, of up to `most` users."""
        users = np.random.default_rng(0).permutation(np.unique(data.users[cut:end]))[:most]
        cases = []
        for rows in data.by_user(np.flatnonzero(np.isin(data.users[:end], users))):
            earlier = int((rows < cut).sum())
            past, later = np.split(rows, [earlier + int(known * (len(rows) - earlier))])
            if len(wanted := np.setdiff1d(data.items[later[data.liked[later]]], data.items[past])):
                past = data.latest(past)
                cases.append(
                    Case(data.items[past[data.liked[past]]], data.items[past], wanted, data.rows[later[0]])
                )
        return cls(cases)

    def sheet(self, ranker: Ranker, weights: Weights | None = None, places: Places | None = None) -> Sheet:
        """`places` has the ranker's number for each of the table's items, or -1, where the two differ."""
        if not self.cases:
            raise Refusal("No user likes a new item in the test rows, so no list can be scored. Add rows.")
        found = np.array([_marks(case, ranker, weights, places) for case in self.cases])
        values = dict(zip((METRIC, "recall_at_10"), found.mean(axis=0).tolist(), strict=True))
        scores = Scores(metric=METRIC, values=values, rows=sum(len(case.wanted) for case in self.cases))
        return Sheet(
            scores, np.array([case.row for case in self.cases]), lambda kept: float(found[kept, 0].mean())
        )


def _marks(case: Case, ranker: Ranker, weights: Weights | None, places: Places | None) -> tuple[float, float]:
    """NDCG and recall. An item that the model has never met counts as missed."""
    parts = (items if places is None else places[items] for items in (case.liked, case.seen, case.wanted))
    liked, seen, wanted = (items[(items >= 0) & (items < ranker.count)] for items in parts)
    hits = np.isin(ranker.rank(Wish(liked, seen, weights=weights, count=len(_GAINS)))[0], wanted)
    return _GAINS[: len(hits)] @ hits / _GAINS[: len(case.wanted)].sum(), hits.sum() / len(case.wanted)


def evaluate(model: Model, table: Table, items: pd.DataFrame, spec: TrainingSpec) -> Sheet:
    """Unless the test rows are all later than its data, a model ranks as before it learned its own."""
    if not isinstance(predictor := model.predictor, Predictor):
        raise Refusal("The model recommends nothing.")
    data, settings = Interactions.of(table, items, spec), predictor.settings
    is_new = settings.end is not None and bool((data.times[data.trained :] > settings.end).all())
    places = pd.Index(settings.items).get_indexer(pd.Index(data.item_ids))
    return Exam.of(data, data.trained, len(data.rows)).sheet(
        predictor.ranker(tested=not is_new), None, places
    )
