"""Tries one model folder on one provider, on the validation rows."""

import time
from functools import cached_property

from noria_components.optimising import choosing
from noria_components.optimising.bench import Bench
from noria_components.optimising.choosing import Cost
from noria_components.optimising.exams import Comparison, Paper, loss_metric
from noria_components.optimising.folders import open_on, size_bytes
from noria_components.optimising.ledger import Made
from noria_components.optimising.records import Candidate, OptimiseOptions, Outcome
from noria_components.optimising.timing import in_memory, latencies_ms

_ROUNDING = 1e-3


class Trials:
    def __init__(self, bench: Bench, options: OptimiseOptions) -> None:
        self._bench, self._options = bench, options

    @cached_property
    def source(self) -> Paper:
        return self._bench.validation.sit(self._bench.model)

    @property
    def each_s(self) -> float:
        bench = self._bench
        return len(bench.validation.rows) * bench.latency_ms / 1000 + 2 * bench.timing_s

    def check_source(self) -> None:
        """Data that the source cannot answer is the job's fault, and no candidate's."""
        if scores := self.source.scores:
            loss_metric(scores, self._options.metric)

    def run(self, made: Made, provider: str | None) -> None:
        bench, began, exam = self._bench, time.monotonic(), self._bench.validation
        folder = bench.ledger.folder_of(made, bench.folder)
        model = open_on(folder, provider, bench.gpu_memory_mb)
        found = exam.compare(self.source, paper := exam.sit(model), self._options.metric)
        # Candidates are timed at different moments, and each beside the source.
        before, after = latencies_ms([bench.model, model], in_memory(exam.rows), bench.timing_s)
        cost = Cost(found.lost, bench.latency_ms * after / before, size_bytes(folder))
        reason = " ".join(self._faults(cost, found))
        candidate = Candidate(
            name=made.name,
            methods=made.methods,
            provider=provider,
            outcome=Outcome.MISSES if reason else Outcome.HOLDS,
            reason=reason or None,
            scores=paper.scores,
            agreement=found.agreement,
            doubt=found.doubt,
            seconds=made.seconds + time.monotonic() - began,
            **cost._asdict(),
        )
        bench.ledger.add(candidate)

    def _faults(self, cost: Cost, found: Comparison) -> list[str]:
        bench, options = self._bench, self._options
        if faults := choosing.misses(options, cost):
            return faults
        if choosing.gains_nothing(options, cost, Cost(0, bench.latency_ms, bench.size_bytes)):
            is_slower = cost.latency_ms > bench.latency_ms
            return [f"It is {'slower' if is_slower else 'hardly faster or smaller'} than its source."]
        # That a few made-up rows keep their answers shows only that nothing was rounded away.
        is_proved = bench.material or options.allowed_loss is None
        if not is_proved and (found.largest_difference is None or found.largest_difference > _ROUNDING):
            return ["It may answer otherwise, and without data its loss cannot be measured."]
        return []
