"""Reads the files in which graphs come: Turtle, N-Triples, and three columns with no header."""

import hashlib
from pathlib import Path

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, parse

from noria_components.capabilities.knowledge.entries import LONGEST_CELL, MOST_TRIPLES
from noria_components.capabilities.knowledge.terms import OWN, node, object_of, spelt
from noria_components.tables.schema import ReadOptions
from noria_components.tables.wording import printable
from noria_core.errors import Refusal, TooLarge

MOST_BYTES = 64 << 20

_FORMATS = {".ttl": RdfFormat.TURTLE, ".nt": RdfFormat.N_TRIPLES}
_COLUMNS = ("subject", "relation", "object")
_HEADINGS = ("relation", "predicate", "关系")

Cells = dict[str, str]


def read_triples(file: Path, options: ReadOptions) -> list[Cells] | None:
    """Each has the file's name as its source. None for a file of any other sort."""
    suffix, name = file.suffix.lower(), printable(file.name)
    if suffix not in (".txt", *_FORMATS):
        return None
    if file.stat().st_size > MOST_BYTES:
        raise TooLarge(f"{name} is over the limit of {MOST_BYTES >> 20} MiB.")
    try:
        found = _columns(file, options) if suffix == ".txt" else _rdf(file, _FORMATS[suffix])
    except SyntaxError as error:
        raise Refusal(f"{name} is not {_FORMATS[suffix].name}: {printable(error.msg[:300])}.") from None
    if len(found) > MOST_TRIPLES:
        raise TooLarge(f"{name} has over {MOST_TRIPLES:,} triples, which is the most that a graph holds.")
    return [{"source": name} | cells for cells in found]


def _columns(file: Path, options: ReadOptions) -> list[Cells]:
    from noria_components.tables.reading import read_cells

    table = read_cells(file, options.over(ReadOptions(header=_COLUMNS)))
    columns = {column.name: column.spread(column.values).fillna("").tolist() for column in table.columns}
    rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    # A header under other names ends whatever stands above the triples.
    headers = [at for at, row in enumerate(rows[:5]) if row.get("relation", "").lower() in _HEADINGS]
    is_header = headers and not any(all(row.values()) for row in rows[: headers[0]])
    return rows[headers[0] + 1 :] if is_header else rows


def _rdf(file: Path, form: RdfFormat) -> list[Cells]:
    content = file.read_bytes().removeprefix(b"\xef\xbb\xbf")
    mark, blanks = hashlib.sha256(content).hexdigest()[:8], dict[BlankNode, str]()

    def named(term: object) -> str:
        if isinstance(term, BlankNode):
            # The same file gives the same names again, and no other file does.
            return blanks.setdefault(term, f"_:{mark}-{len(blanks) + 1}")
        if not isinstance(term, NamedNode | Literal):
            raise Refusal(f"{printable(file.name)} has a triple inside a triple, which a graph cannot hold.")
        if len(term.value) > LONGEST_CELL:
            raise TooLarge(f"{printable(file.name)} has a term of over {LONGEST_CELL:,} characters.")
        return spelt(term)

    found: list[Cells] = []
    for quad in parse(content, form, base_iri=OWN):
        cells = dict(zip(_COLUMNS, map(named, (quad.subject, quad.predicate, quad.object)), strict=True))
        found.append(cells | _sort_of(quad.predicate, cells["object"], quad.object))
        if len(found) > MOST_TRIPLES:
            break
    return found


def _sort_of(relation: NamedNode, text: str, term: object) -> Cells:
    """The cells that keep a value from being taken for an entity, and an entity for a value."""
    if not isinstance(term, Literal):
        return {} if object_of(relation, text) == node(text) else {"datatype": "entity"}
    if term.language:
        return {"language": term.language}
    return {"datatype": spelt(term.datatype).replace("xsd:string", "text")}
