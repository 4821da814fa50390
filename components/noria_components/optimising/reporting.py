"""The migration report: which model is the source, on which rows the two meet, and what to warn of."""

from dataclasses import dataclass
from pathlib import Path

from noria_components.importing.records import Imported
from noria_components.optimising.bench import Bench
from noria_components.optimising.choosing import Cost, misses
from noria_components.optimising.exams import Comparison, Paper
from noria_components.optimising.measuring import Side, in_its_framework, measure, ratios
from noria_components.optimising.records import (
    AGREEMENT,
    Candidate,
    Figures,
    Machine,
    MigrationReport,
    MigrationSpec,
    Outcome,
)
from noria_components.runtime import load_model
from noria_components.tables.wording import counted

_FEW_ROWS = 100


@dataclass(frozen=True)
class Meeting:
    source: Figures
    result: Figures
    machine: Machine
    rows: int
    found: Comparison | None


@dataclass(frozen=True)
class Reporter:
    bench: Bench
    spec: MigrationSpec
    imported: Imported | None
    uncut: Path

    def report(
        self, folder: Path, tried: list[Candidate], warnings: list[str]
    ) -> tuple[MigrationReport, Paper]:
        """With the result's answers to the test rows."""
        bench, spec = self.bench, self.spec
        model = load_model(folder, bench.gpu_memory_mb) if tried else bench.model
        result = Side(folder, model, bench.test.sit(model))
        met = self._meet(result)
        found, chosen = met.found, next((one for one in tried if one.outcome is Outcome.CHOSEN), None)
        cost = Cost(found.lost if found else 0, met.result.latency_ms or 0, met.result.size_bytes)
        missed = misses(spec.optimising, cost) if spec.optimising else []
        done = (
            "import" if spec.importing else None,
            "cut" if spec.cut else None,
            chosen.name if chosen else None,
        )
        report = MigrationReport(
            kind=model.manifest.kind,
            name=" + ".join(filter(None, done)),
            methods=chosen.methods if chosen else (),
            options=spec.optimising,
            imported=self.imported and _without_answers(self.imported),
            cut=spec.cut,
            rows=met.rows,
            made_up=not bench.material,
            agreement=found and found.agreement,
            largest_difference=found and found.largest_difference,
            metric=found and found.metric,
            lost=found and found.lost,
            misses=tuple(missed),
            source=met.source,
            result=met.result,
            ratios=ratios(met.source, met.result),
            machine=met.machine,
            candidates=tuple(tried),
            seconds=bench.ledger.clock.elapsed_s,
            warnings=(*(self.imported.warnings if self.imported else ()), *warnings, *self._doubts(missed)),
        )
        return report, result.paper

    def _meet(self, result: Side) -> Meeting:
        """What is optimised after a cut has the cut model as its source: only their answers compare."""
        bench, spec, imported, exam = self.bench, self.spec, self.imported, self.bench.test
        if spec.cut and not spec.optimising:
            whole = Side(self.uncut, load_model(self.uncut, bench.gpu_memory_mb), Paper((), None))
            (source, figures), machine = measure(bench, [whole, result])
            return Meeting(source, figures, machine, len(exam.rows), None)
        if imported and not spec.cut and (imported.source or not spec.optimising):
            return self._meet_framework(result, imported)
        start = Side(bench.folder, bench.model, exam.sit(bench.model))
        (source, figures), machine = measure(bench, [start, result])
        return Meeting(source, figures, machine, len(exam.rows), self._compare(start.paper, result))

    def _meet_framework(self, result: Side, imported: Imported) -> Meeting:
        bench, exam, paper, found = self.bench, self.bench.test, None, None
        rows = len(exam.rows)
        if imported.source and bench.material:
            by_place = dict(zip(bench.material.data.tests.tolist(), imported.source.answers, strict=True))
            found = self._compare(paper := exam.mark([by_place[place] for place in exam.places]), result)
        elif self.spec.optimising:
            # The import has proved the model that the search started from, on made-up rows of its own.
            found = self._compare(exam.sit(bench.model), result)
        elif proof := imported.proof:
            rows, share = proof.rows, proof.agreeing / proof.rows
            found = Comparison(share, proof.largest_difference, AGREEMENT, 100 * (1 - share), 0)
        (figures,), machine = measure(bench, [result])
        return Meeting(in_its_framework(imported, paper), figures, machine, rows, found)

    def _compare(self, source: Paper, result: Side) -> Comparison:
        options = self.spec.optimising
        return self.bench.test.compare(source, result.paper, options.metric if options else None)

    def _doubts(self, missed: list[str]) -> list[str]:
        exam = self.bench.test
        found = [f"Measured again for this report, it misses a limit. {one}" for one in missed]
        if not exam.material and self.spec.optimising:
            found.append("Without data, its accuracy is not measured. Give some before you rely on it.")
        elif exam.material and len(exam.rows) < _FEW_ROWS and not exam.manifest.together:
            found.append(f"The test split has only {len(exam.rows)} of the rows, so its figures are rough.")
        if (
            exam.material
            and self.spec.optimising
            and len(chosen_on := self.bench.validation.rows) < _FEW_ROWS
        ):
            found.append(f"It was chosen on only {counted(len(chosen_on), 'row')}, which may hide a loss.")
        return found


def _without_answers(imported: Imported) -> Imported:
    """They are about the user's rows, and the report is shown to whoever sees the version."""
    run = imported.source and imported.source.model_copy(update={"answers": ()})
    return imported.model_copy(update={"source": run})
