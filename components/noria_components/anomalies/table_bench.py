"""Tries detectors on a sample of a table's rows, in folds."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from optuna.trial import BaseTrial

from noria_components.anomalies.checking import ALARM_RATE
from noria_components.anomalies.labels import marks
from noria_components.anomalies.planting import planted_rows
from noria_components.anomalies.quality import Proof
from noria_components.anomalies.table_detectors import FITS, GUARDS, STARTS, core_of, heeded
from noria_components.points.cells import LEAST_ROWS, cells_of, columns_of, some, steps_for
from noria_components.points.space import fit_space
from noria_components.runtime.anomalies.tables import measure
from noria_components.runtime.arrays import Arrays
from noria_components.runtime.manifest import Matrix, Step
from noria_components.runtime.points import Space
from noria_components.tables.table import Table
from noria_components.training.records import Params, TrainingSpec
from noria_core.errors import Refusal

_FOLDS = 3
_PLANTED, _MOST_KNOWN = 900, 2000
# The sample grows with the budget, between these numbers of rows.
_LEAST_SAMPLE, _MOST_SAMPLE, _CELLS_A_SECOND = 1500, 10_000, 3000
# A table with rows to spare sets its threshold on enough for this many alarms, within some samples' worth.
_SPARE_ALARMS, _SPARE_SAMPLES = 50, 5
_WIDEST_MIXTURE = 300


class TableBench:
    def __init__(self, table: Table, learning: NDArray[np.bool_], spec: TrainingSpec) -> None:
        frame, self._seed = table.frame[list(spec.inputs)], spec.seed
        known, cleared = marks(table.frame, spec.target, spec.options.positive)
        most = int(np.clip(_CELLS_A_SECOND * spec.budget_s / frame.shape[1], _LEAST_SAMPLE, _MOST_SAMPLE))
        spare = np.clip(_SPARE_ALARMS / (spec.options.alarm_rate or ALARM_RATE), most, _SPARE_SAMPLES * most)
        normal = some(learning & ~known, most + int(spare), spec.seed)
        if len(normal) < LEAST_ROWS // 2:
            raise Refusal(f"Only {len(normal)} training rows are not anomalies. Add normal rows.")
        # The few rows that were labelled as normal must not be lost to the sampling.
        vouched = some(learning & cleared, most // 10, spec.seed)
        normal = np.concatenate((vouched, normal[~np.isin(normal, vouched)]))
        sample, anomalies = frame.iloc[normal[:most]], frame.iloc[some(learning & known, _MOST_KNOWN)]
        planted, origins, kinds = planted_rows(sample, _PLANTED, spec.seed)

        self.steps: Sequence[Step] = steps_for(sample, columns_of(table, spec.inputs))
        self._space, self._donors = fit_space(cells_of(sample, self.steps), self.steps, for_anomalies=True)
        self._sample, self._anomalies, spoilt, self._spare = (
            self._space.points(cells_of(rows, self.steps), self._donors)
            for rows in (sample, anomalies, planted, frame.iloc[normal[most:]])
        )
        self._points = np.vstack((self._sample, self._anomalies, spoilt))
        self._fold = np.concatenate((np.arange(len(sample)), np.arange(len(anomalies)), origins)) % _FOLDS
        self.proof = Proof(cleared[normal[:most]], len(anomalies), kinds)
        self._labelled = bool(len(anomalies) or len(vouched))
        self._core = core_of(self._sample) | self.proof.cleared
        self.guards: Mapping[str, Params] = {} if self._labelled else GUARDS
        wide = self._points.shape[1] > _WIDEST_MIXTURE
        self.starts: Mapping[str, Sequence[Params]] = {
            name: self._starts(name) for name in STARTS if not (wide and name == "mixture")
        }
        self.warnings: Sequence[str] = ()

    def measures(self, algorithm: str, trial: BaseTrial) -> Matrix:
        found = np.empty(len(self._points))
        for held in (self._fold == fold for fold in range(_FOLDS)):
            arrays = self._fitted(algorithm, trial, ~held)
            found[held] = measure(algorithm, self._points[held], arrays)
        return found

    def fit(self, algorithm: str, trial: BaseTrial, tried: Matrix) -> tuple[Arrays, Matrix]:
        arrays = self._fitted(algorithm, trial, self._fold >= 0)
        if len(self._spare) >= len(self._sample):
            return arrays, measure(algorithm, self._spare, arrays)
        # Rows that it learned from look less odd than new ones will, by about what the folds showed.
        own = measure(algorithm, self._sample, arrays)
        return arrays, own + max(tried[: len(own)].mean() - own.mean(), 0)

    def shared(self) -> tuple[Space, Arrays]:
        return self._space, {"donors": self._donors}

    def _starts(self, algorithm: str) -> list[Params]:
        """A guard comes first, so that a short budget has it. With labels it is one more setting."""
        if algorithm not in GUARDS:
            return STARTS[algorithm]
        guard, usual = GUARDS[algorithm], [one | {"core": False} for one in STARTS[algorithm]]
        if not self._labelled:
            return [guard, *usual]
        return [*(one | {"heed": 1.0} if one.get("worst") else one for one in usual), guard]

    def _fitted(self, algorithm: str, trial: BaseTrial, used: NDArray[np.bool_]) -> Arrays:
        normal, known = np.split(used, np.cumsum([len(self._sample), self.proof.known]))[:2]
        if algorithm in GUARDS and trial.suggest_categorical("core", [False, True]):
            normal = normal & self._core
        arrays = FITS[algorithm](self._sample[normal], trial, self._seed)
        if not (self._labelled and arrays.get("worst")):
            return arrays
        anomalies, cleared = self._anomalies[known], self._sample[normal & self.proof.cleared]
        return heeded(arrays, anomalies, cleared, trial.suggest_float("heed", 0, 2))
