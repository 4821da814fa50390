"""Character and word n-grams. A model holds their hashes, and none of the text."""

import math
import re
import unicodedata
from collections.abc import Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from noria_components.runtime.arrays import load_arrays
from noria_components.runtime.values import read_text

Keys = NDArray[np.uint64]

CHARACTERS = 4000
_LONGEST = 5
# Chinese and Japanese have no spaces, so character n-grams stand in for their words.
_WORD = re.compile(r"[^\W\u3040-\u30ff\u3400-\u9fff]+")
_MIX, _WORD_MARK = np.uint64(0x9E3779B97F4A7C15), 1 << 32


def count_ngrams(text: str) -> tuple[Keys, NDArray[np.intp]]:
    """The sorted hashes of runs of up to five characters, of words and of word pairs, with their counts."""
    plain = " ".join(unicodedata.normalize("NFKC", text[:CHARACTERS]).casefold().split())
    letters = np.frombuffer(f" {plain} ".encode("utf-32-le", "replace"), np.uint32).astype(np.uint64)
    words = np.array([crc32(word.encode()) | _WORD_MARK for word in _WORD.findall(plain)], np.uint64)
    runs = [words, words[:-1] * _MIX + words[1:], letters]
    for length in range(1, _LONGEST):
        runs.append(runs[-1][:-1] * _MIX + letters[length:])
    return np.unique(np.concatenate(runs), return_counts=True)


class Vocabulary:
    """The n-grams that a model knows: their sorted hashes, and how rare each is."""

    def __init__(self, keys: Keys, rarity: NDArray[np.float32]) -> None:
        self.keys, self.rarity = keys, rarity

    def weigh(self, keys: Keys, counts: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
        """A text's TF-IDF vector of length 1, as places in the vocabulary and their values."""
        places = self.keys.searchsorted(keys)
        known = self.keys.take(places, mode="clip") == keys
        values = (1 + np.log(counts[known])) * self.rarity[places[known]]
        return places[known], (values / (math.hypot(*values.tolist()) or 1.0)).astype(np.float32)


class NgramEncoder:
    """Linear scores over a text's TF-IDF vector."""

    def __init__(self, content: bytes, na: frozenset[str]) -> None:
        arrays = load_arrays(content)
        self._vocabulary, self._scores = Vocabulary(arrays["keys"], arrays["rarity"]), arrays["scores"]
        self._na = na

    def __call__(self, value: object) -> Sequence[float]:
        places, values = self._vocabulary.weigh(*count_ngrams(read_text(value, self._na) or ""))
        # Not a matrix product, whose rounding may depend on where its operands lie in memory.
        scores: list[float] = (self._scores[places] * values[:, None]).sum(axis=0).tolist()
        return scores
