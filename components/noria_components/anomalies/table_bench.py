"""Tries detectors on a sample of a table's rows, in folds."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from optuna.trial import BaseTrial

from noria_components.anomalies.labels import marks
from noria_components.anomalies.planting import planted_rows
from noria_components.anomalies.quality import Proof
from noria_components.anomalies.table_detectors import FITS, STARTS
from noria_components.points.cells import LEAST_ROWS, cells_of, columns_of, some, steps_for
from noria_components.points.space import fit_space
from noria_components.runtime.anomalies.tables import measure
from noria_components.runtime.manifest import Matrix, Step
from noria_components.runtime.points import Arrays, Space
from noria_components.tables.table import Table
from noria_components.training.records import Params, TrainingSpec
from noria_core.errors import Refusal

_FOLDS = 3
_PLANTED, _MOST_KNOWN = 900, 2000
# The sample grows with the budget, between these numbers of rows.
_LEAST_SAMPLE, _MOST_SAMPLE, _CELLS_A_SECOND = 1500, 10_000, 3000
# A table with rows to spare sets its threshold on up to this many samples' worth of them.
_SPARE_SAMPLES = 5
_WIDEST_MIXTURE = 300


class TableBench:
    def __init__(self, table: Table, learning: NDArray[np.bool_], spec: TrainingSpec) -> None:
        frame, self._seed = table.frame[list(spec.inputs)], spec.seed
        known, cleared = marks(table.frame, spec.target, spec.options.positive)
        most = int(np.clip(_CELLS_A_SECOND * spec.budget_s / frame.shape[1], _LEAST_SAMPLE, _MOST_SAMPLE))
        normal = some(learning & ~known, most * (1 + _SPARE_SAMPLES), spec.seed)
        if len(normal) < LEAST_ROWS // 2:
            raise Refusal(f"Only {len(normal)} training rows are not anomalies. Add normal rows.")
        # The few rows that were labelled as normal must not be lost to the sampling.
        vouched = some(learning & cleared, most // 10, spec.seed)
        normal = np.concatenate((vouched, normal[~np.isin(normal, vouched)]))
        sample, anomalies = frame.iloc[normal[:most]], frame.iloc[some(learning & known, _MOST_KNOWN)]
        planted, origins, kinds = planted_rows(sample, _PLANTED, spec.seed)

        self.steps: Sequence[Step] = steps_for(sample, columns_of(table, spec.inputs))
        self._space, self._donors = fit_space(cells_of(sample, self.steps), self.steps, for_anomalies=True)
        self._sample, *others, self._spare = (
            self._space.points(cells_of(rows, self.steps), self._donors)
            for rows in (sample, anomalies, planted, frame.iloc[normal[most:]])
        )
        self._points = np.vstack((self._sample, *others))
        self._fold = np.concatenate((np.arange(len(sample)), np.arange(len(anomalies)), origins)) % _FOLDS
        self.proof = Proof(cleared[normal[:most]], len(anomalies), kinds)
        wide = self._points.shape[1] > _WIDEST_MIXTURE
        self.starts: Mapping[str, Sequence[Params]] = {
            name: starts for name, starts in STARTS.items() if not (wide and name == "mixture")
        }
        self.warnings: Sequence[str] = ()

    def measures(self, algorithm: str, trial: BaseTrial) -> Matrix:
        found = np.empty(len(self._points))
        for held in (self._fold == fold for fold in range(_FOLDS)):
            arrays = FITS[algorithm](self._sample[~held[: len(self._sample)]], trial, self._seed)
            found[held] = measure(algorithm, self._points[held], arrays)
        return found

    def fit(self, algorithm: str, trial: BaseTrial, tried: Matrix) -> tuple[Arrays, Matrix]:
        """A detector that saw more rows has another scale. So without spare rows, one fold stays out."""
        if len(self._spare) >= len(self._sample):
            arrays = FITS[algorithm](self._sample, trial, self._seed)
            return arrays, measure(algorithm, self._spare, arrays)
        first = self._fold[: len(self._sample)] == 0
        return FITS[algorithm](self._sample[~first], trial, self._seed), tried[: len(self._sample)]

    def shared(self) -> tuple[Space, Arrays]:
        return self._space, {"donors": self._donors}
