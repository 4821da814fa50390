"""Scores a classifier on files, through the runtime. It imports no torch, so the gate starts quickly."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from noria_components.gating.sheets import Sheet
from noria_components.labels.answers import only_class
from noria_components.labels.media_table import FILE, LABEL
from noria_components.neural.samples import Sample
from noria_components.runtime import Model
from noria_components.training.evaluation import Answers, answer
from noria_components.training.measure import choose_measure
from noria_components.training.media_records import MOST_SHOWN, Shown
from noria_components.training.records import TrainingSpec
from noria_core.errors import Refusal


def label_of(sample: Sample) -> str:
    return str(only_class(sample.marks))


def evaluate(model: Model, samples: Sequence[Sample], spec: TrainingSpec) -> Sheet:
    if model.manifest.kind != spec.kind:
        raise Refusal(f"A model for {model.manifest.kind} cannot be scored as one for {spec.kind}.")
    answers = answers_for(model, samples)
    counts = np.bincount(answers.truth, minlength=len(answers.classes)).tolist()
    return answers.sheet(choose_measure(spec.options, answers.classes, counts))


def answers_for(model: Model, samples: Sequence[Sample]) -> Answers:
    frame = pd.DataFrame({FILE: [one.path for one in samples], LABEL: list(map(label_of, samples))})
    return answer(model, frame, LABEL)


def mistakes(answers: Answers, samples: Sequence[Sample]) -> tuple[Shown, ...]:
    """First those whose true class got the least probability."""
    wrong = np.flatnonzero(answers.labels != answers.truth)
    worst = wrong[np.argsort(answers.predicted[wrong, answers.truth[wrong]], kind="stable")]
    return tuple(
        Shown(
            item=samples[row].item,
            file=samples[row].name,
            truth=label_of(samples[row]),
            answer=answers.classes[answers.labels[row]],
            confidence=answers.predicted[row, answers.labels[row]],
        )
        for row in worst[:MOST_SHOWN].tolist()
    )
