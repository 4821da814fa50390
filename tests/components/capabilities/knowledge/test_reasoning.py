import random

import pytest
import rdflib
import reasonable
from pyoxigraph import NamedNode

from noria_components.capabilities.knowledge import inference
from noria_components.capabilities.knowledge.cards import About
from noria_components.capabilities.knowledge.entries import Class, Relation
from noria_components.capabilities.knowledge.facts import Describer
from noria_components.capabilities.knowledge.terms import node, spelt
from tests.triples import graph_of, holding, said

ONTOLOGY = {
    "classes": [Class(name="Pump", parent="Machine", names=["水泵"]), Class(name="Machine", parent="Asset")],
    "relations": [
        Relation(name="part_of", transitive=True, inverse="has_part"),
        Relation(name="seals", parent="part_of", range="Pump"),
    ],
}


@pytest.fixture(scope="module")
def about():
    describer = holding(Describer(None), "ring | seals | P1 | parts.csv\nP1 | part_of | line", **ONTOLOGY)
    return lambda text, **options: describer.answer(About(text=text, **options))


def test_an_entity_inherits_its_classes_the_narrowest_first(about):
    assert about("P1").classes == ["Pump", "Machine", "Asset"]


def test_an_inferred_triple_says_why_and_a_stated_one_where_from(about):
    triples = {(one.subject, one.relation, one.object): one for one in about("ring").triples}
    assert triples["ring", "seals", "P1"].sources == ["parts.csv"]
    chained = triples["ring", "part_of", "line"]
    assert chained.rule == "transitive"
    assert said(chained.because)[:2] == [("ring", "part_of", "P1"), ("P1", "part_of", "line")]
    assert ("line", "has_part", "ring") in triples
    assert said(about("ring", inferred=False).triples) == [("ring", "seals", "P1")]


def test_an_entity_is_found_by_any_name_and_an_unknown_one_gets_the_closest(about):
    assert about("水泵").entity == about("pumps").entity == "Pump"
    assert (about("Machin").entity, about("Machin").similar) == ("", ["Machine"])


@pytest.mark.parametrize("seed", range(12))
def test_the_same_follows_as_by_an_owl_reasoner(seed):
    pick = random.Random(seed).choice
    things, links, classes = "abcdef", "pqrs", "ABCDE"
    shapes = [(things, links, things)] * 8 + [(things, ["rdf:type"], classes)] * 2
    shapes += [(classes, ["rdfs:subClassOf", "owl:equivalentClass"], classes)] * 3
    shapes += [(links, ["rdfs:domain", "rdfs:range"], classes)] * 2
    shapes += [(links, ["rdfs:subPropertyOf", "owl:inverseOf", "owl:equivalentProperty"], links)] * 2
    shapes += [(links, ["rdf:type"], ["owl:TransitiveProperty", "owl:SymmetricProperty"])] * 2
    triples = [tuple(map(pick, shape)) for shape in shapes]
    reasoner = reasonable.PyReasoner()
    reasoner.from_graph([tuple(rdflib.URIRef(node(cell).value) for cell in one) for one in triples])
    theirs = {tuple(spelt(NamedNode(str(term))) for term in one) for one in reasoner.reason()}
    ours = {tuple(map(spelt, fact)) for fact in graph_of("\n".join(map("|".join, triples))).match()}
    assert {one for one in ours if one[0] in things} == {
        one for one in theirs if one[0] in things and ":" not in one[2]
    }


def test_a_value_is_never_made_a_subject():
    graph = graph_of("P1 | weight | 12", relations=[Relation(name="weight", range="Mass", symmetric=True)])
    assert not graph.reasons


@pytest.mark.parametrize("limit", ["MOST_INFERRED", "MOST_STEPS"])
def test_inference_stops_at_its_limits_and_says_so(monkeypatch, limit):
    chain = "\n".join(f"n{at} | part_of | n{at + 1}" for at in range(20))
    relations = [Relation(name="part_of", transitive=True)]
    whole = graph_of(chain, relations=relations)
    assert (len(whole.reasons), whole.warning) == (190, None)
    monkeypatch.setattr(inference, limit, 50)
    assert graph_of(chain, relations=relations).warning == "Inference stopped at its limit, after 50 triples."
