"""Writes what a training would have written, so that the result is registered and gated as one."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from noria_components.classifying.evaluation import mistakes
from noria_components.optimising.bench import Bench
from noria_components.optimising.exams import Exam, Paper, Recital
from noria_components.optimising.records import MigrationReport, Outcome
from noria_components.tables.schema import OBJECT_DETECTION, OCR
from noria_components.training.diagnostics import diagnose
from noria_components.training.records import Diagnostics, MemberSummary, Scores, TrainingResult
from noria_components.training.reports import LEADERBOARD, write_table
from noria_core.files import write_atomically

_COLUMNS = (
    "name",
    "provider",
    "outcome",
    "lost",
    "agreement",
    "latency_ms",
    "size_bytes",
    "seconds",
    "reason",
)


def write_candidates(outputs: Path, report: MigrationReport) -> None:
    ranked = sorted(
        report.candidates, key=lambda one: (list(Outcome).index(one.outcome), one.latency_ms or 0)
    )
    write_table(
        outputs / LEADERBOARD, _COLUMNS, [[getattr(one, name) for name in _COLUMNS] for one in ranked]
    )


def write_result(outputs: Path, bench: Bench, paper: Paper, report: MigrationReport, learned: int) -> None:
    """Only where the result has scores, and its kind a baseline that needs no training."""
    if not paper.scores or not bench.material or not (found := _findings(bench.test, paper, paper.scores)):
        return
    baseline, diagnostics = found
    chosen = next((one for one in report.candidates if one.outcome is Outcome.CHOSEN), None)
    result = TrainingResult(
        kind=report.kind,
        validation_loss=(chosen.scores if chosen and chosen.scores else paper.scores).loss,
        test=paper.scores,
        baseline=baseline,
        members=(MemberSummary(algorithm=report.name, weight=1),),
        trials=(),
        train_rows=learned,
        test_rows=paper.scores.rows,
        unlabelled_rows=int((~bench.material.is_labelled).sum()),
        seconds=report.seconds,
        warnings=report.warnings,
    )
    write_atomically(outputs / "diagnostics.json", diagnostics.model_dump_json())
    write_atomically(outputs / "result.json", result.model_dump_json(indent=2))


def _findings(exam: Exam, paper: Paper, scores: Scores) -> tuple[Scores, Diagnostics] | None:
    assert exam.material
    if exam.material.truth is not None:
        return _of_classes_or_numbers(exam, paper, scores)
    recital, head = Recital(exam.manifest, paper.answers), exam.manifest.head
    known = [one for one in exam.material.samples if one and not one.is_test]
    if exam.manifest.kind == OBJECT_DETECTION and head:
        from noria_components.detection.evaluation import compare, usual_places

        shown = compare(recital, exam.samples).diagnostics(head.threshold or 0)
        return usual_places(known, exam.samples).scores(scores.metric), shown
    if exam.manifest.kind == OCR:
        from noria_components.ocr.evaluation import read_all, unseeing

        return unseeing(known, exam.samples), read_all(recital, exam.samples).diagnostics()
    return None


def _of_classes_or_numbers(exam: Exam, paper: Paper, scores: Scores) -> tuple[Scores, Diagnostics]:
    """The baseline answers the other rows' class shares, or their mean."""
    assert exam.material
    answers, truth = exam.beside_truth(paper.answers), exam.truth.dropna()
    others = truth[exam.material.data.items["split"] != "test"]
    others = others if len(others) else truth
    if answers.classes:
        guess = others.value_counts(normalize=True).reindex(answers.classes, fill_value=0).to_numpy()
    else:
        guess = np.array([others.median() if scores.metric == "mae" else others.mean()])
    guessed = replace(answers, predicted=np.tile(guess, (len(answers.truth), 1)))
    diagnostics = diagnose(answers, {})
    if answers.classes and len(exam.samples) == len(answers.truth):
        diagnostics = diagnostics.model_copy(update={"mistakes": mistakes(answers, exam.samples)})
    return guessed.scores(exam.measure), diagnostics
