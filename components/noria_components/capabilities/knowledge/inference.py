"""Draws what follows by the rules of RDFS, and by those of OWL 2 RL on relations and equivalents.

The reasoners that exist neither say why a triple follows nor stop at a limit. The tests compare with one.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pyoxigraph import NamedNode

from noria_components.capabilities.knowledge import terms
from noria_components.capabilities.knowledge.terms import SUBCLASS, SUBPROPERTY, TYPE, Fact, Term, node

MOST_INFERRED, MOST_STEPS = 300_000, 3_000_000

_EQUIVALENTS = {node("owl:equivalentClass"): SUBCLASS, node("owl:equivalentProperty"): SUBPROPERTY}

Step = tuple[tuple[Term, Term, Term], str, tuple[Fact, ...]]


class Reason(NamedTuple):
    rule: str
    premises: tuple[Fact, ...]
    """Each was stated, or inferred earlier."""


class Inferences:
    def __init__(self, stated: Iterable[Fact]) -> None:
        self.reasons: dict[Fact, Reason] = {}
        self._known = dict.fromkeys(stated)
        # The rules walk these lists while they grow, so one round follows a chain to its end.
        self._having: defaultdict[Term, list[Fact]] = defaultdict(list)
        for fact in self._known:
            self._having[fact[1]].append(fact)
        self.complete = self._close()

    def _close(self) -> bool:
        steps, before = 0, -1
        while before < len(self.reasons):
            before = len(self.reasons)
            for (subject, relation, value), rule, premises in self._round():
                if (steps := steps + 1) > MOST_STEPS:
                    return False
                if not (isinstance(subject, NamedNode) and isinstance(relation, NamedNode)):
                    continue
                if (fact := (subject, relation, value)) not in self._known:
                    if len(self.reasons) == MOST_INFERRED:
                        return False
                    self._known[fact], self.reasons[fact] = None, Reason(rule, premises)
                    self._having[relation].append(fact)
        return True

    def _round(self) -> Iterator[Step]:
        for equivalent, narrower in _EQUIVALENTS.items():
            for fact in self._having[equivalent]:
                yield (fact[0], narrower, fact[2]), "equivalent", (fact,)
                yield (fact[2], narrower, fact[0]), "equivalent", (fact,)
        for axiom, fact in self._under(SUBPROPERTY):
            yield (fact[0], axiom[2], fact[2]), "subproperty", (fact, axiom)
        yield from self._turned()
        for relation in (SUBPROPERTY, SUBCLASS):
            yield from self._along(relation, relation, "transitive")
        for axiom in self._traits(terms.TRANSITIVE):
            yield from self._along(axiom[0], axiom[0], "transitive", axiom)
        for axiom, fact in self._under(terms.DOMAIN):
            yield (fact[0], TYPE, axiom[2]), "domain", (fact, axiom)
        for axiom, fact in self._under(terms.RANGE):
            yield (fact[2], TYPE, axiom[2]), "range", (fact, axiom)
        yield from self._along(TYPE, SUBCLASS, "subclass")

    def _turned(self) -> Iterator[Step]:
        turns: list[tuple[Term, Term, str, Fact]]
        turns = [(axiom[0], axiom[0], "symmetric", axiom) for axiom in self._traits(terms.SYMMETRIC)]
        for axiom in self._having[terms.INVERSE]:
            turns += [(axiom[0], axiom[2], "inverse", axiom), (axiom[2], axiom[0], "inverse", axiom)]
        for relation, other, rule, axiom in turns:
            for fact in self._having[relation]:
                yield (fact[2], other, fact[0]), rule, (fact, axiom)

    def _along(self, relation: NamedNode, onward: NamedNode, rule: str, *axioms: Fact) -> Iterator[Step]:
        """Lengthens each triple by one link. Links that are chains themselves would add nothing."""
        links = defaultdict[Term, list[Fact]](list)
        for link in self._having[onward]:
            if link not in self.reasons or self.reasons[link].rule != "transitive":
                links[link[0]].append(link)
        for fact in self._having[relation] if links else ():
            for link in links.get(fact[2], ()):
                yield (fact[0], relation, link[2]), rule, (fact, link, *axioms)

    def _under(self, sort: NamedNode) -> Iterator[tuple[Fact, Fact]]:
        """Each such triple about a relation, with each triple of that relation."""
        return ((axiom, fact) for axiom in self._having[sort] for fact in self._having[axiom[0]])

    def _traits(self, trait: NamedNode) -> list[Fact]:
        return [fact for fact in self._having[TYPE] if fact[2] == trait]
