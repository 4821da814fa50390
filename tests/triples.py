"""Small graphs, written as lines of `subject | relation | object | source`."""

from noria_components.capabilities.knowledge.entries import Statement
from noria_components.capabilities.knowledge.graph import OnGraph
from noria_components.capabilities.shelves import stock


def statements(lines):
    rows = (map(str.strip, line.split("|")) for line in lines.strip().splitlines())
    return [
        Statement(**dict(zip(("subject", "relation", "object", "source"), row, strict=False))) for row in rows
    ]


def holding(adapter, lines="", **sections):
    stock(adapter, triples=statements(lines), **sections)
    return adapter


def graph_of(lines="", **sections):
    return holding(OnGraph(), lines, **sections).graph


def said(triples):
    return [(one.subject, one.relation, one.object) for one in triples]
