"""`noria train --kind recommendation` on the film ratings, against the most-popular list."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.figures import Figure, at_least
from noria_components.recommendation.evaluation import MOST_POPULAR, Exam
from noria_components.recommendation.interactions import Interactions
from noria_components.runtime import load_model
from noria_components.tables.items import key_columns
from noria_components.tables.reading import read_table
from noria_components.tables.splits import split_table
from noria_components.training.records import TrainingSpec
from noria_pipelines.local.training import train_locally
from noria_pipelines.runs.records import RunRequest

REQUEST = RunRequest(kind="recommendation", time="timestamp", budget=600)


def measure(data: Path, scratch: Path) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        ratings, films = (pd.read_csv(data / "ratings" / name) for name in ("ratings.csv", "movies.csv"))
        file, out = Path(scratch, "ratings.csv"), Path(scratch, "model")
        ratings.merge(films[["movieId", "genres"]]).to_csv(file, index=False)
        result = train_locally(file, out, REQUEST, None, lambda note: None, lambda progress: None)
        yield Figure("recommendation: NDCG@10", result.test.value)
        yield Figure("recommendation: NDCG@10 of the most-popular list", result.baseline.value)
        yield at_least("recommendation: the ratio of the two", result.test.value / result.baseline.value, 1.2)
        yield from context(file, out)


def context(file: Path, folder: Path) -> Iterator[Figure]:
    table, model = read_table(file, goal=(goal := REQUEST.goal())), load_model(folder)
    items = split_table(table, goal, key_columns(table, goal))[1]
    spec = TrainingSpec(target=None, kind=goal.kind, inputs=tuple(table.frame), time=goal.time, budget_s=1)
    rows, ranker = Interactions.of(table, items, spec), model.predictor.ranker(tested=True)
    exam, blind = (Exam.of(rows, rows.trained, len(rows.rows), known=known) for known in (0.5, 0))
    yield Figure("recommendation: test users", len(exam.cases))
    yield Figure(
        "recommendation: NDCG@10 of the trending list", exam.sheet(ranker, {"trending": 1}).scores.value
    )
    ours, popular = (blind.sheet(ranker, weights).scores.value for weights in (None, MOST_POPULAR))
    yield Figure("recommendation: with nothing known after the cut, NDCG@10", ours)
    yield Figure("recommendation: with nothing known after the cut, the most-popular list", popular)
    yield Figure(
        "recommendation: those of its users who are new", sum(not len(one.seen) for one in blind.cases)
    )
    asked, began = [{"userId": user} for user in rows.user_ids], time.process_time()
    model.predict(asked)
    yield Figure(
        "recommendation: CPU time of one list, ms", 1000 * (time.process_time() - began) / len(asked)
    )
