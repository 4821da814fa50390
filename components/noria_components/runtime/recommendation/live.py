"""Keeps a ranker in step with the shelf, at a cost that hardly grows with the feedback that is kept."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from noria_components.capabilities.shelves import Kept
from noria_components.recommendation.sections import FEEDBACK, ITEMS, MOST_FEEDBACK
from noria_components.runtime.recommendation.ranking import Places, Ranker
from noria_components.runtime.recommendation.topics import Topics

_LATEST = 50


class Live:
    """Heat fades with each like and not by the clock, so it suits any traffic, and old data too."""

    def __init__(self, ranker: Ranker, items: Sequence[str], topics: Sequence[Sequence[str]]) -> None:
        self.ranker, self.names = ranker, list(items)
        self.places = {name: place for place, name in enumerate(items)}
        self.taken: dict[str, dict[int, bool]] = {}
        self._topics, self._likes, self._heat = topics, ranker.likes, ranker.heat
        self._fading = 0.5 ** (np.arange(MOST_FEEDBACK + 1) / ranker.half_life)
        self._likers: dict[int, dict[str, None]] = {}
        self._offers: dict[int, Kept] = {}
        self._offered = np.ones(len(items), np.bool_)
        self._withdrawn: list[int] = []
        # The entries of the likes, and their items, the newest first.
        self._entries = self._liked = np.zeros(0, np.intp)

    def companions(self, item: int) -> Places:
        """The latest likes of its latest likers."""
        users = islice(reversed(self._likers.get(item, {})), _LATEST)
        latest = (pair for user in users for pair in islice(reversed(self.taken[user].items()), _LATEST))
        return np.array([other for other, liked in latest if liked], np.intp)

    def change(self, added: Sequence[Kept], removed: Sequence[Kept]) -> None:
        for kept in removed:
            self._remove(kept, self.places[kept.fields["item"]])
        for kept in added:
            self._add(kept, self._place(kept.fields["item"]))
        if any(kept.section == ITEMS for kept in (*added, *removed)):
            self._read_offers()
        likes = [kept for kept in reversed(added) if kept.fields.get("liked")]
        stays = ~np.isin(self._entries, [kept.id for kept in removed])
        self._entries = np.append([kept.id for kept in likes], self._entries[stays]).astype(np.intp)
        items = [self.places[kept.fields["item"]] for kept in likes]
        self._liked = np.append(items, self._liked[stays]).astype(np.intp)
        self._count()

    def _place(self, name: str) -> int:
        if name not in self.places:
            self.places[name] = len(self.names)
            self.names.append(name)
        return self.places[name]

    def _add(self, kept: Kept, item: int) -> None:
        if kept.section != FEEDBACK:
            self._offers[item] = kept
            return
        self.taken.setdefault(kept.fields["user"], {})[item] = kept.fields["liked"]
        if kept.fields["liked"]:
            self._likers.setdefault(item, {})[kept.fields["user"]] = None

    def _remove(self, kept: Kept, item: int) -> None:
        if kept.section != FEEDBACK:
            del self._offers[item]
            return
        user = kept.fields["user"]
        if self.taken[user].pop(item):
            del self._likers[item][user]
        if not self.taken[user]:
            del self.taken[user]

    def _read_offers(self) -> None:
        topics = [*self._topics, *[()] * (len(self.names) - len(self._topics))]
        self._offered = np.arange(len(topics)) < len(self._topics)
        self._withdrawn = [item for item, kept in self._offers.items() if not kept.fields["available"]]
        for item, kept in self._offers.items():
            topics[item], self._offered[item] = kept.fields["topics"] or topics[item], True
        self.ranker.topics = Topics(topics)

    def _count(self) -> None:
        ranker, count, liked = self.ranker, len(self.names), self._liked
        likes, heat, offered = (
            np.pad(one, (0, count - len(one))) for one in (self._likes, self._heat, self._offered)
        )
        ranker.likes = likes + np.bincount(liked, None, count)
        ranker.heat = heat * self._fading[len(liked)] + np.bincount(liked, self._fading[: len(liked)], count)
        ranker.offered = offered | (ranker.likes > 0)
        ranker.offered[self._withdrawn] = False
