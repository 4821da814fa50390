"""Says what the graph knows of one entity, and why."""

from pathlib import Path

from pyoxigraph import NamedNode

from noria_components.capabilities.knowledge.cards import About, Facts
from noria_components.capabilities.knowledge.graph import OnGraph
from noria_components.capabilities.knowledge.terms import spelt


class Describer(OnGraph):
    def __init__(self, weights: Path) -> None:
        pass

    def answer(self, row: About) -> Facts:
        graph = self.graph
        if len(meant := self._meant(row.text)) != 1:
            similar = meant or graph.names.similar(row.text)
            return Facts(entity="", similar=list(map(spelt, similar)), warning=graph.warning)
        entity = meant[0]
        facts = [fact for fact in graph.around(entity) if row.inferred or fact not in graph.reasons]
        facts.sort(key=lambda fact: (fact[0] != entity, fact in graph.reasons, [term.value for term in fact]))
        return Facts(
            entity=spelt(entity),
            names=graph.names_of(entity),
            classes=list(map(spelt, graph.classes(entity))),
            triples=list(map(graph.grounded, facts[: row.most])),
            truncated=len(facts) > row.most,
            warning=graph.warning,
        )

    def _meant(self, text: str) -> list[NamedNode]:
        entity = self.graph.entity(text)
        return [entity] if self.graph.around(entity) else self.graph.names.bearers(text)
