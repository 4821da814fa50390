import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import psutil
import pytest

from noria_components.capabilities.knowledge.cards import Query
from noria_components.capabilities.knowledge.entries import Class
from noria_components.capabilities.knowledge.sparql import Endpoint
from noria_components.runtime.values import InputError
from tests.triples import holding, said

PLANT = """
P1 | rdf:type | Pump
P1 | made in | 苏州
P1 | weight | 42.50
P1 | service | from 2020
"""
DIGITS = " ".join(f"VALUES ?{name} {{ 0 1 2 3 4 5 6 7 8 9 }}" for name in "abcdefghijkl")


@pytest.fixture(scope="module")
def ask():
    endpoint = holding(Endpoint(None), PLANT, classes=[Class(name="Pump", parent="Machine")])
    return lambda text, **options: endpoint.answer(Query(text=text, **options))


@pytest.fixture(scope="module")
def server():
    class Counting(BaseHTTPRequestHandler):
        def handle(self):
            self.server.calls += 1

    with HTTPServer(("127.0.0.1", 0), Counting) as server:
        server.calls, server.url = 0, f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_each_form_of_query_is_answered_in_the_names_of_the_triples(ask):
    found = ask("SELECT ?city ?kg ?none { ?pump :made%20in ?city ; :weight ?kg FILTER (?kg > 40) }")
    assert (found.columns, found.rows) == (["city", "kg", "none"], [{"city": "苏州", "kg": "42.5"}])
    assert said(ask("CONSTRUCT WHERE { ?s ?p :苏州 }").triples) == [("P1", "made in", "苏州")]
    assert ("P1", "rdf:type", "Pump") in said(ask("DESCRIBE :P1").triples)


def test_inferred_triples_count_unless_they_are_left_out(ask):
    assert ask("ASK { :P1 a :Machine }").holds
    assert not ask("ASK { :P1 a :Machine }", inferred=False).holds


@pytest.mark.parametrize(
    "text",
    [
        "SELECT * { SERVICE <URL> { ?s ?p ?o } }",
        "select * { sErViCe silent <URL> { ?s ?p ?o } }",
        "SELECT*{?s?p?o.SERVICE<URL>{?s?p?o}}",
        "SELECT * { ?s ?p 1SERVICE#\n<URL> { ?s ?p ?o } }",
        "PREFIX x: <URL> SELECT * { SERVICEx:q { ?s ?p ?o } }",
        "ASK { FILTER NOT EXISTS { { SELECT * { VALUES ?at { <URL> } SERVICE ?at { ?s ?p ?o } } } } }",
        "SELECT * { FILTER ('#' != '\\'') SERVICE <URL> { ?s ?p ?o } }",
        "SELECT * { FILTER (1<2)SERVICE#>\n<URL> { ?s ?p ?o } }",
        "SELECT * FROM <URL> { ?s ?p ?o }",
        "SELECT * from named <URL> { GRAPH ?g { ?s ?p ?o } }",
        "DESCRIBE :P1 FROM<URL>",
    ],
)
def test_service_and_from_are_refused_however_they_are_spelt(ask, server, text):
    before = server.calls
    with pytest.raises(InputError, match="SERVICE and FROM are refused"):
        ask(text.replace("URL", server.url))
    assert server.calls == before


@pytest.mark.parametrize(
    "text",
    [
        r"SELECT * { \u0053ERVICE <URL> { ?s ?p ?o } }",
        r"SELECT * \U00000046ROM <URL> { ?s ?p ?o }",
        "SELECT * { ſERVICE <URL> { ?s ?p ?o } }",
        "LOAD <URL>",
        "ASK {} ; LOAD SILENT <URL>",
        "DELETE WHERE { ?s ?p ?o }",
        "INSERT DATA { :a :b :c }",
    ],
)
def test_updates_and_escaped_keywords_are_no_queries(ask, server, text):
    before = server.calls
    with pytest.raises(InputError, match="cannot be read"):
        ask(text.replace("URL", server.url))
    assert server.calls == before
    assert ask("SELECT * { :P1 ?p ?o }", inferred=False).count == 4


def test_those_words_are_allowed_in_names_strings_and_comments(ask):
    text = "SELECT ?from ?FROM { ?s :service ?from BIND ('SERVICE <x> {}' AS ?FROM) } # FROM here"
    assert ask(text).rows == [{"from": "from 2020", "FROM": "SERVICE <x> {}"}]


@pytest.mark.parametrize(("first", "is_reached"), [("confine()", False), ("pass", True)])
def test_the_kernel_alone_keeps_a_query_from_the_network_and_the_process_from_files(
    server, first, is_reached
):
    script = f"""
from noria_components.capabilities.knowledge.sparql_script import Store, confine
{first}
list(Store().query("SELECT * {{ SERVICE SILENT <{server.url}> {{ ?s ?p ?o }} }}"))
open({__file__!r})
"""
    before = server.calls
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert (server.calls > before, "Too many open files" in ended.stderr) == (is_reached, not is_reached)


def test_a_runaway_query_is_stopped_and_the_next_is_answered(ask):
    with pytest.raises(InputError, match=r"stopped after 0\.05 s"):
        ask(f"SELECT (COUNT(*) AS ?n) {{ {DIGITS} }}", seconds=0.05)
    with pytest.raises(InputError, match="nests too deeply"):
        ask("ASK" + "{" * 9_900 + "}" * 9_900, seconds=30)
    assert ask("ASK { :P1 a :Pump }").holds


def test_results_are_bounded_in_rows_and_in_size(ask):
    found = ask("SELECT * { ?a ?b ?c . ?d ?e ?f }", most=3)
    assert (found.count, found.truncated) == (3, True)
    long = ask(f"SELECT * {{ ?a ?b ?c . ?d ?e ?f . ?g ?h ?i BIND ('{'x' * 19_000}' AS ?long) }}")
    assert long.truncated
    assert 0 < long.count < 7**3


def test_a_change_of_the_shelf_replaces_the_process_and_its_graph():
    others = set(psutil.Process().children())
    endpoint = holding(Endpoint(None), PLANT)
    assert endpoint.answer(Query(text="ASK { :P1 a :Pump }")).holds
    (child,) = set(psutil.Process().children()) - others
    holding(endpoint, "P2 | rdf:type | Pump")
    assert not child.is_running()
    assert endpoint.answer(Query(text="SELECT ?one { ?one a :Pump }")).rows == [{"one": "P2"}]
