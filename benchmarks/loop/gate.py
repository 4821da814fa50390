"""How often the gate promotes a challenger that is truly equal, and one better by three standard errors.

On each table, boosted trees and a linear model answer every row without having learned it. Those rows are the
population. One of the two is then blurred with its answers to other rows until the true gain is as asked. A
trial draws as many rows as the table has test rows, and the two models take turns as the challenger. It is
judged in the blocks of test rows, and again in the fewer that logged or timed rows get.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor
from scipy.optimize import brentq
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, cross_val_predict

from benchmarks.automl.tables import Case, read_cases
from benchmarks.figures import Figure, at_least, at_most
from noria_components.gating.paired import blocks_of, compare
from noria_components.tables.items import TEST_PERCENT
from noria_components.training.evaluation import Answers
from noria_components.training.metrics import SMALLEST_PROBABILITY
from noria_components.training.records import TrainingResult
from noria_pipelines.gating.records import Evidence, Policy
from noria_pipelines.gating.verdicts import verdict_on
from noria_pipelines.runs.records import Comparison

TRIALS = 200
MOST_LEVELS, MOST_WORDS, TEXT_FROM = 50, 200, 100


@dataclass(frozen=True)
class Population:
    classes: tuple[str, ...]
    truth: np.ndarray
    trees: np.ndarray
    linear: np.ndarray

    @property
    def tested(self) -> int:
        return len(self.truth) * TEST_PERCENT // 100

    def losses(self, predicted: np.ndarray) -> np.ndarray:
        if not self.classes:
            return (predicted[:, 0] - self.truth) ** 2
        return -np.log(predicted[np.arange(len(predicted)), self.truth].clip(SMALLEST_PROBABILITY))

    def apart_by(self, ours: np.ndarray, theirs: np.ndarray, errors: float) -> list[np.ndarray]:
        """The two, with ours truly better by so many standard errors of a trial's mean loss."""
        others = np.random.default_rng(0).permutation(len(ours))

        def blurred(blur: float) -> list[np.ndarray]:
            parts = zip((ours, theirs), (max(0, -blur), max(0, blur)), strict=True)
            return [(1 - part) * one + part * one[others] for one, part in parts]

        def excess(blur: float) -> float:
            first, second = map(self.losses, blurred(blur))
            return (second - first).mean() - errors * (second - first).std() / np.sqrt(self.tested)

        return blurred(brentq(excess, -1, 1))

    def promoted(self, pair: list[np.ndarray], random: np.random.Generator) -> list[bool]:
        rows = random.integers(len(self.truth), size=self.tested)
        ours, theirs = (Answers(self.classes, self.truth[rows], one[rows]).sheet() for one in pair)
        places = pd.Series(range(len(rows)))
        tests = (compare(ours, theirs, blocks_of(places, times)) for times in (None, places))
        result = TrainingResult.model_construct(test=ours.scores, baseline=theirs.scores)
        against = Comparison(version=1, ours=ours.scores, theirs=theirs.scores)
        return [verdict_on(result, against, Evidence(test=test), Policy()).promoted for test in tests]


def population_of(case: Case) -> Population:
    frame = pd.concat([case.known, case.held])
    target = frame.pop(case.entry["target"]).str.strip()
    numbers = frame.apply(pd.to_numeric, errors="coerce")
    numbers = numbers.loc[:, numbers.notna().mean() > 0.9]
    levels = frame.drop(columns=numbers.columns)
    parts = [((numbers - numbers.mean()) / numbers.std()).fillna(0)]
    parts += [
        pd.get_dummies(cells, dtype=float) for _, cells in levels.items() if cells.nunique() <= MOST_LEVELS
    ]
    words = CountVectorizer(max_features=MOST_WORDS, binary=True)
    texts = (cells.fillna("") for _, cells in levels.items() if cells.str.len().mean() > TEXT_FROM)
    parts += [words.fit_transform(cells).toarray() for cells in texts]
    features, folds = np.column_stack(parts), KFold(3, shuffle=True, random_state=0)
    boosting = {"n_estimators": 60, "num_leaves": 8, "n_jobs": 1, "verbose": -1}
    if case.entry["task"] == "regression":
        truth, models = target.astype(float).to_numpy(), (LGBMRegressor(**boosting), Ridge())
        return Population(
            (), truth, *(cross_val_predict(one, features, truth, cv=folds)[:, None] for one in models)
        )
    truth, classes = target.factorize(sort=True)
    models = LGBMClassifier(**boosting), LogisticRegression(max_iter=300)
    chances = (cross_val_predict(one, features, truth, cv=folds, method="predict_proba") for one in models)
    return Population(tuple(classes), truth, *chances)


def measure(data: Path, scratch: Path) -> list[Figure]:
    figures, random = [], np.random.default_rng(0)
    for case in read_cases(data):
        known = population_of(case)
        shares = []
        for errors in (0, 3):
            pairs = [
                known.apart_by(*two, errors)
                for two in ((known.trees, known.linear), (known.linear, known.trees))
            ]
            shares.append(100 * np.mean([known.promoted(pairs[at % 2], random) for at in range(TRIALS)], 0))
        for rows, equal, better in zip(("test rows", "rows in time"), *shares, strict=True):
            name = f"{case.name}, {known.tested:,} {rows}"
            figures += [
                at_most(f"{name}: equal challengers promoted, %", equal, 8),
                at_least(f"{name}: those 3 standard errors better, %", better, 80),
            ]
    return figures
