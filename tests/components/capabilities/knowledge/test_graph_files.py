import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import RdfFormat, parse

from noria_components.capabilities.knowledge import reading
from noria_components.capabilities.knowledge.entries import Statement
from noria_components.capabilities.knowledge.graph import OnGraph
from noria_components.capabilities.knowledge.terms import OWN, node, object_of, spelt
from noria_components.capabilities.shelves import stock
from noria_components.tables.schema import ReadOptions
from noria_core.errors import Refusal, TooLarge

TURTLE = """@prefix ex: <http://example.org/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
ex:pump a ex:Machine ; ex:name "水泵"@zh, "pump", "007", "12", " two\\nlines" ; ex:weight 12, 1.5, true ;
    ex:made "2020-01-31"^^xsd:date ; ex:after <1984>, <mailto:desk@example.org> ; ex:code "x"^^ex:Code .
"""


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (file := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return reading.read_triples(file, ReadOptions(**options))

    return read


@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_turtle_reaches_the_store_term_for_term(read, start):
    stock(adapter := OnGraph(), triples=[Statement(**cells) for cells in read("a.TTL", start + TURTLE)])
    assert set(adapter.graph.store) == set(parse(TURTLE, RdfFormat.TURTLE, base_iri=OWN))


def test_blank_nodes_are_named_alike_by_one_file_and_otherwise_by_another(read):
    line = "_:b <http://example.org/p> <http://example.org/o> .\n"
    first, again, other = (read("a.nt", text)[0]["subject"] for text in (line, line, line + "#"))
    assert first == again != other


@pytest.mark.parametrize("header", ["", "Parts\t\t\nhead\trelation\ttail\r\n", "subject\trelation\tobject\n"])
def test_three_columns_need_no_header(read, header):
    found = read(
        "a.txt", f"{header}水泵\tpart_of\tNA\r\n\r\n007\tisa\tagent\n".encode("gb18030"), encoding="gb18030"
    )
    assert [list(cells.values()) for cells in found] == [
        ["a.txt", "水泵", "part_of", "NA"],
        ["a.txt", "007", "isa", "agent"],
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.ttl", "<a> <b> <c> .\n<a> <b> ", "not Turtle.*line 2"),
        ("a.nt", b"\xff\xfe<\0", "not N-Triples"),
        ("a.ttl", "<a> <b> <<( <a> <b> <c> )>> .", "a triple inside a triple"),
        ("a.ttl", f"<a> <b> '{'x' * 5001}' .", "over 5,000 characters"),
        ("a.txt", "a\tb\nc\td\n", "has 2 columns"),
    ],
    ids=["cut short", "UTF-16", "nested", "long", "two columns"],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(read, name, content, cause):
    with pytest.raises(Refusal, match=cause):
        read(name, content)


def test_more_triples_than_a_graph_holds_are_refused(read, monkeypatch):
    monkeypatch.setattr(reading, "MOST_TRIPLES", 2)
    with pytest.raises(TooLarge, match="over 2 triples"):
        read("a.ttl", "<a> <b> 1, 2, 3 .")


@pytest.mark.parametrize(
    ("text", "datatype"),
    [
        ("12", "xsd:integer"),
        ("-0.5", "xsd:decimal"),
        ("2024-01-31", "xsd:date"),
        ("007", None),
        ("１２", None),
    ],
)
def test_only_plain_numbers_and_dates_are_taken_for_values(text, datatype):
    term = object_of(node("has"), text)
    assert (spelt(term), getattr(term, "datatype", None)) == (text, datatype and node(datatype))


@settings(max_examples=50, derandomize=True)
@given(st.sampled_from(["", "http://", "rdf:", "<", OWN]), st.text(min_size=1))
def test_any_name_gives_a_node_that_is_spelt_back(start, rest):
    assert node(spelt(node(start + rest))) == node(start + rest)
