"""Tries the algorithms on the validation stretch, blends the best trials, and has them learn again."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from optuna import Trial
from optuna.trial import FixedTrial

from noria_components.forecasting.boosting import Boosting
from noria_components.forecasting.filters import Autoregression, SeasonalNaive, Smoothing, Theta
from noria_components.forecasting.learner import Effort, Learner
from noria_components.forecasting.origins import Lessons
from noria_components.forecasting.scoring import Judge
from noria_components.runtime.arrays import load_arrays, save_arrays
from noria_components.runtime.forecasting.blend import weighted
from noria_components.runtime.forecasting.members import open_member
from noria_components.runtime.manifest import Matrix
from noria_components.training.hardware import thread_count
from noria_components.training.records import TrainingSpec, TrialSummary
from noria_components.training.study import Contender, Study

_KEPT_TRIALS = 3
_BLEND_ROUNDS = 12
_LEAST_GAIN = 0.001
# One fit's share of the budget.
_FIT_SHARE = 0.1
_ROWS_A_SECOND, _FEWEST_ROWS, _MOST_ROWS = 1_000, 20_000, 1_000_000
# Importing torch takes seconds, and cannot be cut short.
_LSTM_BUDGET_S = 20.0


@dataclass(frozen=True, eq=False)
class Candidate:
    trial: TrialSummary
    learner: Learner
    content: bytes
    values: Matrix  # Its forecasts on the validation stretch.
    fit_s: float
    weight: float = 0.0


class Search:
    def __init__(self, study: Study, spec: TrainingSpec, validation: Lessons, judge: Judge) -> None:
        self._study, self._spec, self._validation, self._judge = study, spec, validation, judge
        self._layout = validation.windows.layout
        learners: list[Learner] = [
            SeasonalNaive(self._layout),
            Smoothing(),
            Autoregression(),
            Theta(),
            Boosting(),
        ]
        named = spec.options.algorithms
        if "lstm" in named or (not named and spec.budget_s >= _LSTM_BUDGET_S):
            from noria_components.forecasting.lstm import Lstm

            learners.append(Lstm())
        self._learners = {learner.name: learner for learner in learners}

    def run(self, lessons: Lessons, reserve_s: float) -> None:
        self._study.search(
            [
                Contender(
                    one.name, partial(self._try, one, lessons), one.starts(self._layout), one.most_trials
                )
                for one in self._learners.values()
            ],
            reserve_s,
        )

    def blend(self, refit_s: float) -> list[Candidate]:
        """Add trials greedily, some more than once, while the loss falls and they can be refitted in time."""
        candidates = [
            self._candidate(trial) for trial in self._study.ranked if self._file(trial.number).exists()
        ]
        chosen = Counter(candidates[:1])
        best, least = chosen.copy(), self._loss(chosen)
        for _ in range(_BLEND_ROUNDS):
            left_s = refit_s - sum(one.fit_s for one in chosen)
            options = [chosen + Counter([one]) for one in candidates if one in chosen or one.fit_s < left_s]
            loss, chosen = min(((self._loss(one), one) for one in options), key=lambda pair: pair[0])
            if loss < (1 - _LEAST_GAIN) * least:
                best, least = chosen, loss
        return [replace(one, weight=count / best.total()) for one, count in best.most_common()]

    def values_of(self, members: Sequence[Candidate]) -> Matrix:
        return weighted(self._validation.windows, ((one.weight, one.values) for one in members))

    def refit(self, members: Sequence[Candidate], lessons: Lessons, deadline: float) -> list[Candidate]:
        """A member that would not be ready by the deadline stays as it is."""
        refitted = []
        for member in members:
            if member.fit_s < max(deadline - time.monotonic(), 0.05):
                params = member.learner.suggest(FixedTrial(member.trial.params), self._layout)  # type: ignore[arg-type]
                effort = self._effort(max(deadline - time.monotonic(), 1.2 * member.fit_s))
                member = replace(member, content=member.learner.fit(params, lessons, effort))
            refitted.append(member)
        return refitted

    def _try(self, learner: Learner, lessons: Lessons, trial: Trial, number: int) -> float:
        params, began = learner.suggest(trial, self._layout), time.monotonic()
        allowed_s = min(_FIT_SHARE * self._spec.budget_s, 0.7 * self._study.left_s)
        content = learner.fit(params, lessons, self._effort(allowed_s))
        fit_s = time.monotonic() - began
        values = open_member(learner.format, content)(self._validation.windows)
        loss = self._judge.loss(weighted(self._validation.windows, [(1.0, values)]))
        rivals = [one for one in self._study.ranked if one.algorithm == learner.name]
        if np.isfinite(values).all() and (
            len(rivals) < _KEPT_TRIALS or loss < (rivals[_KEPT_TRIALS - 1].score or 0)
        ):
            kept = save_arrays(content=np.frombuffer(content, dtype=np.uint8), values=values, fit_s=fit_s)
            self._file(number).write_bytes(kept)
            for rival in rivals[_KEPT_TRIALS - 1 :]:
                self._file(rival.number).unlink(missing_ok=True)
        return loss if np.isfinite(values).all() else np.nan

    def _effort(self, allowed_s: float) -> Effort:
        ends = time.monotonic() + allowed_s

        def time_is_up() -> bool:
            self._study.tick()
            return time.monotonic() > ends

        rows = int(np.clip(_ROWS_A_SECOND * self._spec.budget_s, _FEWEST_ROWS, _MOST_ROWS))
        return Effort(self._spec.seed, thread_count(), rows, time_is_up)

    def _loss(self, counts: Counter[Candidate]) -> float:
        shares = ((count / counts.total(), one.values) for one, count in counts.items())
        return self._judge.loss(weighted(self._validation.windows, shares))

    def _candidate(self, trial: TrialSummary) -> Candidate:
        kept = load_arrays(self._file(trial.number).read_bytes())
        learner = self._learners[trial.algorithm]
        return Candidate(trial, learner, kept["content"].tobytes(), kept["values"], float(kept["fit_s"]))

    def _file(self, number: int) -> Path:
        return self._study.folder / f"trial-{number}.npz"
