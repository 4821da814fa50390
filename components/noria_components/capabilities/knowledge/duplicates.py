"""Proposes entities that are one, and shows the values that conflict. It changes nothing."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations, islice, pairwise, product
from pathlib import Path

from pyoxigraph import NamedNode
from rapidfuzz import fuzz

from noria_components.capabilities.knowledge.cards import Conflict, Duplicate, Review, Reviewed, Version
from noria_components.capabilities.knowledge.graph import Graph, OnGraph
from noria_components.capabilities.knowledge.mentions import words
from noria_components.capabilities.knowledge.merging import Dispute, Slot
from noria_components.capabilities.knowledge.terms import IDENTIFYING, Term, is_vocabulary, spelt
from noria_components.capabilities.shelves import Shelf

_NEIGHBOURS, _RARE, _MOST_NAMES = 4, 5, 5
_LEAST_ALIKE, _WEIGHT_OF_NAMES, _FEW = 0.6, 0.6, 0.1
_NUMBER = re.compile(r"\d+")

Pair = tuple[NamedNode, NamedNode]


class Reviewer(OnGraph):
    def __init__(self, weights: Path) -> None:
        self._found: list[Duplicate] | None = None

    def restock(self, shelf: Shelf) -> None:
        super().restock(shelf)
        self._found = None

    def answer(self, row: Review) -> Reviewed:
        if self._found is None:
            self._found = Comparison(self.graph).duplicates()
        only = spelt(self.graph.entity(row.text)) if row.text else None
        duplicates = [
            one for one in self._found if one.score >= row.least and only in (None, one.duplicate, one.into)
        ]
        disputes = [one for one in self.graph.disputes.items() if only in (None, spelt(one[0][0]))]
        disputes.sort(key=lambda one: one[1].decided_by == "choice")
        return Reviewed(
            count=len(duplicates) + len(disputes),
            duplicates=duplicates[: row.most],
            conflicts=[_conflict(*one) for one in disputes[: row.most]],
        )


class Comparison:
    def __init__(self, graph: Graph) -> None:
        self._degrees, self._identifying = graph.degrees, graph.members(IDENTIFYING)
        entities = [
            one for one in graph.degrees if one not in graph.all_classes and not spelt(one).startswith("_:")
        ]
        self._names = {one: _compact(graph.names_of(one)) for one in entities}
        self._classes = {one: set(graph.classes(one)) for one in entities}
        self._values: dict[Term, defaultdict[NamedNode, set[Term]]] = {
            one: defaultdict(set) for one in entities
        }
        self._holders: defaultdict[tuple[NamedNode, Term], list[NamedNode]] = defaultdict(list)
        self._linked: set[tuple[Term, Term]] = set()
        for subject, relation, value in graph.stated:
            if subject in self._values and not is_vocabulary(relation):
                self._values[subject][relation].add(value)
                self._holders[relation, value].append(subject)
                self._linked.add((subject, value))
        sizes = [(name, len(held) > 1) for values in self._values.values() for name, held in values.items()]
        counts = Counter(sizes)
        # Two records of one firm may well list other products, and two firms the same.
        self._plural = {name for name, _ in counts if counts[name, True] > _FEW * counts[name, False]}

    def duplicates(self) -> list[Duplicate]:
        """The likeliest first. Of each pair, the one with more triples stays."""
        ranks = {one: (self._degrees[one], one.value) for one in self._names}
        pairs = {(one, other) if ranks[one] < ranks[other] else (other, one) for one, other in self._pairs()}
        found = filter(None, (self._compared(*pair) for pair in pairs if pair[0] != pair[1]))
        return sorted(found, key=lambda one: (-one.score, one.duplicate, one.into))

    def _pairs(self) -> Iterator[Pair]:
        """Those whose names begin or end alike, or that share a rare value. All pairs would be too many."""
        named = [(name, one) for one, names in self._names.items() for name in names]
        for step in (1, -1):
            row = [one for _, one in sorted(named, key=lambda pair: pair[0][::step])]
            for gap in range(1, _NEIGHBOURS + 1):
                yield from zip(row, islice(row, gap, None), strict=False)
        for holders in self._holders.values():
            yield from combinations(holders, 2) if len(holders) <= _RARE else pairwise(holders)

    def _compared(self, one: NamedNode, other: NamedNode) -> Duplicate | None:
        mine, theirs = self._values[one], self._values[other]
        shared = {
            relation: bool(mine[relation] & theirs[relation]) for relation in mine if relation in theirs
        }
        keys = [agrees for relation, agrees in shared.items() if relation in self._identifying]
        alike = max((_likeness(*names) for names in product(self._names[one], self._names[other])), default=0)
        if not any(keys) and (keys or alike < _LEAST_ALIKE or self._are_distinct(one, other)):
            return None
        telling = [agrees for relation, agrees in shared.items() if relation not in self._plural]
        agreement = (sum(telling) + 0.5) / (len(telling) + 1)
        return Duplicate(
            duplicate=spelt(one),
            into=spelt(other),
            score=1 if keys else round(_WEIGHT_OF_NAMES * alike + (1 - _WEIGHT_OF_NAMES) * agreement, 3),
            agree=sorted(spelt(relation) for relation, agrees in shared.items() if agrees),
            differ=sorted(spelt(relation) for relation, agrees in shared.items() if not agrees),
        )

    def _are_distinct(self, one: NamedNode, other: NamedNode) -> bool:
        """A triple joins them, or each has a class that the other lacks."""
        mine, theirs = self._classes[one], self._classes[other]
        return (
            (one, other) in self._linked
            or (other, one) in self._linked
            or bool(mine - theirs and theirs - mine)
        )


def _compact(names: list[str]) -> list[str]:
    return [
        short for name in names[:_MOST_NAMES] if (short := "".join(word.key for word in words(name[:100])))
    ]


def _likeness(name: str, other: str) -> float:
    """A name may be the short form of the other. Other numbers make another thing."""
    if _NUMBER.findall(name) != _NUMBER.findall(other):
        return 0
    return (fuzz.ratio(name, other) + fuzz.partial_ratio(name, other)) / 200


def _conflict(slot: Slot, dispute: Dispute) -> Conflict:
    versions = [
        Version(
            value=spelt(value),
            kept=dispute.kept in (None, value),
            sources=sorted({claim.source for claim in claims} - {""}),
            said_of=sorted({spelt(claim.fact[0]) for claim in claims}),
        )
        for value, claims in dispute.values.items()
    ]
    return Conflict(
        subject=spelt(slot[0]), relation=spelt(slot[1]), decided_by=dispute.decided_by, values=versions
    )
