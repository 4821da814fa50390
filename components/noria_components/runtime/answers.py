"""What an answer holds, and how a model with members makes one from its scores."""

from bisect import bisect_right
from collections.abc import Callable
from functools import partial
from math import exp, inf
from typing import Any

from noria_components.runtime.manifest import Calibration, Decision, Interval, Manifest

Answer = dict[str, Any]
Answering = Callable[[list[float]], list[Answer]]
"""From the scores of some rows, flat, to their answers."""


def answering(manifest: Manifest) -> Answering:
    """Chosen once, so that a row pays only for what its model has."""
    classes, decision = manifest.classes, manifest.decision
    if not classes:
        return _within(manifest.interval) if manifest.interval else _values
    likeliest = partial(_one_of_two if len(classes) == 2 else _one_of_many, classes, manifest.calibration)
    return partial(_decided, likeliest, decision) if decision else likeliest


def _values(scores: list[float]) -> list[Answer]:
    return [{"value": score} for score in scores]


def _within(interval: Interval) -> Answering:
    edges, margins = interval.edges, list(zip(interval.below, interval.above, strict=True))
    least = -inf if interval.least is None else interval.least

    def answers(scores: list[float]) -> list[Answer]:
        found = []
        for value in scores:
            below, above = margins[bisect_right(edges, value)]
            lower = value - below
            if lower < least:
                lower = min(least, value)
            found.append({"value": value, "lower": lower, "upper": value + above})
        return found

    return answers


def _one_of_two(classes: tuple[str, ...], calibration: Calibration, scores: list[float]) -> list[Answer]:
    no, yes = classes
    scale, shift = calibration.scale, calibration.offset[0] if calibration.offset else 0.0
    found = []
    for score in scores:
        logit = score * scale + shift
        odds = exp(-abs(logit))
        likelier, other = 1 / (1 + odds), odds / (1 + odds)
        if logit > 0:
            found.append({"label": yes, "probabilities": {no: other, yes: likelier}})
        else:
            found.append({"label": no, "probabilities": {no: likelier, yes: other}})
    return found


def _one_of_many(classes: tuple[str, ...], calibration: Calibration, scores: list[float]) -> list[Answer]:
    scale, offset, found = calibration.scale, calibration.offset, []
    for at in range(0, len(scores), len(classes)):
        logits = scores[at : at + len(classes)]
        if offset:
            logits = [logit * scale + shift for logit, shift in zip(logits, offset, strict=True)]
        elif scale != 1:
            logits = [logit * scale for logit in logits]
        top = max(logits)
        odds = [exp(logit - top) for logit in logits]
        total = sum(odds)
        probabilities = {name: share / total for name, share in zip(classes, odds, strict=True)}
        found.append({"label": classes[logits.index(top)], "probabilities": probabilities})
    return found


def _decided(likeliest: Answering, decision: Decision, scores: list[float]) -> list[Answer]:
    answers = likeliest(scores)
    for answer in answers:
        answer["label"] = decision.label(answer["probabilities"])
    return answers
