"""Learns a vocabulary of n-grams, and gives the training texts as the runtime will see them."""

from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from noria_components.runtime.ngrams import CHARACTERS, Keys, Vocabulary, count_ngrams

# Each n-gram has a weight for each class. This many take 16 MB in a model.
_MOST_WEIGHTS, _MOST_NGRAMS = 8_000_000, 500_000
_VOCABULARY_CHARACTERS = 3_000_000
# With fewer texts, the n-grams that only one of them has are too much of the evidence to drop.
_FEW_TEXTS = 2000


def tfidf(
    texts: Sequence[str], classes: int, tick: Callable[[], None] = lambda: None
) -> tuple[Vocabulary, csr_array]:
    """The first texts decide the vocabulary, so they should be in no order."""
    lengths = np.cumsum([min(len(text), CHARACTERS) for text in texts])
    first = [count_ngrams(text) for text in texts[: int(lengths.searchsorted(_VOCABULARY_CHARACTERS))]]
    vocabulary = _vocabulary([keys for keys, _ in first], classes)
    places, values = [], []
    for number, counted in enumerate(chain(first, map(count_ngrams, texts[len(first) :]))):
        known, weights = vocabulary.weigh(*counted)
        places.append(known.astype(np.int32))
        values.append(weights)
        if not number % 1000:
            tick()
    starts = np.cumsum([0, *map(len, places)], dtype=np.int32)
    parts = np.concatenate(values), np.concatenate(places), starts
    return vocabulary, csr_array(parts, shape=(len(texts), len(vocabulary.keys)))


def _vocabulary(counted: Sequence[Keys], classes: int) -> Vocabulary:
    keys, texts = np.unique(np.concatenate(counted), return_counts=True)
    commonest = np.argsort(-texts, kind="stable")[: min(_MOST_NGRAMS, _MOST_WEIGHTS // classes)]
    kept = np.sort(commonest[texts[commonest] > (len(counted) > _FEW_TEXTS)])
    return Vocabulary(keys[kept], (1 + np.log((1 + len(counted)) / (1 + texts[kept]))).astype(np.float32))
