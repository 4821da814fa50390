"""Learns from the blend's out-of-fold scores how they become answers."""

from dataclasses import dataclass

from noria_components.algorithms.calibration import calibrate
from noria_components.algorithms.protocol import probabilities_of
from noria_components.runtime.manifest import Calibration, Decision, Interval, Matrix
from noria_components.training.evaluation import Answers
from noria_components.training.examples import Examples
from noria_components.training.intervals import fit_interval
from noria_components.training.judge import Judge
from noria_components.training.plan import Plan
from noria_components.training.recall import Repeats, find_repeats, may_recall
from noria_components.training.records import TrainingSpec


@dataclass(frozen=True)
class Answering:
    loss: float  # On the validation rows.
    calibration: Calibration
    decision: Decision | None
    interval: Interval | None
    repeats: Repeats | None


def fit_answering(
    scores: Matrix, plan: Plan, judge: Judge, examples: Examples, spec: TrainingSpec
) -> Answering:
    data, truth = plan.data, plan.data.target[plan.data.held_out]
    calibration, decision, interval, repeats = Calibration(), None, None, None
    if data.classes:
        output = calibrate(scores, truth)
        calibration, scores = Calibration(scale=output.scale, offset=output.offset), output.apply(scores)
        decision = judge.decision(Answers(examples.classes, truth, probabilities_of(scores)))
    else:
        least = 0.0 if data.target.min() >= 0 else None
        interval = fit_interval(scores[:, 0], truth, spec.options.coverage, least)
    if may_recall(spec, plan.prepared):
        repeats = find_repeats(examples.train[list(spec.inputs)], plan.prepared, data, scores, spec.budget_s)
    return Answering(judge.loss(data, scores, data.held_out), calibration, decision, interval, repeats)
