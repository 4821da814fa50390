"""The training texts that the budget can pay for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from noria_components.algorithms.protocol import Rows
from noria_components.runtime.ngrams import CHARACTERS
from noria_components.runtime.values import read_text
from noria_components.training.examples import Examples
from noria_components.training.records import TrainingSpec

# Counting n-grams then takes about a tenth of the budget, and at most some 1.3 GB.
_CHARACTERS_PER_S, _LEAST_CHARACTERS, _MOST_CHARACTERS = 150_000, 500_000, 30_000_000
# What a text costs whatever its length, in characters.
_OVERHEAD = 150
_SAMPLE = 200


@dataclass(frozen=True)
class Corpus:
    """Texts have places of their own here, since some training rows may be left unread."""

    texts: list[str]
    labels: Rows
    place: Rows  # Per training row, or -1.

    def read(self, rows: Rows) -> Rows:
        return rows[self.place[rows] >= 0]

    def places(self, rows: Rows) -> Rows:
        return self.place[self.read(rows)]

    @cached_property
    def sample(self) -> list[str]:
        return self.texts[:: 1 + len(self.texts) // _SAMPLE]


def read_corpus(examples: Examples, spec: TrainingSpec) -> Corpus:
    """The choice follows from the rows and the spec alone, so a resumed search validates on the same rows."""
    cells, na = examples.train[spec.inputs[0]], frozenset(token.strip() for token in spec.na)
    order = np.random.default_rng(spec.seed).permutation(len(cells))
    # A row of each class in each fold goes first, so that no class and no fold is lost.
    repeats = pd.DataFrame({"class": examples.target[order], "fold": examples.fold[order]}).duplicated()
    order = order[np.argsort(repeats.to_numpy(), kind="stable")]
    costs = cells.astype(str).str.len().to_numpy().clip(max=CHARACTERS)[order] + _OVERHEAD
    allowed = min(max(_CHARACTERS_PER_S * spec.budget_s, _LEAST_CHARACTERS), _MOST_CHARACTERS)
    rows = order[: max((~repeats).sum(), np.searchsorted(costs.cumsum(), allowed))]
    place = np.full(len(cells), -1)
    place[rows] = np.arange(len(rows))
    return Corpus([read_text(cell, na) or "" for cell in cells.iloc[rows]], examples.target[rows], place)
