"""The workspace's graph, in an Oxigraph store in memory. It is made anew from the shelf after each change."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import cast

from pyoxigraph import Literal, NamedNode, Quad, Store

from noria_components.capabilities.answers import Triple
from noria_components.capabilities.knowledge import terms
from noria_components.capabilities.knowledge.cards import Grounded
from noria_components.capabilities.knowledge.inference import Inferences
from noria_components.capabilities.knowledge.mentions import Mention, Names
from noria_components.capabilities.knowledge.merging import Claim, Merges, settled
from noria_components.capabilities.knowledge.ontology import ontology
from noria_components.capabilities.knowledge.terms import SAME, TYPE, Fact, Term, is_vocabulary, node, spelt
from noria_components.capabilities.shelves import Kept, Shelf

_ABOUT_RELATIONS = (terms.SUBPROPERTY, terms.INVERSE, terms.DOMAIN, terms.RANGE)


class Graph:
    """Stated triples are in the store's default graph, and inferred ones in `INFERRED`."""

    def __init__(self, shelf: Shelf) -> None:
        claims = [
            *(Claim(fact, "ontology", 0) for fact in ontology(shelf)),
            *map(_claim, shelf.entries("triples")),
        ]
        self.merges = Merges(_merged_pairs(shelf, claims))
        choices = {
            (self.entity(one.fields["subject"]), self.entity(one.fields["relation"])): one.fields["keep"]
            for one in shelf.entries("choices")
        }
        claims = [claim for claim in claims if claim.fact[1] != SAME]
        self.stated, self.disputes = settled(claims, self.merges, choices)
        self.stated.update({(staying, SAME, gone): [] for gone, staying in self.merges.into.items()})
        inferences = Inferences(self.stated)
        self.reasons = inferences.reasons
        self.warning = (
            None
            if inferences.complete
            else f"Inference stopped at its limit, after {len(self.reasons):,} triples."
        )
        self.store, self._both_ways = Store(), dict[NamedNode, bool]()
        self.store.extend(Quad(*fact) for fact in self.stated)
        self.store.extend(Quad(*fact, terms.INFERRED) for fact in self.reasons)

    def entity(self, name: str) -> NamedNode:
        return self.merges.entity(node(name))

    def match(
        self, subject: NamedNode | None = None, relation: NamedNode | None = None, value: Term | None = None
    ) -> list[Fact]:
        quads = self.store.quads_for_pattern(subject, relation, value)
        return cast(list[Fact], [(quad.subject, quad.predicate, quad.object) for quad in quads])

    def around(self, term: Term) -> list[Fact]:
        """Its own triples first."""
        own = self.match(term) if isinstance(term, NamedNode) else []
        return own + [fact for fact in self.match(value=term) if fact[0] != term]

    def classes(self, entity: NamedNode) -> list[NamedNode]:
        """The narrowest first."""
        found = [fact[2] for fact in self.match(entity, TYPE) if isinstance(fact[2], NamedNode)]
        return sorted(found, key=lambda one: (-len(self.match(one, terms.SUBCLASS)), spelt(one)))

    def members(self, term: Term) -> set[Term]:
        return {fact[0] for fact in self.match(None, TYPE, term)}

    @cached_property
    def relations(self) -> list[NamedNode]:
        """The workspace's own, the commonest first."""
        counts = Counter(fact[1] for facts in (self.stated, self.reasons) for fact in facts)
        return [relation for relation, _ in counts.most_common() if not is_vocabulary(relation)]

    @cached_property
    def degrees(self) -> Counter[NamedNode]:
        """Each entity and class, with how many stated triples it has."""
        ends = (end for fact in self.stated for end in (fact[0], fact[2]) if isinstance(end, NamedNode))
        counts, described = Counter(ends), (fact[0] for fact in self.stated if fact[1] in _ABOUT_RELATIONS)
        declared = (
            fact[0]
            for fact in self.match(None, TYPE)
            if spelt(fact[2]).endswith("Property") and is_vocabulary(fact[2])
        )
        others = {*self.relations, *described, *declared, *self.merges.into}
        return Counter(
            {one: count for one, count in counts.items() if not (one in others or is_vocabulary(one))}
        )

    @cached_property
    def all_classes(self) -> set[Term]:
        with_members = {fact[2] for fact in self.match(None, TYPE)}
        return with_members | self.members(terms.CLASS) | self.members(node("rdfs:Class"))

    def is_class(self, mention: Mention) -> bool:
        return not self.all_classes.isdisjoint(mention.candidates)

    def goes_both_ways(self, relation: NamedNode) -> bool:
        """Whether some entity, or members of one class, stand at both of its ends."""
        if relation not in self._both_ways:
            facts = self.match(None, relation)
            subjects, objects = {fact[0] for fact in facts}, {fact[2] for fact in facts}
            typed = [fact for fact in self.match(None, TYPE) if fact in self.stated]
            first, second = ({fact[2] for fact in typed if fact[0] in ends} for ends in (subjects, objects))
            self._both_ways[relation] = bool(subjects & objects or first & second)
        return self._both_ways[relation]

    @cached_property
    def names(self) -> Names:
        return Names((name, one) for one, _ in self.degrees.most_common() for name in self.names_of(one))

    def names_of(self, term: Term) -> list[str]:
        """The one to show first: its labels, its identifier in words, and then other names."""
        labels, aliases = self._naming[0].get(term, []), self._naming[1].get(term, [])
        return list(dict.fromkeys([*labels, terms.wording(term), *aliases]))

    @cached_property
    def _naming(self) -> tuple[dict[Term, list[str]], dict[Term, list[str]]]:
        labels, aliases = defaultdict[Term, list[str]](list), defaultdict[Term, list[str]](list)
        for facts in (self.stated, self.reasons):
            for subject, relation, value in facts:
                if relation in terms.NAMING or relation == SAME:
                    (aliases if relation in (terms.ALIAS, SAME) else labels)[subject].append(
                        terms.wording(value)
                    )
        return labels, aliases

    def grounded(self, fact: Fact) -> Grounded:
        subject, relation, value = map(spelt, fact)
        if reason := self.reasons.get(fact):
            because = [plain(premise) for premise in reason.premises]
            return Grounded(
                subject=subject, relation=relation, object=value, rule=reason.rule, because=because
            )
        sources = sorted({claim.source for claim in self.stated[fact]} - {""})
        return Grounded(subject=subject, relation=relation, object=value, sources=sources or None)


def plain(fact: Fact) -> Triple:
    return Triple(subject=spelt(fact[0]), relation=spelt(fact[1]), object=spelt(fact[2]))


def _claim(entry: Kept) -> Claim:
    cells, relation = entry.fields, node(entry.fields["relation"])
    value = terms.object_of(relation, cells["object"], cells["datatype"], cells["language"])
    return Claim((node(cells["subject"]), relation, value), cells["source"], entry.id)


def _merged_pairs(shelf: Shelf, claims: list[Claim]) -> Iterator[tuple[NamedNode, NamedNode]]:
    """The shelf's merges decide which name stays. Of `A owl:sameAs B`, A does."""
    yield from ((node(one.fields["duplicate"]), node(one.fields["into"])) for one in shelf.entries("merges"))
    for (subject, relation, value), _, _ in claims:
        if relation == SAME:
            yield (node(value.value) if isinstance(value, Literal) else value), subject


class OnGraph:
    """The base of the adapters that read the graph."""

    graph: Graph

    def restock(self, shelf: Shelf) -> None:
        self.graph = Graph(shelf)
