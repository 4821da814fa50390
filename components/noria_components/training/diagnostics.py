"""Where a model errs on the test rows, and what it relies on. Plots and pages are both drawn from this."""

from collections.abc import Mapping

import numpy as np

from noria_components.training.evaluation import Answers
from noria_components.training.records import Confusion, Diagnostics

_MOST_CLASSES = 12
_MOST_POINTS = 2000


def diagnose(answers: Answers, importance: Mapping[str, float]) -> Diagnostics:
    ranked = dict(sorted(importance.items(), key=lambda entry: -entry[1]))
    if answers.classes:
        return Diagnostics(importance=ranked, confusion=_confusion(answers))
    stride = 1 + len(answers.truth) // _MOST_POINTS
    predicted = answers.predicted[::stride, 0]
    points = zip(predicted.tolist(), (answers.truth[::stride] - predicted).tolist(), strict=True)
    return Diagnostics(importance=ranked, residuals=tuple(points))


def _confusion(answers: Answers) -> Confusion:
    shown = np.sort(np.argsort(-np.bincount(answers.truth, minlength=len(answers.classes)))[:_MOST_CLASSES])
    labels = [answers.classes[index] for index in shown]
    if len(shown) < len(answers.classes):
        labels.append("(all others)")
    place = np.full(len(answers.classes), len(shown))
    place[shown] = np.arange(len(shown))
    counts = np.zeros((len(labels), len(labels)), dtype=int)
    np.add.at(counts, (place[answers.truth], place[answers.labels]), 1)
    return Confusion(classes=tuple(labels), counts=counts.tolist())
