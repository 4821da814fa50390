"""The rows on which a result meets its source, and how their answers are scored and compared."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Self

import numpy as np
import pandas as pd

from noria_components.agreement import CLOSE, agree, gap, sure_boxes
from noria_components.kinds.media import media_kind
from noria_components.kinds.own import own_kind
from noria_components.neural.samples import Sample
from noria_components.optimising.data import Material, Places
from noria_components.optimising.records import AGREEMENT, points_lost
from noria_components.runtime import Manifest, Model
from noria_components.runtime.answers import Answer
from noria_components.runtime.rows import Rows
from noria_components.tables.items import split_names
from noria_components.tables.wording import quoted
from noria_components.training.evaluation import Answers, answer, rows_of
from noria_components.training.measure import Measure, choose_measure
from noria_components.training.records import Scores
from noria_core.errors import Refusal

# Files are decoded before a network runs on any of them.
_AT_ONCE = 64


class Recital(Model):
    """Gives these answers in turn, so that a kind's own scoring can mark what has been answered already."""

    def __init__(self, manifest: Manifest, answers: Sequence[Answer]) -> None:
        self.manifest, self._left = manifest, iter(answers)

    def predict(self, rows: Rows, unseen: Counter[str] | None = None) -> list[Answer]:
        return list(islice(self._left, len(rows)))


@dataclass(frozen=True)
class Paper:
    """What one model answered."""

    answers: Sequence[Answer]
    scores: Scores | None


@dataclass(frozen=True)
class Comparison:
    agreement: float
    largest_difference: float | None
    metric: str
    lost: float
    doubt: float


@dataclass(frozen=True, eq=False)
class Exam:
    manifest: Manifest
    rows: Rows
    material: Material | None = None  # Without it, the rows are made up.
    places: Sequence[int] = ()  # Of the rows in the data.
    is_labelled: bool = False
    drawn: pd.Series | None = None  # In place of the data's truth: one for each row, several times over.

    @classmethod
    def on(cls, material: Material, places: Places, most: int) -> Self:
        """The first of these rows that have labels, or the first of them if none has."""
        manifest, labelled = material.manifest, places[material.is_labelled[places]]
        if own_kind(manifest.kind):
            rows = [manifest.example] if manifest.together else rows_of(material.inputs.iloc[places[:most]])
            return cls(manifest, rows, material, places.tolist(), True)
        chosen = (labelled if len(labelled) else places)[:most]
        rows = rows_of(material.inputs.iloc[chosen])
        return cls(manifest, rows, material, chosen.tolist(), bool(len(labelled)))

    @property
    def samples(self) -> list[Sample]:
        assert self.material
        return [one for place in self.places if (one := self.material.samples[place])]

    @property
    def truth(self) -> pd.Series:
        """Of all the data's rows, for a model that gives a class or a number."""
        assert self.material
        assert self.material.truth is not None
        return self.material.truth

    def sit(self, model: Model) -> Paper:
        parts = (self.rows[at : at + _AT_ONCE] for at in range(0, len(self.rows), _AT_ONCE))
        answers = [one for part in parts for one in model.predict(part)]
        return Paper(answers, self._own_scores(model)) if own_kind(self.manifest.kind) else self.mark(answers)

    def mark(self, answers: Sequence[Answer]) -> Paper:
        if not self.material or not self.is_labelled:
            return Paper(answers, None)
        if self.material.truth is not None:
            return Paper(answers, self.beside_truth(answers).scores(self.measure))
        kind = media_kind(self.manifest.kind)
        assert kind
        return Paper(
            answers, kind.evaluate(Recital(self.manifest, answers), self.samples, self.material.spec).scores
        )

    def beside_truth(self, answers: Sequence[Answer]) -> Answers:
        truth = self.truth.iloc[list(self.places)] if self.drawn is None else self.drawn
        recital = Recital(self.manifest, [*answers] * (len(truth) // len(answers)))
        return answer(recital, pd.DataFrame({"": truth}), "")

    @cached_property
    def measure(self) -> Measure:
        assert self.material
        counts = self.truth.value_counts()
        classes = self.manifest.classes
        return choose_measure(self.material.spec.options, classes, [counts.get(name, 0) for name in classes])

    def compare(self, source: Paper, result: Paper, metric: str | None) -> Comparison:
        """Without labels, every answer that differs counts as lost."""
        agreeing, gaps = zip(*self._likeness(source.answers, result.answers), strict=True)
        differing, largest = (
            agreeing.count(False),
            max((one for one in gaps if one is not None), default=None),
        )
        share = differing / len(agreeing)
        doubt = 100 * math.sqrt(differing) / len(agreeing) if self.manifest.fields[0] == "label" else 0
        found = Comparison(1 - share, largest, AGREEMENT, 100 * differing / len(agreeing), doubt)
        if not source.scores or not result.scores:
            return found
        metric = loss_metric(source.scores, metric)
        if metric not in result.scores.values:
            raise Refusal(f"Its {metric} is undefined, because its answers are not finite.")
        return replace(found, metric=metric, lost=points_lost(source.scores, result.scores, metric))

    def _likeness(
        self, ours: Sequence[Answer], theirs: Sequence[Answer]
    ) -> Iterator[tuple[bool, float | None]]:
        field, head = self.manifest.fields[0], self.manifest.head
        for one, other in zip(ours, theirs, strict=True):
            if field == "outputs":
                yield _close_outputs(one[field], other[field])
            elif field == "boxes" and head:
                yield agree(*(sure_boxes(each[field], head.threshold) for each in (one, other))), None
            else:
                yield agree(one[field], other[field]), gap(one, other)

    def _own_scores(self, model: Model) -> Scores | None:
        """Validation rows stand in for the test rows, which it then does not see."""
        if not self.material or not (kind := own_kind(self.manifest.kind)):
            return None
        data, tested = self.material.data, self.material.data.items.index.isin(self.places)
        kept = tested | (data.items["split"] != "test").to_numpy()
        table = replace(data.table, frame=data.table.frame[kept].reset_index(drop=True))
        items = data.items.assign(split=split_names(tested))[kept].reset_index(drop=True)
        return kind.evaluate(model, table, items, self.material.spec).scores


def loss_metric(scores: Scores, named: str | None) -> str:
    if named and named not in scores.values:
        raise Refusal(f"{quoted(named)} is no metric of this model. Choose from: {', '.join(scores.values)}.")
    return named or ("accuracy" if "accuracy" in scores.values else scores.metric)


def _close_outputs(ours: dict[str, object], theirs: dict[str, object]) -> tuple[bool, float | None]:
    """Each output within 1% of its length as a vector."""
    close, gaps = True, []
    for one, other in ((np.asarray(ours[name]), np.asarray(theirs.get(name))) for name in ours):
        if one.shape == other.shape and one.size and {one.dtype.kind, other.dtype.kind} <= set("fi"):
            close &= bool(np.linalg.norm(one - other) <= CLOSE * np.linalg.norm(one))
            gaps.append(float(np.abs(one - other).max()))
        else:
            close &= np.array_equal(one, other)
    return close, max(gaps, default=None)
