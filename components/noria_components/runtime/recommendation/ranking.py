"""Each ranking scores every item from 0 to 1, and a list follows their weighted sum."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from noria_components.runtime.arrays import Arrays
from noria_components.runtime.manifest import Matrix
from noria_components.runtime.recommendation.topics import Topics
from noria_core.records import Record

Places = NDArray[np.intp]
Weights = Mapping[str, float]

RANKINGS = ("personal", "related", "topical", "popular", "trending", "recent")
_BESIDE_AN_ITEM = {"related": 1.0, "topical": 0.2, "personal": 0.2, "popular": 0.02}
_MOST_REMEMBERED = 500
# The popular come first among equals, and so fill a list for which the other rankings have nothing.
_TIE = 1e-6
_NEW_SHARE, _LEAST_NEW = 0.02, 5


def _none() -> Places:
    return np.zeros(0, np.intp)


class Mix(Record):
    weights: dict[str, float] = Field(description="Of a call that names no item and no ranking.")
    memory: float = Field(description="After this many more likes of the same user, a like counts half.")


@dataclass(frozen=True, eq=False)
class Wish:
    liked: Places  # The oldest first.
    seen: Places
    item: int | None = None
    companions: Places = field(default_factory=_none)  # Liked with the item in live feedback, once a user.
    topic: str | None = None
    weights: Weights | None = None
    count: int = 10


class Ranker:
    """Items are numbered as they first appeared. Live feedback adds some, and changes the public arrays."""

    def __init__(self, fit: Arrays, mix: Mix, topics: Topics) -> None:
        self._neighbours, self._strengths, self._mix = fit["neighbours"], fit["strengths"], mix
        self.topics, self.likes, self.heat = topics, fit["likes"], fit["heat"]
        self.half_life, self.offered = float(fit["half_life"]), np.ones(len(self.likes), np.bool_)

    @property
    def count(self) -> int:
        return len(self.offered)

    def rank(self, wish: Wish) -> tuple[Places, Matrix]:
        """The best items, and their scores."""
        items = self._candidates(wish)
        scores = _TIE * _scaled(self.likes[items])
        usual = self._mix.weights if wish.item is None else _BESIDE_AN_ITEM
        for name, weight in (wish.weights or usual).items():
            scores += weight * _scaled(self._ranking(name, wish)[items])
        least = np.partition(scores, -wish.count)[-wish.count] if len(items) > wish.count else -np.inf
        best = np.flatnonzero(scores >= least)
        best = best[np.argsort(-scores[best], kind="stable")[: wish.count]]
        return items[best], scores[best]

    def _candidates(self, wish: Wish) -> Places:
        is_open = self.offered.copy()
        is_open[wish.seen] = False
        if wish.topic is None:
            return np.flatnonzero(is_open)
        members = self.topics.members(wish.topic)
        return members[is_open[members]]

    def _ranking(self, name: str, wish: Wish) -> Matrix:
        match name:
            case "personal":
                return self._near(*self._taste(wish))
            case "related":
                near = self._near(*self._shown(wish))
                return near if near.any() else np.bincount(wish.companions, None, self.count).astype(float)
            case "topical":
                about = self._taste(wish) if wish.item is None else self._shown(wish)
                return self.topics.likeness(np.bincount(*about, self.count).astype(float))
            case "recent":
                return 0.5 ** (np.arange(self.count)[::-1] / max(_NEW_SHARE * self.count, _LEAST_NEW))
        return self.likes if name == "popular" else self.heat

    def _taste(self, wish: Wish) -> tuple[Places, Matrix]:
        liked = wish.liked[-_MOST_REMEMBERED:]
        return liked, 0.5 ** (np.arange(len(liked))[::-1] / self._mix.memory)

    def _shown(self, wish: Wish) -> tuple[Places, Matrix]:
        items = _none() if wish.item is None else np.array([wish.item])
        return items, np.ones(len(items))

    def _near(self, items: Places, weights: Matrix) -> Matrix:
        trained = items < len(self._neighbours)
        strengths = self._strengths[items[trained]] * weights[trained, None]
        return np.bincount(self._neighbours[items[trained]].ravel(), strengths.ravel(), self.count).astype(
            float
        )


def _scaled(scores: Matrix) -> Matrix:
    scaled: Matrix = scores / (scores.max(initial=0) or 1)
    return scaled
