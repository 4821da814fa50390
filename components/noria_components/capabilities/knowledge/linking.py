"""Says which of the graph's entities a text's names mean. Where several share a name, the context decides."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from pyoxigraph import NamedNode

from noria_components.capabilities.answers import Item
from noria_components.capabilities.knowledge.cards import Link, Links, Passage
from noria_components.capabilities.knowledge.graph import OnGraph
from noria_components.capabilities.knowledge.mentions import Mention
from noria_components.capabilities.knowledge.terms import COMMENT, Term, is_vocabulary, spelt
from noria_components.capabilities.language.encoding import SentenceEncoder
from noria_components.capabilities.language.network import Floats, softmax
from noria_components.capabilities.shelves import Shelf
from noria_core.errors import TooLarge

MOST_COMPARED = 1_000

_AROUND, _FACTS, _LONGEST_DESCRIPTION = 100, 8, 300
_NEIGHBOUR, _SHARPNESS, _MISSPELT = 0.2, 20, 0.8
_REMEMBERED = 20_000


class Linker(OnGraph):
    def __init__(self, weights: Path) -> None:
        self.encoder = SentenceEncoder(weights)
        self._remembered: dict[str, Floats] = {}

    def restock(self, shelf: Shelf) -> None:
        super().restock(shelf)
        self._profiles: dict[NamedNode, tuple[str, set[Term]]] = {}

    def answer(self, row: Passage) -> Links:
        mentions = self.graph.names.find(row.text)
        if (count := sum(len(one.candidates) for one in mentions if one.candidates[1:])) > MOST_COMPARED:
            raise TooLarge(
                f"Its names have {count:,} meanings to compare, and the limit is {MOST_COMPARED:,}."
            )
        return Links(links=[self._link(row.text, mention, mentions) for mention in mentions])

    def _link(self, text: str, mention: Mention, mentions: list[Mention]) -> Link:
        (entity, share), *others = self.ranked(text, mention, mentions)
        return Link(
            start=mention.start,
            end=mention.end,
            text=text[mention.start : mention.end],
            label=spelt(entity),
            score=share if mention.exact else share * _MISSPELT,
            classes=[spelt(one) for one in self.graph.classes(entity)],
            others=[Item(text=spelt(other), score=score) for other, score in others] or None,
        )

    def ranked(self, text: str, mention: Mention, mentions: list[Mention]) -> list[tuple[NamedNode, float]]:
        """By how like the context each one's triples are, and by whether the text names a neighbour of it."""
        if len(mention.candidates) == 1:
            return [(mention.candidates[0], 1)]
        context = self.encoder.encode([text[max(mention.start - _AROUND, 0) : mention.end + _AROUND]])[0]
        descriptions, neighbours = zip(*map(self._profile, mention.candidates), strict=True)
        likeness = self.vectors(descriptions) @ context
        named = {one for other in mentions for one in other.candidates} - set(mention.candidates)
        linked = np.array([not named.isdisjoint(own) for own in neighbours], np.float32)
        shares = softmax(_SHARPNESS * (likeness + _NEIGHBOUR * linked)).tolist()
        return sorted(zip(mention.candidates, shares, strict=True), key=lambda pair: -pair[1])

    def _profile(self, entity: NamedNode) -> tuple[str, set[Term]]:
        """Its description and its neighbours."""
        if entity not in self._profiles:
            neighbours = {end for fact in self.graph.around(entity) for end in (fact[0], fact[2])}
            self._profiles[entity] = self._described(entity), neighbours
        return self._profiles[entity]

    def _described(self, entity: NamedNode) -> str:
        graph = self.graph
        facts = sorted(
            graph.around(entity), key=lambda fact: (fact[0] != entity, fact in graph.reasons, str(fact))
        )
        told = [[term for term in fact if term != entity] for fact in facts if not is_vocabulary(fact[1])]
        parts: list[list[Term]] = [[one] for one in (entity, *graph.classes(entity)[:2])]
        parts += [[fact[2]] for fact in facts if fact[1] == COMMENT] + told[:_FACTS]
        return ", ".join(" ".join(graph.names_of(term)[0] for term in part) for part in parts)[
            :_LONGEST_DESCRIPTION
        ]

    def vectors(self, texts: Sequence[str]) -> Floats:
        """For the graph's own texts, which come again."""
        if len(self._remembered) > _REMEMBERED:
            self._remembered.clear()
        new = sorted(set(texts) - self._remembered.keys())
        self._remembered.update(zip(new, self.encoder.encode(new), strict=True))
        return np.array([self._remembered[text] for text in texts])
