"""One selection: train quickly, then pick, pre-label, score and audit."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from noria_components.algorithms.logistic import PENALTY, Floats, Labels, fit_head, sharpness, softmax
from noria_components.intake.samples import is_usable
from noria_components.kinds.media import MediaKind, media_kind
from noria_components.labels.answers import Shape, of_class
from noria_components.labels.selection.features import features_of
from noria_components.labels.selection.held_out import held_out_logits
from noria_components.labels.selection.marks import select_marks
from noria_components.labels.selection.picking import Rows, coordinates, draw_test_items, pick, unseen_share
from noria_components.labels.selection.records import MACHINE_ORIGINS, Guess, Selection, SelectionSpec
from noria_components.labels.selection.suspects import find_suspects
from noria_components.tables.schema import CLASSIFICATION
from noria_components.tables.table import Table
from noria_components.training.evaluation import class_names
from noria_core.errors import Refusal

# A stiffer head, for rows of a table and for labels under suspicion: both are noisy.
_STIFF = 10 * PENALTY


@dataclass(frozen=True)
class _Items:
    frame: pd.DataFrame
    features: Floats
    labels: Labels  # Indexes into `classes`, or -1.
    classes: list[str]
    penalty: float
    seed: int

    def rows(self, split: str, *, candidates: bool = False) -> Rows:
        """The labelled rows of a split, or else those that may be picked."""
        wanted = self.frame["candidate"].to_numpy(dtype=bool) if candidates else self.labels >= 0
        return np.flatnonzero(wanted & (self.frame["split"] == split).to_numpy())

    def by_people(self, rows: Rows) -> np.ndarray:
        return ~self.frame["origin"].iloc[rows].isin(MACHINE_ORIGINS).to_numpy()

    def teach(self, rows: Rows) -> bool:
        return len(np.unique(self.labels[rows])) > 1

    def held_out(self, rows: Rows, penalty: float) -> Floats:
        groups = self.frame["group"].iloc[rows]
        return held_out_logits(
            self.features[rows], self.labels[rows], groups, len(self.classes), penalty, self.seed
        )

    def ids(self, rows: Rows) -> list[str]:
        return self.frame["item"].iloc[rows].astype("str").tolist()

    def guesses(self, rows: Rows, probabilities: Floats) -> dict[str, Guess]:
        best = zip(probabilities.argmax(axis=1).tolist(), probabilities.max(axis=1).tolist(), strict=True)
        answers = list(map(of_class, self.classes))
        guesses = (Guess(answer=answers[label], confidence=round(chance, 4)) for label, chance in best)
        return dict(zip(self.ids(rows), guesses, strict=True))


def select(table: Table, items: pd.DataFrame, spec: SelectionSpec, media: Path) -> Selection:
    """Without labels of two classes there is no model, so no guesses and no accuracy. Picking still works."""
    if spec.shape is not Shape.CLASS:
        return select_marks(table, items, spec, media)
    try:
        known = _read(table, items, spec, media)
    except Refusal as refusal:
        # A run labels its files in rounds, and can train on them without pretrained weights.
        if spec.audit or not (kind := media_kind(spec.kind)):
            raise
        print(f"The picks are random. {refusal}")
        return _at_random(kind, table, items, spec)
    train, test = known.rows("train"), known.rows("test")
    test = test[known.by_people(test)]
    logits, accuracy = None, None
    if known.teach(train):
        head = fit_head(known.features[train], known.labels[train], len(known.classes), known.penalty)
        logits = head.logits(known.features)
        accuracy = float((logits[test].argmax(axis=1) == known.labels[test]).mean()) if len(test) else None
    return Selection(
        picks=tuple(known.ids(_picks(known, logits, spec.pick))) if spec.pick > 0 else (),
        guesses={} if logits is None else _guesses(known, logits),
        suspects=_suspects(known) if spec.audit else {},
        accuracy=accuracy,
        test_items=len(test),
        trained_on=0 if logits is None else len(train),
    )


def _at_random(kind: MediaKind, table: Table, items: pd.DataFrame, spec: SelectionSpec) -> Selection:
    free = items[items["candidate"] & is_usable(table, items, kind)]
    picks = free["item"].sample(min(spec.pick, len(free)), random_state=spec.seed)
    return Selection(picks=tuple(picks), guesses={}, suspects={}, accuracy=None, test_items=0, trained_on=0)


def _read(table: Table, items: pd.DataFrame, spec: SelectionSpec, media: Path) -> _Items:
    readable, features = features_of(table, items, spec, media)
    target = table.frame[spec.target][readable]
    labels = np.full(len(target), -1)
    labels[target.notna()], classes = pd.Series(class_names(target.dropna()), dtype="str").factorize(
        sort=True
    )
    penalty = _STIFF if spec.kind == CLASSIFICATION else PENALTY
    return _Items(items[readable], features, labels, list(map(str, classes)), penalty, spec.seed)


def _picks(known: _Items, logits: Floats | None, count: int) -> Rows:
    train, (drawn, pool, random) = known.rows("train"), draw_test_items(known.frame, count, known.seed)
    places, probabilities = coordinates(known.features), None if logits is None else softmax(logits[pool])
    chosen = pick(places[pool], probabilities, places[train], known.labels[train], count - len(drawn), random)
    return random.permutation(np.concatenate((pool[chosen], drawn)))


def _guesses(known: _Items, logits: Floats) -> dict[str, Guess]:
    """Calibrated on people's labels alone, and lowered by the chance of a class that nobody has met yet."""
    train, pool = known.rows("train"), known.rows("train", candidates=True)
    if not len(pool):
        return {}
    # A candidate may carry a machine label, which must not vouch for itself.
    logits, trusted = logits.copy(), train[known.by_people(train)]
    logits[train] = known.held_out(train, known.penalty)
    factor = sharpness(logits[trusted], known.labels[trusted])
    return known.guesses(pool, softmax(logits[pool] * factor) * (1 - unseen_share(known.labels[trusted])))


def _suspects(known: _Items) -> dict[str, Guess]:
    rows = np.flatnonzero(known.labels >= 0)
    if not known.teach(rows):
        return {}
    logits, labels = known.held_out(rows, _STIFF), known.labels[rows]
    probabilities = softmax(logits * sharpness(logits, labels))
    found = find_suspects(probabilities, labels)
    return known.guesses(rows[found], probabilities[found])
