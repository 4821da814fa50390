"""The model that a migration starts from, and the rows on which results meet it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from noria_components.importing.made_up import made_up_rows, rows_for_graph
from noria_components.optimising.data import Material
from noria_components.optimising.exams import Exam
from noria_components.optimising.folders import size_bytes
from noria_components.optimising.ledger import Ledger
from noria_components.optimising.method import Part
from noria_components.optimising.records import MB
from noria_components.optimising.timing import in_memory, latencies_ms
from noria_components.optimising.varied_rows import is_remembered, varied_exam
from noria_components.runtime import Model
from noria_components.runtime.graphs import Predictor
from noria_components.runtime.rows import Rows

# Of the budget: for the source's answers on each part, and for timing.
_VALIDATING, _TESTING, _TIMING = 0.025, 0.1, 0.004
_FEWEST_ROWS, _MOST_VALIDATED = 200, 10_000
_SHORTEST_S, _LONGEST_S = 0.05, 0.6
_REPORT_TIMINGS = 4
# For two new processes, and for loading and counting each model.
_MEMORY_S, _LOADING_S_PER_MB = 2.0, 0.1


@dataclass(frozen=True, eq=False)
class Bench:
    folder: Path
    model: Model
    material: Material | None
    ledger: Ledger
    gpu_memory_mb: int

    @cached_property
    def latency_ms(self) -> float:
        if (found := self.ledger.entries.latency_ms) is None:
            rows = (
                Exam.on(self.material, self.material.data.tests, _FEWEST_ROWS).rows
                if self.material
                else self._made_up
            )
            (found,) = latencies_ms([self.model], in_memory(rows), self.timing_s)
            self.ledger.note(latency_ms=found)
        return found

    @cached_property
    def size_bytes(self) -> int:
        return size_bytes(self.folder)

    @property
    def timing_s(self) -> float:
        """For one candidate. The report takes longer."""
        return min(max(_TIMING * self.ledger.clock.budget_s, _SHORTEST_S), _LONGEST_S)

    @property
    def report_timing_s(self) -> float:
        return _REPORT_TIMINGS * self.timing_s

    @property
    def report_s(self) -> float:
        """What the report will take, at most."""
        answering_s = 2 * (len(self.test.rows) + 50) * self.latency_ms / 1000
        return answering_s + 2 * self.report_timing_s + _MEMORY_S + _LOADING_S_PER_MB * self.size_bytes / MB

    @cached_property
    def validation(self) -> Exam:
        if not self.material:
            return self.test
        most = min(self._rows(_VALIDATING), _MOST_VALIDATED)
        if is_remembered(self.material):
            return varied_exam(self.material, self.model, most)
        return Exam.on(self.material, self.material.validation, most)

    @cached_property
    def test(self) -> Exam:
        if not self.material:
            return Exam(self.model.manifest, self._made_up)
        return Exam.on(self.material, self.material.data.tests, self._rows(_TESTING))

    @cached_property
    def parts(self) -> tuple[Part, Part]:
        """The training rows and the validation rows."""
        if material := self.material:
            return material.part(material.train), material.part(material.validation)
        return (Part(pd.DataFrame(columns=[one.name for one in self.model.manifest.inputs])),) * 2

    @cached_property
    def _made_up(self) -> Rows:
        manifest, predictor = self.model.manifest, self.model.predictor
        if isinstance(predictor, Predictor):
            return rows_for_graph(
                manifest, predictor.signature, next(iter(predictor.feeds([manifest.example])))
            )
        if manifest.takes or manifest.head:
            return [manifest.example]
        return [*manifest.background, *made_up_rows(manifest.inputs, manifest.choices)]

    def _rows(self, share: float) -> int:
        return max(_FEWEST_ROWS, int(1000 * share * self.ledger.clock.budget_s / self.latency_ms))
