"""Answers a question from the graph. The model says how like the question each relation's wording is."""

from pathlib import Path

from pyoxigraph import NamedNode

from noria_components.capabilities.answers import Item
from noria_components.capabilities.knowledge.cards import Question, Reply
from noria_components.capabilities.knowledge.linking import Linker
from noria_components.capabilities.knowledge.mentions import Mention
from noria_components.capabilities.knowledge.paths import Route, Router, Sense
from noria_components.capabilities.knowledge.terms import TYPE, spelt
from noria_components.capabilities.language.sentences import has_han
from noria_components.capabilities.shelves import Shelf

MOST_RELATIONS = 300

_WORDINGS_OF_TYPE = ("type", "类型", "类别")
_MOST_WORDINGS = 5


class Answerer:
    def __init__(self, weights: Path) -> None:
        self._linker = Linker(weights)

    def restock(self, shelf: Shelf) -> None:
        self._linker.restock(shelf)
        self._graph = graph = self._linker.graph
        self._wordings = [(TYPE, name) for name in _WORDINGS_OF_TYPE] + [
            (relation, name[:100])
            for relation in graph.relations[:MOST_RELATIONS]
            for name in graph.names_of(relation)[:_MOST_WORDINGS]
        ]

    def answer(self, row: Question) -> Reply:
        graph = self._graph
        if not (mentions := graph.names.find(row.text)):
            return Reply(answer="", note="The question names no entity of the graph.", warning=graph.warning)
        topic = next((one for one in mentions if not graph.is_class(one)), mentions[0])
        router = Router(graph, row.text, topic, mentions, self._sense(row.text, topic))
        for entity, _ in self._linker.ranked(row.text, topic, mentions):
            if route := router.best(entity, row.least):
                return self._reply(entity, route, row.most)
        return Reply(answer="", note="The graph does not say.", warning=graph.warning)

    def _sense(self, text: str, topic: Mention) -> Sense:
        rest = text[: topic.start], text[topic.end :]
        asked = self._linker.encoder.encode([("它" if has_han("".join(rest)) else "it").join(rest)])[0]
        vectors = self._linker.vectors([name for _, name in self._wordings])
        closest = {self._wordings[at][0]: vectors[at] for at in (vectors @ asked).argsort()}
        return Sense(asked, closest, self._wordings)

    def _reply(self, entity: NamedNode, route: Route, most: int) -> Reply:
        graph, ends = self._graph, sorted(route.walks, key=spelt)[:most]
        items = [Item(text=graph.names_of(end)[0], id=spelt(end), score=min(route.score, 1)) for end in ends]
        facts = dict.fromkeys(fact for end in ends for fact in route.walks[end])
        return Reply(
            answer=", ".join(item.text for item in items),
            count=len(route.walks),
            items=items,
            entity=spelt(entity),
            path=["^" * (not step.forward) + spelt(step.relation) for step in route.path],
            triples=list(map(graph.grounded, facts)),
            warning=graph.warning,
        )
