from noria_components.capabilities.knowledge.cards import Review
from noria_components.capabilities.knowledge.duplicates import Reviewer
from noria_components.capabilities.knowledge.entries import Choice, Merge, Relation
from noria_components.capabilities.knowledge.terms import node, spelt
from tests.triples import graph_of, holding

FIRMS = """
Norvane Ltd | city | Hamburg | crm
Norvane Ltd | staff | 5200 | crm
Norvane Ltd | sells | pumps | crm
Norvane Ltd | sells | valves | crm
Norvane Limited | city | Hamburg | erp
Norvane Limited | staff | 5100 | erp
Norvane Limited | sells | seals | erp
Keltra | supplies | Norvane Limited | erp
"""
MERGED = [Merge(duplicate="Norvane Limited", into="Norvane Ltd")]


def review(lines, **sections):
    return holding(Reviewer(None), lines, **sections).answer(Review(least=0.6))


def values(graph, subject, relation):
    return sorted(spelt(fact[2]) for fact in graph.match(node(subject), node(relation)))


def test_a_pair_is_proposed_with_what_agrees_and_what_differs():
    (pair,) = review(FIRMS).duplicates
    assert {pair.duplicate, pair.into} == {"Norvane Limited", "Norvane Ltd"}
    assert (pair.agree, pair.differ) == (["city"], ["sells", "staff"])


def test_numbers_classes_and_a_link_tell_alike_names_apart():
    lines = """
    Hall 1 | city | Lyon
    Hall 2 | city | Lyon
    Mercury | rdf:type | Planet
    mercury | rdf:type | Metal
    Keltra SA | owns | Keltra SAS
    """
    assert review(lines).duplicates == []


def test_an_identifying_value_outweighs_the_names():
    lines = "澜溪流体 | tax id | X91\nLanxi Fluid | tax id | X91\nLanxi Fluids | tax id | X92"
    (pair,) = review(lines, relations=[Relation(name="tax id", identifying=True)]).duplicates
    assert ({pair.duplicate, pair.into}, pair.score) == ({"澜溪流体", "Lanxi Fluid"}, 1)


def test_a_merge_moves_triples_and_names_and_deleting_it_undoes_that():
    reviewer = holding(Reviewer(None), FIRMS, merges=MERGED)
    assert values(reviewer.graph, "Norvane Ltd", "sells") == ["pumps", "seals", "valves"]
    assert values(reviewer.graph, "Keltra", "supplies") == ["Norvane Ltd"]
    assert reviewer.graph.names.bearers("norvane limited") == [node("Norvane Ltd")]
    assert reviewer.answer(Review(least=0.5)).duplicates == []
    assert set(holding(reviewer, FIRMS).graph.store) == set(graph_of(FIRMS).store)
    assert reviewer.answer(Review(least=0.5)).duplicates


def test_merges_may_form_a_chain_or_a_circle_and_same_as_is_one():
    circle = [Merge(duplicate=one, into=other) for one, other in ("ab", "bc", "ca")]
    graph = graph_of("a | has | x\nb | has | y\nd | has | z\na | owl:sameAs | d", merges=circle)
    assert values(graph, "c", "has") == ["x", "y", "z"]


def test_a_merge_shows_its_conflicts_and_keeps_all_values_until_one_is_chosen():
    (conflict,) = review(FIRMS, merges=MERGED).conflicts
    assert (conflict.relation, conflict.decided_by) == ("staff", "nobody")
    assert [(one.value, one.kept, one.sources, one.said_of) for one in conflict.values] == [
        ("5200", True, ["crm"], ["Norvane Ltd"]),
        ("5100", True, ["erp"], ["Norvane Limited"]),
    ]
    chosen = [Choice(subject="Norvane Limited", relation="staff", keep="5100")]
    assert values(graph_of(FIRMS, merges=MERGED, choices=chosen), "Norvane Ltd", "staff") == ["5100"]


def test_a_single_value_goes_by_choice_then_sources_then_age():
    def settled(lines, keep="absent"):
        choices, single = [Choice(subject="P1", relation="kg", keep=keep)], [Relation(name="kg", single=True)]
        reviewer = holding(Reviewer(None), lines, relations=single, choices=choices)
        return values(reviewer.graph, "P1", "kg"), [
            one.decided_by for one in reviewer.answer(Review()).conflicts
        ]

    two = "P1 | kg | 40 | crm\nP1 | kg | 42.5 | erp\n"
    assert settled(two) == (["42.5"], ["latest"])
    assert settled("P1 | kg | 40 | plate\n" + two) == (["40"], ["most sources"])
    assert settled("P1 | kg | 40 | plate\n" + two, keep="42.50") == (["42.5"], ["choice"])
    assert settled("P1 | kg | 42.5 | crm\nP1 | kg | 42.50 | erp") == (["42.5"], [])
