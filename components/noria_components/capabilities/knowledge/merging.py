"""Makes one entity of its duplicates, and settles the values on which they or their sources disagree."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from pyoxigraph import NamedNode

from noria_components.capabilities.knowledge.terms import (
    SINGLE,
    TYPE,
    Fact,
    Term,
    is_vocabulary,
    node,
    object_of,
    spelt,
)

Decider = Literal["choice", "most sources", "latest", "nobody"]
Slot = tuple[NamedNode, NamedNode]


class Claim(NamedTuple):
    """A triple as it was added. Later ones have higher numbers."""

    fact: Fact
    source: str
    number: int


class Dispute(NamedTuple):
    values: dict[Term, list[Claim]]
    kept: Term | None
    decided_by: Decider


class Merges:
    def __init__(self, pairs: Iterable[tuple[NamedNode, NamedNode]]) -> None:
        """Each is a duplicate and the entity that stays. A pair that closes a circle changes nothing."""
        self.into: dict[NamedNode, NamedNode] = {}
        for duplicate, staying in pairs:
            if (gone := self._root(duplicate)) != (root := self._root(staying)):
                self.into[gone] = root
        self.into = {duplicate: self._root(duplicate) for duplicate in self.into}

    def _root(self, entity: NamedNode) -> NamedNode:
        passed = []
        while entity in self.into:
            passed.append(entity)
            entity = self.into[entity]
        self.into.update(dict.fromkeys(passed, entity))
        return entity

    def entity(self, entity: NamedNode) -> NamedNode:
        return self.into.get(entity, entity)

    def fact(self, fact: Fact) -> Fact:
        subject, relation, value = fact
        merged = self.entity(value) if isinstance(value, NamedNode) else value
        return self.entity(subject), self.entity(relation), merged


def settled(
    claims: list[Claim], merges: Merges, choices: Mapping[Slot, str]
) -> tuple[dict[Fact, list[Claim]], dict[Slot, Dispute]]:
    """The triples that hold, and the conflicts.

    A relation has one value where the ontology says so. It is taken to have one, too, where no subject had
    two before the merges. Then all values stay until somebody chooses.
    """
    slots: defaultdict[Slot, dict[Term, list[Claim]]] = defaultdict(dict)
    for claim in claims:
        subject, relation, value = merges.fact(claim.fact)
        slots[subject, relation].setdefault(value, []).append(claim)
    counts = Counter(fact[:2] for fact in {claim.fact for claim in claims})
    plural = {merges.entity(relation) for (_, relation), count in counts.items() if count > 1}
    disputes = {}
    for slot, values in slots.items():
        single = len(values) > 1 and SINGLE in slots.get((slot[1], TYPE), ())
        if single or (
            len(values) > 1 and (slot in choices or not (slot[1] in plural or is_vocabulary(slot[1])))
        ):
            disputes[slot] = _decided(values, _chosen(slot[1], values, choices.get(slot), merges), single)
    facts = {
        (*slot, value): backing
        for slot, values in slots.items()
        for value, backing in values.items()
        if slot not in disputes or disputes[slot].kept in (None, value)
    }
    return facts, disputes


def _chosen(relation: NamedNode, values: Iterable[Term], keep: str | None, merges: Merges) -> Term | None:
    if keep is None:
        return None
    meant = (object_of(relation, keep), merges.entity(node(keep)))
    return next((value for value in values if value in meant or spelt(value) == keep), None)


def _decided(values: dict[Term, list[Claim]], chosen: Term | None, single: bool) -> Dispute:
    if chosen is not None or not single:
        return Dispute(values, chosen, "nobody" if chosen is None else "choice")
    backing = {value: len({claim.source for claim in claims}) for value, claims in values.items()}
    best, second = sorted(values, key=lambda value: (-backing[value], -values[value][-1].number))[:2]
    return Dispute(values, best, "most sources" if backing[best] > backing[second] else "latest")
