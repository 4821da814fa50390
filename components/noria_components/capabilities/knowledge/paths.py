"""Finds the path of one or two relations that a question asks to follow from its entity."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from pyoxigraph import NamedNode

from noria_components.capabilities.knowledge.graph import Graph
from noria_components.capabilities.knowledge.mentions import Mention, words
from noria_components.capabilities.knowledge.phrasing import is_forward, namings, says_something
from noria_components.capabilities.knowledge.terms import TYPE, Fact, Term, spelt
from noria_components.capabilities.language.encoding import unit
from noria_components.capabilities.language.network import Floats

_BEAM = 6
# What is added to the likeness of a question and a path's wording.
_NAMED, _FITTING, _AGAINST_ORDER = 0.3, 0.2, -0.05
_GUESSED_HOP, _FURTHER_HOP = -0.15, -0.05
# A question that is much more like a relation which its entity lacks has no answer.
_NEAR_THE_BEST = 0.1


class Sense(NamedTuple):
    question: Floats
    """Without its entity."""
    relations: dict[NamedNode, Floats]
    """Of the wording of each that is most like the question."""
    wordings: list[tuple[NamedNode, str]]


class Step(NamedTuple):
    relation: NamedNode
    forward: bool


Path = tuple[Step, ...]
Walks = dict[Term, tuple[Fact, ...]]
"""Where a path ends, and the triples that lead there."""


class Route(NamedTuple):
    score: float
    path: Path
    walks: Walks


class Router:
    """A path must use each relation that the question names, and pass each other entity or class."""

    def __init__(
        self, graph: Graph, text: str, topic: Mention, mentions: list[Mention], sense: Sense
    ) -> None:
        self._graph, self._sense, self._words = graph, sense, words(text)
        within = {
            place: mention
            for place, word in enumerate(self._words)
            for mention in mentions
            if mention.start <= word.start < mention.end
        }
        self._topic = max(place for place, mention in within.items() if mention is topic)
        # A word such as "supplier" may be a class as well as a relation.
        taken = {place for place, mention in within.items() if not graph.is_class(mention)}
        free = [word._replace(key="") if place in taken else word for place, word in enumerate(self._words)]
        self._namings = namings(free, sense.wordings)
        self._required = {one.first for one in self._namings if one.first not in within}
        known = {*within, *(place for one in self._namings for place in range(one.first, one.last))}
        # "How many people live in the capital of X?" asks for more than the relation that it names.
        self._asks_more = bool(self._required) and any(
            says_something(word) for place, word in enumerate(self._words) if place not in known
        )
        self._passing = [
            {member for one in other.candidates for member in (one, *graph.members(one))}
            for other in mentions
            if other is not topic
        ]

    def best(self, entity: NamedNode, least: float) -> Route | None:
        """A class, with no relation named, stands for its members."""
        if not self._required and (members := self._graph.match(None, TYPE, entity)):
            walks = self._passed({fact[0]: (fact,) for fact in members})
            return Route(1, (Step(TYPE, False),), walks) if walks else None
        routes = filter(
            None, (self._scored(path, self._passed(walks)) for path, walks in self._paths(entity))
        )
        best = max(routes, key=lambda one: (one.score, str(one.path)), default=None)
        closest = max(float(vector @ self._sense.question) for vector in self._sense.relations.values())
        return best if best and best.score >= max(least, closest - _NEAR_THE_BEST) else None

    def _paths(self, entity: NamedNode) -> Iterator[tuple[Path, Walks]]:
        firsts, named = self._onward({entity: ()}), {one.relation for one in self._namings}
        yield from (((step,), walks) for step, walks in firsts.items())
        ranked = sorted(
            firsts, key=lambda one: (one.relation not in named, -self._likeness((one,)), str(one))
        )
        for first in ranked[:_BEAM]:
            for second, walks in self._onward(firsts[first]).items():
                walks.pop(entity, None)
                yield (first, second), walks

    def _onward(self, walks: Walks) -> dict[Step, Walks]:
        """A walk goes on only from an entity, and not from a class to all its other members."""
        steps: defaultdict[Step, Walks] = defaultdict(dict)
        for start in sorted(walks, key=spelt):
            if isinstance(start, NamedNode) and not (walks[start] and start in self._graph.all_classes):
                for fact in self._graph.around(start):
                    if fact[1] in self._sense.relations:
                        step = Step(fact[1], fact[0] == start)
                        steps[step].setdefault(fact[2 if step.forward else 0], (*walks[start], fact))
        return steps

    def _passed(self, walks: Walks) -> Walks:
        return {
            end: facts
            for end, facts in walks.items()
            if all(any(fact[0] in wanted or fact[2] in wanted for fact in facts) for wanted in self._passing)
        }

    def _scored(self, path: Path, walks: Walks) -> Route | None:
        if not walks:
            return None
        fitting = any(not wanted.isdisjoint(walks) for wanted in self._passing)
        score, used = self._likeness(path) + _FITTING * fitting, set[int]()
        for step in path:
            own = [one for one in self._namings if one.relation == step.relation and one.first not in used]
            if naming := min(own, key=lambda one: abs(one.first - self._topic), default=None):
                used.add(naming.first)
                against = is_forward(self._words, self._topic, naming) != step.forward
                if against and self._graph.goes_both_ways(step.relation):
                    return None
                score += _NAMED + _AGAINST_ORDER * against
            else:
                forward = self._leads() or not self._graph.goes_both_ways(step.relation)
                score += _AGAINST_ORDER * (step.forward != forward)
                score += (len(path) > 1) * (_FURTHER_HOP if used and self._asks_more else _GUESSED_HOP)
        return Route(score, path, walks) if used >= self._required else None

    def _likeness(self, path: Path) -> float:
        together = np.sum([self._sense.relations[step.relation] for step in path], axis=0)
        return float(unit(together) @ self._sense.question)

    def _leads(self) -> bool:
        """Whether words follow the entity, or something is its own: not so in "Who makes X?"."""
        return self._topic < len(self._words) - 1 or any(word.folded == "of" for word in self._words)
