"""Turns the cells of a triple into RDF terms, and back. Every text gives a term, and none is ever fetched."""

import contextlib
import re
import unicodedata
from functools import lru_cache
from urllib.parse import quote, unquote

from pyoxigraph import Literal, NamedNode, Quad, Store

Term = NamedNode | Literal
Fact = tuple[NamedNode, NamedNode, Term]

OWN = "urn:noria:graph/"
PREFIXES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}

_VOCABULARIES = tuple(PREFIXES.values())
_IRI = re.compile(r"<(.+)>|((?:https?://|urn:).+)")
_ESCAPED = re.compile(r"[^\w.~-]+")
_VALUES = re.compile(
    r"(?P<integer>0|-?[1-9]\d*)|(?P<decimal>-?(0|[1-9]\d*)\.\d+)|(?P<date>\d{4}-\d\d-\d\d)"
    r"|(?P<dateTime>\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d:\d\d)?)",
    re.ASCII,
)
_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")


@lru_cache(maxsize=4096)
def node(name: str) -> NamedNode:
    name = name.strip()
    prefix, colon, rest = name.partition(":")
    with contextlib.suppress(ValueError):
        if colon and prefix in PREFIXES:
            return NamedNode(PREFIXES[prefix] + rest)
        if iri := _IRI.fullmatch(name):
            return NamedNode(iri[1] or iri[2])
    return NamedNode(
        OWN + _ESCAPED.sub(lambda found: quote(found[0], ""), unicodedata.normalize("NFC", name))
    )


TYPE, SUBCLASS, SUBPROPERTY = map(node, ("rdf:type", "rdfs:subClassOf", "rdfs:subPropertyOf"))
DOMAIN, RANGE, INVERSE, SAME = map(node, ("rdfs:domain", "rdfs:range", "owl:inverseOf", "owl:sameAs"))
TRANSITIVE, SYMMETRIC = node("owl:TransitiveProperty"), node("owl:SymmetricProperty")
SINGLE, IDENTIFYING = node("owl:FunctionalProperty"), node("owl:InverseFunctionalProperty")
CLASS, COMMENT, ALIAS = node("owl:Class"), node("rdfs:comment"), node("skos:altLabel")
NAMING = (node("rdfs:label"), node("skos:prefLabel"), ALIAS)
INFERRED = NamedNode("urn:noria:inferred")


def object_of(relation: NamedNode, text: str, datatype: str = "", language: str = "") -> Term:
    if language:
        with contextlib.suppress(ValueError):
            return Literal(text, language=language)
    if language or datatype == "text" or (not datatype and relation in (*NAMING, COMMENT)):
        return Literal(text)
    if not datatype and (value := _VALUES.fullmatch(text.strip())):
        return _as_stored(Literal(value[0], datatype=node(f"xsd:{value.lastgroup}")))
    return node(text) if datatype in ("", "entity") else _as_stored(Literal(text, datatype=node(datatype)))


def _as_stored(value: Literal) -> Term:
    """Oxigraph keeps the value and not its spelling, so 1.50 and 1.5 are one."""
    store = Store()
    store.add(Quad(TYPE, TYPE, value))
    stored = next(iter(store)).object
    return stored if isinstance(stored, Literal) else value


@lru_cache(maxsize=4096)
def spelt(term: Term) -> str:
    """A value's text, or the shortest cell that gives this node."""
    if isinstance(term, Literal):
        return term.value
    iri = term.value
    short = [f"{prefix}:{iri[len(base) :]}" for prefix, base in PREFIXES.items() if iri.startswith(base)]
    names = (unquote(iri[len(OWN) :]), iri) if iri.startswith(OWN) else (*short, iri)
    return next((name for name in names if name and node(name) == term), f"<{iri}>")


def wording(term: Term) -> str:
    """What an identifier says in words: `made_by` and `http://example.org/madeBy` are both "made by"."""
    if isinstance(term, Literal):
        return term.value
    if term.value.startswith(OWN):
        return spelt(term).replace("_", " ")
    return _HUMP.sub(" ", unquote(re.split("[/#:]", term.value.rstrip("/"))[-1])).replace("_", " ")


def is_vocabulary(term: Term) -> bool:
    return isinstance(term, NamedNode) and term.value.startswith(_VOCABULARIES)
