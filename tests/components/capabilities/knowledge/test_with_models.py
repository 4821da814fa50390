import pytest

from noria_components.capabilities.folder import write_folder
from noria_components.capabilities.knowledge import cards
from noria_components.capabilities.knowledge.linking import Linker
from noria_components.capabilities.knowledge.questions import Answerer
from noria_components.capabilities.knowledge.relations import Extractor
from noria_components.capabilities.knowledge.search import Searcher
from noria_components.capabilities.shelves import stock
from noria_components.runtime import load_model
from noria_core.errors import TooLarge
from tests.triples import holding, said

pytestmark = pytest.mark.frameworks


def installed(card, folders):
    write_folder(card, folder := folders.mktemp("model") / card.name)
    return load_model(folder).predictor


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return installed(cards.SEARCH, tmp_path_factory)


def test_a_search_finds_the_passage_in_another_language(encoder):
    manual = cards.Searched(
        name="manual", text="Oil the pump weekly.\n\nYou get your money back within a month."
    )
    stock(
        searcher := Searcher(encoder.weights),
        texts=[cards.Searched(text="食堂中午开门。", topic="staff"), manual],
    )
    hit = searcher.answer(cards.Search(text="怎么退款？")).items[0]
    assert (hit.name, hit.text) == ("manual", "You get your money back within a month.")
    assert manual.text[hit.start : hit.end] == hit.text
    assert [one.topic for one in searcher.answer(cards.Search(text="lunch", topic="staff")).items] == [
        "staff"
    ]


def test_the_context_tells_namesakes_apart(encoder):
    lines = "Q1 | rdfs:label | bass\nQ1 | rdf:type | fish\nQ2 | rdfs:label | bass\nQ2 | rdf:type | guitar"
    linker = holding(Linker(encoder.weights), lines)
    for text, meant in (("We caught a bass in the lake.", "Q1"), ("She plays bass in a band.", "Q2")):
        assert [one.label for one in linker.answer(cards.Passage(text=text)).links] == [meant]


@pytest.mark.parametrize("text", ["How much does P1 cost?", "P1卖多少钱？"])
def test_a_question_in_other_words_is_answered_with_its_triple(encoder, text):
    answerer = holding(Answerer(encoder.weights), "P1 | price | 85\nP1 | colour | red\nP2 | colour | red")
    reply = answerer.answer(cards.Question(text=text))
    assert (reply.answer, said(reply.triples)) == ("85", [("P1", "price", "85")])
    assert answerer.answer(cards.Question(text=text.replace("P1", "P2"))).note == "The graph does not say."


def test_relations_are_found_between_the_graphs_entities(tmp_path_factory):
    model = installed(cards.RELATIONS, tmp_path_factory)
    extractor = holding(Extractor(model.weights), "F1 | rdfs:label | Keltra\nM7 | rdfs:label | mixer")
    row = cards.Extraction(text="The mixer is repaired by Keltra.", relations=["{subject} repairs {object}"])
    assert said(extractor.answer(row).triples) == [("F1", "repairs", "M7")]
    with pytest.raises(TooLarge, match="over 300 statements"):
        extractor.answer(
            row.model_copy(update={"text": f"Keltra in {', '.join(map(str, range(1700, 2020)))}."})
        )
