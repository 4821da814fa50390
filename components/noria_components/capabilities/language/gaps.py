"""Says how well some words fill a gap in a Chinese text."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from noria_components.capabilities.language.models import CHARACTERS, MASK
from noria_components.capabilities.language.network import Floats, Network, softmax, windows

_AT_ONCE = 16


class Gaps:
    def __init__(self, weights: Path) -> None:
        self._network = Network(weights / CHARACTERS.folder)
        self._mask: int = self._network.tokenizer.get_vocab()[MASK]

    def fits(self, gaps: Sequence[tuple[str, str, str]]) -> Floats:
        """From what stands before, in and after each gap: the mean log probability of the tokens in it."""
        fits = np.full(len(gaps), -np.inf, np.float32)
        alike: defaultdict[tuple[int, int], list[tuple[int, list[int], list[int]]]] = defaultdict(list)
        for place, parts in enumerate(gaps):
            before, hidden, after = (self._network.tokens(part).ids for part in parts)
            if hidden:
                masked = self._network.framed([*before, *[self._mask] * len(hidden), *after])
                alike[len(masked), len(hidden)].append((place, masked, hidden))
        for group in alike.values():
            for part in windows(len(group), _AT_ONCE):
                places, inputs, wanted = zip(*group[part], strict=True)
                shares = softmax(self._network.run_together(inputs))
                theirs = shares[np.arange(len(shares)), np.ravel(wanted)].reshape(len(places), -1)
                fits[list(places)] = np.log(theirs + 1e-20).mean(axis=1)
        return fits
