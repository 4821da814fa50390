"""The topics of each item."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from noria_components.runtime.manifest import Matrix


class Topics:
    """Their case does not count. Items beyond those that it is given have none."""

    def __init__(self, by_item: Sequence[Sequence[str]]) -> None:
        self._numbers: dict[str, int] = {}
        pairs = [
            (item, self._numbers.setdefault(topic, len(self._numbers)))
            for item, topics in enumerate(by_item)
            for topic in dict.fromkeys(map(str.casefold, topics))
        ]
        self._items, self._topics = np.array(pairs, np.intp).reshape(-1, 2).T.copy()
        self._shares = np.bincount(self._items)[self._items] ** -0.5

    def members(self, topic: str) -> NDArray[np.intp]:
        members: NDArray[np.intp] = self._items[self._topics == self._numbers.get(topic.casefold(), -1)]
        return members

    def likeness(self, weights: Matrix) -> Matrix:
        """For each item, the sum of its topics' cosines with those of all items, by their weights."""
        taste = np.bincount(self._topics, weights[self._items] * self._shares)
        return np.bincount(self._items, taste[self._topics] * self._shares, len(weights)).astype(np.float64)
