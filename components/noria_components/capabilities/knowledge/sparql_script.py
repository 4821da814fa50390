"""Answers SPARQL in a process that can open no file and no socket, and that a runaway query ends.

`sparql` runs it. It reads the length of the graph's N-Quads, those, and then a line of JSON for each query.
"""

import json
import re
import resource
import secrets
import signal
import sys
from collections.abc import Iterable
from typing import Any

from pyoxigraph import (
    Literal,
    NamedNode,
    QueryBoolean,
    QuerySolutions,
    RdfFormat,
    Store,
    Variable,
)

from noria_components.capabilities.knowledge.terms import INFERRED, OWN, PREFIXES, spelt

MEMORY, MOST_CHARACTERS = 2 * 2**30, 4_000_000

_PREFIXES = {"": OWN, **PREFIXES}
_REACHING_OUT = re.compile("(?<=s)(?=ervice)|(?<=f)(?=rom)", re.IGNORECASE)
_MARK = secrets.token_hex(4)


def main() -> None:
    confine()
    given, store = sys.stdin.buffer, Store()
    store.load(given.read(int(given.readline())), RdfFormat.N_QUADS, lenient=True)
    for line in given:
        asked = json.loads(line)
        signal.setitimer(signal.ITIMER_REAL, asked.pop("seconds"))
        reply = json.dumps(answer(store, **asked))
        signal.setitimer(signal.ITIMER_REAL, 0)
        print(reply, flush=True)


def confine() -> None:
    """With no descriptor to be had, the kernel refuses every file and connection, whatever a query says."""
    for limit, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_AS, MEMORY), (resource.RLIMIT_NOFILE, 0)):
        resource.setrlimit(limit, (most, most))
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])


def answer(store: Store, text: str, most: int, inferred: bool) -> dict[str, Any]:
    try:
        if reaches_out(text):
            return {"refused": "SERVICE and FROM are refused: a query reads only this workspace's graph"}
        found = store.query(text, base_iri=OWN, prefixes=_PREFIXES, use_default_graph_as_union=inferred)
        if isinstance(found, QueryBoolean):
            return {"holds": bool(found), "count": int(bool(found))}
        if isinstance(found, QuerySolutions):
            columns = [variable.value for variable in found.variables]
            rows, cut = _bounded(found, columns, most)
            return {"count": len(rows), "columns": columns, "rows": rows, "truncated": cut}
        rows, cut = _bounded(found, ["subject", "relation", "object"], most)
        return {"count": len(rows), "triples": rows, "truncated": cut}
    except SyntaxError as error:
        sorts = "It must be a SELECT, ASK, CONSTRUCT or DESCRIBE. Updates, LOAD among them, are refused"
        return {"refused": f"The query cannot be read ({str(error)[:200]}). {sorts}"}
    except (RuntimeError, OSError, ValueError) as error:
        return {"refused": f"The query failed: {str(error)[:200]}"}


def reaches_out(text: str) -> bool:
    """Whether SERVICE or FROM is a keyword here, which Oxigraph's own parser decides.

    Random letters go into each such word. Names, strings and comments survive that, and a keyword does not.
    """
    if not _REACHING_OUT.search(text):
        return False
    _parse(text)
    try:
        _parse(_REACHING_OUT.sub(_MARK, text))
    except SyntaxError:
        return True
    return False


def _parse(text: str) -> None:
    # To bind a variable that the query lacks is an error that comes after parsing, and before any work.
    unknown: dict[Variable, Any] = {Variable(f"unknown{_MARK}"): INFERRED}
    try:
        Store().query(text, base_iri=OWN, prefixes=_PREFIXES, substitutions=unknown)
    except RuntimeError:
        return


def _bounded(found: Iterable[Any], columns: list[str], most: int) -> tuple[list[dict[str, str]], bool]:
    rows: list[dict[str, str]] = []
    size = 0
    for terms in found:
        row = {name: _cell(term) for name, term in zip(columns, terms, strict=True) if term is not None}
        size += sum(map(len, row)) + sum(map(len, row.values()))
        if len(rows) == most or size > MOST_CHARACTERS:
            return rows, True
        rows.append(row)
    return rows, False


def _cell(term: object) -> str:
    if isinstance(term, Literal):
        return term.value
    return spelt(term) if isinstance(term, NamedNode) else str(term)


if __name__ == "__main__":
    main()
