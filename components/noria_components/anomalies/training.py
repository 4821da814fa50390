"""Searches detectors, blends those that complete each other, and sets the threshold from the alarm rate."""

import math
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from optuna.trial import BaseTrial, FixedTrial

from noria_components.anomalies.bench import Bench
from noria_components.anomalies.checking import ALARM_RATE
from noria_components.anomalies.evaluation import series_in, tested
from noria_components.anomalies.quality import METRIC, choose, curve_of, scaled
from noria_components.anomalies.series_bench import SeriesBench
from noria_components.points.cells import columns_of, held_out, manifest_for
from noria_components.runtime.anomalies.predictor import (
    ANOMALY,
    NORMAL,
    SETTINGS_FILE,
    SHARED_FILE,
    Settings,
    detector_file,
)
from noria_components.runtime.anomalies.rarity import blend
from noria_components.runtime.arrays import save_arrays
from noria_components.runtime.manifest import Head, Matrix
from noria_components.tables.schema import ColumnType
from noria_components.tables.table import Table
from noria_components.training.records import (
    Diagnostics,
    MemberSummary,
    Scores,
    TrainingResult,
    TrainingSpec,
    TrialSummary,
)
from noria_components.training.study import Contender, Study
from noria_components.training.surroundings import Surroundings

_TRIALS = 24
_CANDIDATES = 12
_RESERVE_S, _RESERVE_SHARE = 2.0, 0.2
_GUARDS_SHARE = 0.75
_TOO_MANY = 3


def train(
    table: Table, items: pd.DataFrame, spec: TrainingSpec, outputs: Path, around: Surroundings
) -> TrainingResult:
    study, learning = Study.of_table(table, items, spec, around, METRIC), ~held_out(items)
    bench: Bench
    if ordered := series_in(table, spec):
        bench = SeriesBench(table, ordered, learning, spec)
    else:
        # Series need no scikit-learn, which takes a second to import.
        from noria_components.anomalies.table_bench import TableBench

        bench = TableBench(table, learning, spec)
    trials = _Trials(bench, study.folder)
    contenders = [
        Contender(name, partial(trials.loss, name), one, _TRIALS) for name, one in bench.starts.items()
    ]
    ranked = study.search(contenders, _RESERVE_S + _RESERVE_SHARE * spec.budget_s)
    chosen, precision = trials.blend(ranked)

    rate = spec.options.alarm_rate or ALARM_RATE
    files = trials.files(chosen, rate)
    head = Head(
        predictor="anomalies",
        fields=("label", "score"),
        together=bool(ordered),
        time=spec.time if ordered else None,
        series=spec.series,
        threshold=round(-math.log10(rate), 4),
    )
    inputs = [
        one.model_copy(update={"type": ColumnType.CATEGORY}) if one.name == spec.series else one
        for one in columns_of(table, [step.column for step in bench.steps])
    ]
    manifest = manifest_for(table.frame, spec, inputs, bench.steps, (ANOMALY, NORMAL), head)
    if isinstance(bench, SeriesBench):
        manifest = manifest.model_copy(update={"example": bench.usual(manifest.example)})
    test = tested(study.save_model(outputs, manifest, files), table, items, spec)
    return study.finish(
        outputs,
        validation_loss=-precision,
        test=test.scores(),
        baseline=test.guessing(),
        members=[
            MemberSummary(algorithm=one.algorithm, weight=weight, trial=one.number) for one, weight in chosen
        ],
        diagnostics=Diagnostics(importance={}, alarms=test.report()),
        warnings=[*bench.warnings, *_too_many_alarms(test.scores(), rate)],
    )


class _Trials:
    """Keeps each trial's measures in the checkpoint."""

    def __init__(self, bench: Bench, folder: Path) -> None:
        self._bench, self._folder = bench, folder

    def loss(self, algorithm: str, trial: BaseTrial, number: int) -> float:
        np.save(self._folder / f"{number}.npy", measures := self._bench.measures(algorithm, trial))
        return -self._bench.proof.precision(self._scaled(algorithm, measures))

    def blend(self, ranked: list[TrialSummary]) -> tuple[list[tuple[TrialSummary, float]], float]:
        """The detectors with their weights, and the precision that they reach together."""
        bench = self._bench
        by_algorithm = [[one for one in ranked if one.algorithm == name] for name in bench.starts]
        # A starting setting that is poor by itself can still be the only one to see some kind of anomaly.
        candidates = {
            one.number: one
            for own in by_algorithm
            for place, one in enumerate(own)
            if place < _CANDIDATES or one.params in bench.starts[one.algorithm]
        }
        rarities = {n: self._scaled(one.algorithm, self._measures(one)) for n, one in candidates.items()}
        # Planted rows favour one algorithm, and real anomalies often another. Only labels may rule one out.
        kept = [own[0].number for own in by_algorithm if own and bench.guards]
        guards = {
            one.algorithm: n for n, one in candidates.items() if one.params == bench.guards.get(one.algorithm)
        }
        weights, share = defaultdict[int, float](float), _GUARDS_SHARE if guards else 0.0
        for number in guards.values():
            weights[number] += share / len(guards)
        for number, weight in choose(rarities, bench.proof, kept).items():
            weights[number] += (1 - share) * weight
        precision = bench.proof.precision(blend([rarities[n] for n in weights], list(weights.values())))
        return [(candidates[number], weight) for number, weight in weights.items()], precision

    def files(self, chosen: list[tuple[TrialSummary, float]], alarm_rate: float) -> dict[str, bytes]:
        layout, shared = self._bench.shared()
        files, detectors, rarities = {SHARED_FILE: save_arrays(**shared)}, [], []
        for number, (trial, weight) in enumerate(chosen):
            arrays, normal = self._bench.fit(trial.algorithm, FixedTrial(trial.params), self._measures(trial))
            files[detector_file(number)] = save_arrays(**arrays)
            detectors.append(scaled(trial.algorithm, normal, weight))
            rarities.append(detectors[-1].rarity(normal))
        curve = curve_of(blend(rarities, [weight for _, weight in chosen]), alarm_rate)
        settings = Settings(detectors=tuple(detectors), curve=curve, layout=layout)
        return files | {SETTINGS_FILE: settings.model_dump_json().encode()}

    def _scaled(self, algorithm: str, measures: Matrix) -> Matrix:
        return scaled(algorithm, measures[: len(self._bench.proof.cleared)]).rarity(measures)

    def _measures(self, trial: TrialSummary) -> Matrix:
        try:
            measures: Matrix = np.load(self._folder / f"{trial.number}.npy")
        except (OSError, ValueError, EOFError):
            # A copy of the checkpoint can have been taken before the file was whole.
            measures = self._bench.measures(trial.algorithm, FixedTrial(trial.params))
        return measures


def _too_many_alarms(test: Scores, rate: float) -> list[str]:
    found = test.values["alarm_rate"]
    if found * test.rows <= _TOO_MANY * max(rate * test.rows, 2):
        return []
    return [
        f"{found:.1%} of the test rows raise an alarm, where {rate:.1%} were asked for. "
        "They hold an incident, or the data has changed since the training rows."
    ]
