"""bike_sharing's second year, month by month, with each month's truth arriving at the end of the next.

Three models answer it: the first one, frozen; one retrained on all known truth every month; and the loop's,
which is retrained only on an alarm, and replaced only through the gate.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.figures import Figure, at_least
from noria_components.drift.accuracy import errors_of, has_dropped
from noria_components.drift.detector import Detector
from noria_components.drift.sampling import sample_of
from noria_components.gating.paired import blocks_of, compare
from noria_components.gating.records import SIGNIFICANCE
from noria_components.runtime import Model, load_model
from noria_components.runtime.answers import Answer
from noria_components.tables.items import key_columns
from noria_components.tables.reading import read_table
from noria_components.tables.schema import Goal
from noria_components.tables.splits import cut_for_goal, split_table
from noria_components.tables.table import Table
from noria_components.training.evaluation import evaluate, rows_of
from noria_components.training.options import Options
from noria_components.training.records import TrainingResult
from noria_components.training.training import train
from noria_core.states import Origin
from noria_pipelines.runs.admission import admitted, spec_for
from noria_pipelines.runs.records import RunRequest

_TARGET, _TIME = "cnt", "dteday"
_GOAL = Goal(target=_TARGET, time=_TIME, drop=("casual", "registered"))
_FIRST_MONTHS = 12


@dataclass(frozen=True)
class _Version:
    model: Model
    result: TrainingResult
    table: Table
    items: pd.DataFrame
    folder: Path


def _trained(
    table: Table, folder: Path, budget_s: float, goal: Goal, last: _Version | None = None
) -> _Version:
    goal, check = admitted(table, goal, Options())
    table, items = split_table(table, goal, key_columns(table, goal))
    if last:
        # The loop's rows come from the prediction log.
        is_logged = table.frame[_TIME].dt.year > table.frame[_TIME].dt.year.min()
        origin = np.where(is_logged, Origin.TRUTH.value, Origin.FILE.value)
        items = cut_for_goal(table, goal, items.assign(request=items["item"].where(is_logged), origin=origin))
    earlier = last.result.best_settings() if last else {}
    spec = spec_for(goal, check, RunRequest(budget=budget_s), earlier=earlier)
    result = train(
        table, items, spec, outputs=folder, checkpoint=folder / "search", on_progress=lambda _: None
    )
    return _Version(load_model(folder / "model"), result, table, items, folder / "model")


class _Loop:
    def __init__(self, first: _Version, scratch: Path, budget_s: float) -> None:
        self._last, self._scratch, self._budget_s = first, scratch, budget_s
        sent = {column.name for column in first.model.manifest.inputs} | {_TARGET, _TIME}
        # As in the product, the loop's versions keep to the inputs that callers send.
        self._goal = _GOAL.model_copy(update={"drop": tuple(sorted(set(first.table.frame) - sent))})
        self.cycles = self.promotions = 0
        self._publish(first)

    def answer(self, month: pd.DataFrame) -> list[Answer]:
        """A month is one window. Its accuracy is known one window later."""
        rows, tested = rows_of(month), self._live.result.test
        answers, number = self._live.model.predict(rows), len(self._answered) + 1
        self._alarm |= bool(self._detector.judge(rows, answers, number).drifted)
        if self._answered:
            self._alarm |= bool(has_dropped("mae", errors_of("mae", self._answered[-1]), tested, number - 1))
        self._answered.append(list(zip(answers, month[_TARGET], strict=True)))
        return answers

    def turn(self, known: Table) -> None:
        if not self._alarm or len(known.frame) == len(self._last.table.frame):
            return
        self.cycles += 1
        folder = self._scratch / f"loop-{self.cycles}"
        self._last = new = _trained(known, folder, self._budget_s, self._goal, self._last)
        learned = self._live.items["item"][self._live.items["split"] != "test"]
        fresh = (new.items["split"] == "test") & ~new.items["item"].isin(learned)
        rows, like = new.table.frame[fresh], new.result.test
        sheets = [evaluate(one.model, rows, _TARGET, like) for one in (new, self._live)]
        if compare(*sheets, blocks_of(new.items["group"][fresh], rows[_TIME])).p_better < SIGNIFICANCE:
            self.promotions += 1
            self._publish(new)

    def _publish(self, version: _Version) -> None:
        sample = sample_of(version.model.manifest, version.table, version.items)
        self._live, self._detector, self._alarm = version, Detector(version.folder, sample), False
        self._answered: list[list[tuple[Answer, float]]] = []


def _rmse(errors: list[float]) -> float:
    return float(np.sqrt(np.mean(np.square(errors))))


def measure(data: Path, scratch: Path, months: int = 12, budget_s: float = 8) -> list[Figure]:
    whole = read_table(data / "tables" / "bike_sharing.csv", goal=_GOAL)
    month = whole.frame[_TIME].dt.to_period("M").factorize(sort=True)[0]

    def before(end: int) -> Table:
        return replace(whole, frame=whole.frame[month < end])

    frozen = monthly = _trained(before(_FIRST_MONTHS), scratch / "first", budget_s, _GOAL)
    loop = _Loop(frozen, scratch, budget_s)
    errors: dict[str, list[float]] = {"frozen": [], "monthly": [], "loop": []}
    for now in range(_FIRST_MONTHS, _FIRST_MONTHS + months):
        if now - 1 > _FIRST_MONTHS:
            monthly = _trained(before(now - 1), scratch / f"monthly-{now}", budget_s, _GOAL)
            loop.turn(before(now - 1))
        calls = whole.frame[month == now]
        answers = {
            "frozen": frozen.model.predict(rows_of(calls)),
            "monthly": monthly.model.predict(rows_of(calls)),
        }
        for name, given in (answers | {"loop": loop.answer(calls)}).items():
            errors[name].extend([one["value"] for one in given] - calls[_TARGET])
        latest = ", ".join(f"{name} {_rmse(found[-len(calls) :]):.0f}" for name, found in errors.items())
        print(f"Month {now + 1}: {latest}. {loop.promotions} of {loop.cycles} cycles promoted.", flush=True)
    rmse = {name: _rmse(found) for name, found in errors.items()}
    removed = (rmse["frozen"] - rmse["loop"]) / (rmse["frozen"] - rmse["monthly"])
    return [
        *(Figure(f"replay: RMSE, {name}", value) for name, value in rmse.items()),
        Figure("replay: the loop's cycles", loop.cycles),
        Figure("replay: its promotions", loop.promotions),
        at_least("replay: share of the frozen model's excess error that the loop removes", removed, 0.5),
    ]
