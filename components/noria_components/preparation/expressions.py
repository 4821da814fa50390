"""Users' SQL is one expression over one row, with the same answer at any time.

So it names no table or file, and a row that was prepared before comes out as it did then.
"""

import json
from collections.abc import Iterator
from functools import cache
from typing import Any

import duckdb

from noria_components.preparation.engine import Engine
from noria_components.tables.wording import printable, quoted
from noria_core.errors import Refusal

_BEYOND_ITS_ROW = {"SUBQUERY", "WINDOW", "STAR", "PARAMETER", "POSITIONAL_REFERENCE"}
# These are parsed as columns.
_CLOCKS = {"current_date", "current_time", "current_timestamp", "localtime", "localtimestamp"}
# It plans the query in its argument, and opens the files that this names.
_PLANNER = "json_serialize_plan"


class Expressions:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def checked(self, sql: str) -> str:
        """In brackets that it cannot close: it parses both with and without them."""
        self._parsed(sql)
        for node in _nodes(self._parsed(enclosed := f"({sql}\n)")):
            if fault := self._fault(node):
                raise Refusal(fault)
        return enclosed

    def _fault(self, node: dict[str, Any]) -> str | None:
        called = str(node.get("function_name") or "").lower()
        kinds = _functions().get(called, ())
        is_aggregate = any(kind == "aggregate" for kind, _, _ in kinds)
        if node.get("class") in _BEYOND_ITS_ROW or is_aggregate or called == _PLANNER:
            return "An expression sees only its own row, so it takes no subquery, window or aggregate."
        word = called or ".".join(node.get("column_names", ())).lower()
        reads_clock = word in _CLOCKS or (
            called == "age" and len(node["arguments"]) + bool(node["schema"]) == 1
        )
        # The forms for times with a zone are never called consistent, but here the zone is fixed.
        if reads_clock or (kinds and all(self._is_unsteady(stability, body) for _, stability, body in kinds)):
            return f"{quoted(word)} depends on more than the row, so old rows would change. Leave it out."
        return None

    def _is_unsteady(self, stability: str | None, macro: str | None) -> bool:
        if macro:
            return any(map(self._fault, _nodes(self._parsed(macro))))
        return stability not in (None, "CONSISTENT")

    def _parsed(self, sql: str) -> Any:
        ((text,),) = self._engine.execute("SELECT json_serialize_sql(?)", [f"SELECT {sql}"]).fetchall()
        try:
            tree = json.loads(text)
        except RecursionError:
            raise Refusal("The expression is nested too deeply. Derive it in parts.") from None
        if tree["error"]:
            raise Refusal(f"This is not one SQL expression: {printable(tree['error_message'][:200])}.")
        items = [item for one in tree["statements"] for item in one["node"].get("select_list", [None] * 2)]
        if len(items) != 1:
            raise Refusal("This is not one SQL expression.")
        return items[0]


@cache
def _functions() -> dict[str, list[tuple[str, str | None, str | None]]]:
    with duckdb.connect() as engine:
        found = engine.execute(
            "SELECT function_name, list(DISTINCT (function_type, stability, macro_definition)) "
            "FROM duckdb_functions() WHERE function_type IN ('scalar', 'aggregate', 'macro') GROUP BY ALL"
        )
        return dict(found.fetchall())


def _nodes(tree: Any) -> Iterator[dict[str, Any]]:
    left = [tree]
    while left:
        if isinstance(one := left.pop(), dict):
            yield one
            left += one.values()
        elif isinstance(one, list):
            left += one
