"""The shelf's classes and relations as the RDFS and OWL triples that a Turtle file could hold as well."""

from collections.abc import Iterator

from pyoxigraph import Literal

from noria_components.capabilities.knowledge import terms
from noria_components.capabilities.knowledge.terms import ALIAS, CLASS, TYPE, Fact, node
from noria_components.capabilities.shelves import Shelf

_LINKS = {
    "classes": {"parent": terms.SUBCLASS},
    "relations": {
        "parent": terms.SUBPROPERTY,
        "domain": terms.DOMAIN,
        "range": terms.RANGE,
        "inverse": terms.INVERSE,
    },
}
_TRAITS = {
    "transitive": terms.TRANSITIVE,
    "symmetric": terms.SYMMETRIC,
    "single": terms.SINGLE,
    "identifying": terms.IDENTIFYING,
}
_SORTS = {"classes": CLASS, "relations": node("rdf:Property")}


def ontology(shelf: Shelf) -> Iterator[Fact]:
    for section, links in _LINKS.items():
        for entry in shelf.entries(section):
            fields, subject = entry.fields, node(entry.fields["name"])
            yield subject, TYPE, _SORTS[section]
            yield from ((subject, link, node(fields[name])) for name, link in links.items() if fields[name])
            yield from ((subject, TYPE, trait) for name, trait in _TRAITS.items() if fields.get(name))
            yield from ((subject, ALIAS, Literal(name)) for name in fields["names"])
