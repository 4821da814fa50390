"""What rules decide in linking, questions, relations and search. No model is loaded."""

import numpy as np
import pytest

from noria_components.capabilities.knowledge import relations
from noria_components.capabilities.knowledge.entries import Class, Relation
from noria_components.capabilities.knowledge.mentions import Names
from noria_components.capabilities.knowledge.paths import Router, Sense
from noria_components.capabilities.knowledge.search import passages
from noria_components.capabilities.knowledge.terms import node, spelt
from tests.triples import graph_of

NAMES = (
    "New York",
    "York",
    "IT",
    "Zürich",
    "pump P101",
    "battery",
    "苏州",
    "苏州工业园",
    "Norvane Pumps",
    "C++",
)
FIRMS = """
Alder | owns | Birch
Birch | owns | Cedar
Birch | manager | Desk
Desk | manager | Board
P1 | made_by | Birch
V1 | made_by | Birch
P1 | rdf:type | Pump
"""


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("🙂 From NEW-YORK to York's zurich", ["NEW-YORK", "York", "zurich"]),
        ("Yorkshire gave it to IT", ["IT"]),
        ("Pump Ｐ-101, not pump P102 or pump Q101, has batteries", ["Pump Ｐ-101", "batteries"]),
        ("他从苏州工业园到了苏州，在江苏，州长", ["苏州工业园", "苏州"]),
        ("Norvnae Pumps uses C++, not C", ["Norvnae Pumps", "C++"]),
    ],
)
def test_the_longest_names_are_found_however_they_are_written(text, found):
    assert [
        text[one.start : one.end] for one in Names((name, node(name)) for name in NAMES).find(text)
    ] == found


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("Who owns Birch?", "Alder"),
        ("What does Birch own?", "Cedar"),
        ("Who is Birch owned by?", "Alder"),
        ("What is owned by Birch?", "Cedar"),
        ("Who is the owner of Birch?", "Alder"),
        ("Who is Desk's manager?", "Board"),
        ("Who manages Desk?", "Board"),
        ("Whom is Desk the manager of?", "Birch"),
        ("Who is the manager of the owner of Cedar?", "Desk"),
        ("What is made by Birch?", "P1 V1"),
        ("Which machines are made by Birch?", "P1"),
        ("List the machines.", "P1"),
        ("Does Alder own Birch?", "Birch"),
        ("谁控股Birch？", "Alder"),
        ("Birch控股哪家公司？", "Cedar"),
        ("Birch被谁控股？", "Alder"),
        ("Birch的控股方是谁？", "Alder"),
        ("Who owns Alder?", ""),
        ("Does Birch own Alder?", ""),
        ("Who is the manager of the owner of Birch?", ""),
    ],
)
def test_named_relations_are_followed_the_way_that_the_words_run(question, answers):
    ontology = {
        "classes": [Class(name="Pump", parent="Machine")],
        "relations": [Relation(name="owns", names=["控股"])],
    }
    graph = graph_of(FIRMS, **ontology)
    asked, *vectors = np.eye(len(graph.relations) + 1)
    wordings = [(one, name) for one in graph.relations for name in graph.names_of(one)]
    sense, mentions = (
        Sense(asked, dict(zip(graph.relations, vectors, strict=True)), wordings),
        graph.names.find(question),
    )
    topic = next((one for one in mentions if not graph.is_class(one)), mentions[0])
    route = Router(graph, question, topic, mentions, sense).best(topic.candidates[0], 0.2)
    assert sorted(map(spelt, route.walks if route else ())) == answers.split()


def test_only_names_of_one_sentence_and_of_fitting_sorts_are_paired():
    text = "Keltra opened in 1988. Lyon is far."
    sorts = {"Keltra": "organisation", "1988": "date", "Lyon": "place"}
    names = [
        relations.Name(text.index(one), text.index(one) + 4, one, (sort,), one) for one, sort in sorts.items()
    ]
    asked = list(relations.statements(text, names, relations.USUAL))
    assert [one.text for one in asked] == ["Keltra was founded in 1988."]
    rival = asked[0]._replace(subject=names[2], relation="other")
    assert [one.relation for one in relations.chosen([rival, *asked], [0.92, 0.95], 0.9)] == ["founded_in"]
    assert relations.chosen(asked, [0.8], 0.9) == []


def test_passages_are_whole_sentences_and_keep_to_paragraphs():
    text = "Short. Also short.\n\n" + "The pump leaks at its seal. " * 20
    parts = [text[start:end] for start, end in passages(text)]
    assert [part.count(".") for part in parts] == [2, 14, 6]
