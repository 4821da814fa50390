"""Trains a model on a table within a time budget."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from noria_components.algorithms.protocol import Data
from noria_components.labels.media_table import MEDIA_FOLDER
from noria_components.runtime import load_model
from noria_components.tables.table import Table
from noria_components.training.diagnostics import diagnose
from noria_components.training.ensemble import choose_ensemble
from noria_components.training.evaluation import Answers, answer, rows_of
from noria_components.training.importance import importance_s, permutation_importance
from noria_components.training.latency import latency_warnings, row_ms
from noria_components.training.measure import Measure
from noria_components.training.packing import write_model
from noria_components.training.plots import draw_plots
from noria_components.training.records import MemberSummary, Progress, Scores, TrainingResult, TrainingSpec
from noria_components.training.region_scores import region_warnings, score_regions
from noria_components.training.region_search import RegionSearch
from noria_components.training.replay import write_recipe
from noria_components.training.reports import write_importance, write_leaderboard
from noria_components.training.searcher import Searcher, Surroundings
from noria_core.files import staged_folder, write_atomically

_TIMED_ROWS = 50


def train(
    table: Table,
    items: pd.DataFrame,
    spec: TrainingSpec,
    *,
    outputs: Path,
    checkpoint: Path,
    on_progress: Callable[[Progress], None],
    started: float | None = None,
) -> TrainingResult:
    """Write model/, plots/, the reports, diagnostics.json, trained_items.txt and, last, result.json.

    The budget counts from `started`, a reading of `time.monotonic`, or else from this call.
    """
    started = time.monotonic() if started is None else started
    return lead(
        table, items, spec, outputs, Surroundings(checkpoint, Path(MEDIA_FOLDER), on_progress, started)
    )


def lead(
    table: Table, items: pd.DataFrame, spec: TrainingSpec, outputs: Path, around: Surroundings
) -> TrainingResult:
    """`train` as shard 0 of a job. Raises `Suspended` when it has given way."""
    searcher = Searcher(table, items, spec, around)
    judge, examples, journal = searcher.judge, searcher.examples, searcher.journal
    with searcher.searched(searcher.reporter.tick) as (plan, search):
        if searcher.team:
            searcher.team.dismiss()
        limited = spec.options.latency_ms is not None
        ensemble = choose_ensemble(journal.candidates, plan.data, judge.loss, plan.members_us, limited)
        ensemble = ensemble.refitted(search.refit(ensemble.members, searcher.reporter.tick))
        regions = RegionSearch(plan, judge, searcher.reporter.tick)
        contests = regions.run(journal.candidates, ensemble.scores, limited) if plan.regions_s else []
    around.suspension.closing.set()

    regional = [(contest.region, contest.blend) for contest in contests if contest.won]
    answering = write_model(outputs / "model", spec, examples, plan, judge, ensemble, regional)
    # What a text's trials learn from depends on the pace that was measured, which a recipe does not hold.
    if not plan.assemble:
        write_recipe(outputs, ensemble, regional)
    model = load_model(outputs / "model")
    answers = answer(model, examples.test, spec.needed_target)
    test = answers.scores(judge.measure)
    warnings = [*examples.warnings, *plan.warnings, *search.warnings]
    if test.metric != judge.metric:
        warnings.append(f"{judge.metric} is undefined on the test rows, so {test.metric} takes its place.")
    warnings += latency_warnings(model, examples.test, spec.options.latency_ms)
    importance = permutation_importance(model, examples.test, answers, importance_s(spec.budget_s), spec.seed)
    write_importance(outputs, importance)
    diagnostics = diagnose(answers, importance.shares)
    if column := spec.options.region:
        scores = score_regions(column, plan.regions, contests, examples, answers, judge)
        warnings += region_warnings(scores)
        shown = scores.masked() if column in spec.sensitive else scores
        diagnostics = diagnostics.model_copy(update={"regions": shown})
    write_atomically(outputs / "diagnostics.json", diagnostics.model_dump_json())
    with staged_folder(outputs / "plots") as folder:
        draw_plots(folder, journal.trials, judge.metric, diagnostics)
    write_atomically(outputs / "trained_items.txt", "".join(f"{item}\n" for item in examples.items))
    searcher.reporter.report()
    result = TrainingResult(
        kind=spec.kind,
        validation_loss=answering.loss,
        test=test,
        baseline=_baseline(plan.data, answers, judge.measure),
        members=tuple(
            MemberSummary(algorithm=member.algorithm, weight=weight, trial=member.number)
            for member, weight in zip(ensemble.members, ensemble.weights, strict=True)
        ),
        trials=tuple(journal.trials),
        train_rows=len(examples.train),
        test_rows=len(examples.test),
        unlabelled_rows=examples.unlabelled,
        seconds=searcher.clock.elapsed_s,
        warnings=tuple(warnings),
    )
    costs_us = {candidate.number: candidate.cost_us for candidate in journal.candidates}
    measured_us = 1000 * row_ms(model, rows_of(examples.test.head(_TIMED_ROWS)))
    write_leaderboard(outputs, result, judge.metric, costs_us, measured_us)
    write_atomically(outputs / "result.json", result.model_dump_json(indent=2))
    return result


def _baseline(data: Data, answers: Answers, measure: Measure) -> Scores:
    guess = data.shares() if data.classes else (np.median if data.absolute else np.mean)(data.target)
    return replace(answers, predicted=np.tile(guess, (len(answers.truth), 1))).scores(measure)
