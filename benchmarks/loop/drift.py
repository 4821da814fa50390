"""False alarms on healthy traffic, and two real shifts, through the monitor's detector and its defaults.

Half of each table is traffic. The other half is the dataset: a model learns from 85% of it, once, and the
test rows and the traffic are dealt afresh until there are 200 windows. No window shares a row with its
reference or with another of its deal. Each has truth, and is judged as a version's first: the largest risk.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.automl.command import train
from benchmarks.figures import Figure, at_least, at_most
from noria_components.drift.accuracy import errors_of, has_dropped, metric_of
from noria_components.drift.detector import Detector
from noria_components.drift.records import Aspect, Findings
from noria_components.drift.sampling import sample_of
from noria_components.runtime import Model
from noria_components.tables.items import TEST_PERCENT, key_columns, split_names
from noria_components.tables.reading import read_table
from noria_components.tables.schema import CLASSIFICATION, REGRESSION, Goal
from noria_components.tables.splits import split_table
from noria_components.tables.table import Table
from noria_components.training.evaluation import class_names, evaluate, rows_of
from noria_pipelines.monitoring.records import Watch

WINDOWS, ROWS, BUDGET_S = 200, Watch().window, 3
CALENDAR = ("instant", "dteday", "yr", "mnth", "season")


@dataclass(frozen=True)
class Version:
    folder: Path
    model: Model
    target: str

    @classmethod
    def learned(cls, frame: pd.DataFrame, goal: Goal, folder: Path) -> "Version":
        frame.to_parquet(file := folder.with_suffix(".parquet"), index=False)
        asked = ("--target", goal.target, "--kind", goal.kind, "--algorithm", "lightgbm")
        return cls(folder, train(file, folder, *asked, "--budget", str(BUDGET_S)).model, goal.target)


class Watcher:
    def __init__(self, version: Version, frame: pd.DataFrame, is_test: Any) -> None:
        items = pd.DataFrame({"item": frame.index, "split": split_names(is_test)})
        self._version = version
        self._detector = Detector(version.folder, sample_of(version.model.manifest, Table(frame, ()), items))
        self._tested = evaluate(version.model, frame[is_test], version.target).scores

    def judge(self, window: pd.DataFrame, ignore: tuple[str, ...] = ()) -> tuple[Findings, bool]:
        """The findings, and whether accuracy has dropped."""
        model, truth, metric = self._version.model, window[self._version.target], metric_of(self._tested)
        answers = model.predict(rows := rows_of(window[[column.name for column in model.manifest.inputs]]))
        errors = errors_of(
            metric, zip(answers, class_names(truth) if model.manifest.classes else truth, strict=True)
        )
        return self._detector.judge(rows, answers, ignore=ignore), bool(
            has_dropped(metric, errors, self._tested)
        )


def read(data: Path, name: str, entry: dict[str, Any]) -> tuple[Table, Goal]:
    goal = Goal(target=entry["target"], kind=REGRESSION if entry["task"] == "regression" else CLASSIFICATION)
    table = read_table(data / "tables" / entry["file"], goal=goal)
    columns = tuple(column for column in table.columns if column.name not in entry["drop"])
    return Table(table.frame[[column.name for column in columns]], columns, name=name), goal


def healthy(table: Table, goal: Goal, scratch: Path) -> Iterator[tuple[Findings, bool]]:
    frame, random = table.frame, np.random.default_rng(0)
    tests, order = len(frame) // 2 * TEST_PERCENT // 100, random.permutation(len(frame))
    learned, others = np.split(order, [len(frame) // 2 - tests])
    version = Version.learned(frame.iloc[learned], goal, scratch / table.name)
    # As in a dataset, a copy of a training row is never a test row. Traffic may hold such copies.
    groups = split_table(table, goal, key_columns(table, goal))[1]["group"]
    is_copy = groups.isin(groups.iloc[learned]).to_numpy()
    while True:
        dealt = random.permutation(others)
        tested = dealt[~is_copy[dealt]][:tests]
        dataset, traffic = np.sort(np.r_[learned, tested]), dealt[~np.isin(dealt, tested)]
        watcher = Watcher(version, frame.iloc[dataset], np.isin(dataset, tested))
        for at in range(0, len(traffic) - ROWS + 1, ROWS):
            yield watcher.judge(frame.iloc[traffic[at : at + ROWS]])


def watching(table: Table, goal: Goal, is_known: pd.Series, folder: Path) -> Watcher:
    """With the split that `noria train` makes of the same rows."""
    version = Version.learned(table.frame[is_known], goal, folder)
    known = read_table(folder.with_suffix(".parquet"), goal=goal)
    items = split_table(known, goal, key_columns(known, goal))[1]
    return Watcher(version, known.frame, (items["split"] == "test").to_numpy())


def shifted(name: str, watcher: Watcher, window: pd.DataFrame, telling: tuple[str, ...]) -> list[Figure]:
    """The answers depend on the `telling` columns, so only inputs count where those are ignored."""
    (found, dropped), (blind, _) = watcher.judge(window), watcher.judge(window, telling)
    others = [shift.name for shift in blind.drifted if shift.aspect is not Aspect.OUTPUT]
    print(f"{name}: {[(shift.name, shift.distance) for shift in found.drifted]}", flush=True)
    return [
        at_least(f"{name}: signals that drift", len(found.drifted), 1),
        at_least(f"{name}: inputs that drift, but for {', '.join(telling)}", len(others), 1),
        Figure(f"{name}: accuracy alarm", dropped),
    ]


def measure(data: Path, scratch: Path) -> list[Figure]:
    index = json.loads((data / "tables/index.json").read_bytes())
    tables, figures = {name: read(data, name, entry) for name, entry in index.items()}, []
    for name, (table, goal) in tables.items():
        judged = list(islice(healthy(table, goal, scratch), WINDOWS))
        alarms = sum(bool(found.drifted) or dropped for found, dropped in judged)
        print(f"{name}: {alarms} alarms, {sum(dropped for _, dropped in judged)} on accuracy", flush=True)
        figures.append(at_most(f"{name}: false alarms in {WINDOWS} windows, %", 100 * alarms / WINDOWS, 2))
    (bikes, rentals), (adults, income) = tables["bike_sharing"], tables["adult"]
    is_first, is_young = (
        bikes.frame["yr"].astype(float) == 0,
        adults.frame["age"] <= adults.frame["age"].median(),
    )
    first_year = watching(bikes, rentals, is_first, scratch / "first-year")
    younger = watching(adults, income, is_young, scratch / "younger")
    found, dropped = first_year.judge(bikes.frame[~is_first].sample(ROWS, random_state=0))
    return [
        *figures,
        *shifted("bike_sharing, year two", first_year, bikes.frame[~is_first][:ROWS], CALENDAR),
        Figure("bike_sharing, random rows of year two: signals that drift", len(found.drifted)),
        Figure("bike_sharing, random rows of year two: accuracy alarm", dropped),
        *shifted("adult, the older half", younger, adults.frame[~is_young][:ROWS], ("age",)),
    ]
