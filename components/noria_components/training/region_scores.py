"""How a finished model does in each region, and which model answers there."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from noria_components.tables.wording import counted, quoted
from noria_components.training.evaluation import Answers
from noria_components.training.examples import Examples
from noria_components.training.judge import Judge
from noria_components.training.measure import signed
from noria_components.training.region_records import Outcome, RegionScore, RegionScores
from noria_components.training.region_search import Contest
from noria_components.training.regions import Region


def score_regions(
    column: str,
    regions: Sequence[Region],
    contests: Sequence[Contest],
    examples: Examples,
    answers: Answers,
    judge: Judge,
) -> RegionScores:
    """`answers` are the model's to all test rows."""

    def score(value: str | None, train_rows: int, tested: NDArray[np.bool_], **more: object) -> RegionScore:
        own = replace(answers, truth=answers.truth[tested], predicted=answers.predicted[tested])
        test = own.value(judge.metric, judge.in_shares) if tested.any() else math.nan
        counts = {"train_rows": train_rows, "test_rows": len(own.truth)}
        return RegionScore.model_validate(
            {"value": value, "test": test if math.isfinite(test) else None, **counts, **more}
        )

    by_rank, cells, scores = {one.region.rank: one for one in contests}, examples.test[column], []
    for region in regions:
        found: dict[str, object] = {"outcome": Outcome.UNTRIED if region.folds else Outcome.SMALL}
        if contest := by_rank.get(region.rank):
            found = {
                "outcome": Outcome.OWN if contest.won else Outcome.NO_BETTER,
                "general": signed(judge.metric, contest.general_loss),
                "regional": signed(judge.metric, contest.loss),
            }
        scores.append(score(region.value, len(region.rows), cells.isin([region.cell]).to_numpy(), **found))
    others = ~cells.isin([region.cell for region in regions]).to_numpy()
    if (rest := len(examples.train) - sum(one.train_rows for one in scores)) or others.any():
        scores.append(score(None, rest, others, outcome=Outcome.SMALL))
    return RegionScores(column=column, metric=judge.metric, regions=tuple(scores))


def region_warnings(scores: RegionScores) -> list[str]:
    outcomes, column = [one.outcome for one in scores.regions], quoted(scores.column)
    if untried := outcomes.count(Outcome.UNTRIED):
        return [f"No model could be fitted in time for {counted(untried, 'value')} of {column}."]
    return [] if Outcome.OWN in outcomes else [f"No value of {column} got a model of its own."]
