"""Learns from the blend's out-of-fold scores how they become answers."""

from dataclasses import dataclass, field

from noria_components.algorithms.calibration import calibrate
from noria_components.algorithms.protocol import Data, probabilities_of
from noria_components.runtime.manifest import Calibration, Decision, Interval, Matrix
from noria_components.training.evaluation import Answers
from noria_components.training.intervals import fit_interval
from noria_components.training.judge import Judge


@dataclass(frozen=True)
class Answering:
    loss: float  # On the validation rows.
    calibration: Calibration = field(default_factory=Calibration)
    decision: Decision | None = None
    interval: Interval | None = None


def fit_answering(
    scores: Matrix, data: Data, judge: Judge, classes: tuple[str, ...], coverage: float
) -> Answering:
    rows = data.held_out
    truth = data.target[rows]
    if not classes:
        least = 0.0 if data.target.min() >= 0 else None
        interval = fit_interval(scores[:, 0], truth, coverage, least)
        return Answering(judge.loss(data, scores, rows), interval=interval)
    output = calibrate(scores, truth)
    logits = output.apply(scores)
    return Answering(
        judge.loss(data, logits, rows),
        Calibration(scale=output.scale, offset=output.offset),
        judge.decision(Answers(classes, truth, probabilities_of(logits))),
    )
