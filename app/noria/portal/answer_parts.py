"""Takes a capability's answer apart by its JSON schema, into the parts that a page knows how to draw."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from noria_components.capabilities.answers import PART
from noria_components.capabilities.forms import Schema, resolved

Json = dict[str, Any]

MOST_ROWS, MOST_SHAPES, MOST_EDGES = 200, 3000, 24
_TILE_LENGTH = 24
# The graph's picture, in its own units.
_MIDDLE, _REACH = (260, 150), (200, 120)


@dataclass(frozen=True)
class Part:
    """`path` leads to it by the names of fields. What one path holds in several places is drawn together."""

    path: tuple[str, ...]
    kind: str
    values: list[Any]

    @property
    def is_listed(self) -> bool:
        """Some shapes say all that they have in the picture."""
        if self.kind not in ("box", "polygon", "key-points") or not self.values:
            return bool(self.values) or len(self.path) == 1
        return "time" not in self.values[0] and bool(columns_of(self.values))


@dataclass(frozen=True)
class Graph:
    nodes: dict[str, tuple[float, float]]
    edges: dict[tuple[str, str], list[str]]


def parts_of(answer: Json, schema: Schema) -> list[Part]:
    found: dict[tuple[str, ...], Part] = {}
    for part in _inside((), answer, schema, schema, plain=True):
        found.setdefault(part.path, Part(part.path, part.kind, [])).values.extend(part.values)
    return list(found.values())


def _inside(path: tuple[str, ...], record: Json, schema: Schema, root: Schema, plain: bool) -> Iterator[Part]:
    """Without `plain`, only the parts within: the record's other fields are drawn with it."""
    for name, value in record.items():
        own = resolved(schema.get("properties", {}).get(name, {}), root)
        item = resolved(own["items"], root) if isinstance(own.get("items"), dict) else own
        values = value if isinstance(value, list) else [value]
        if PART in item:
            yield Part((*path, name), item[PART], values)
        elif plain:
            yield Part((*path, name), _plain_kind(value), values)
        for one in values if "properties" in item else ():
            yield from _inside((*path, name), one, item, root, plain=False)


def _plain_kind(value: object) -> str:
    if isinstance(value, dict):
        return "records"
    if isinstance(value, list):
        return "records" if any(isinstance(one, dict | list) for one in value) else "words"
    return "passage" if isinstance(value, str) and (len(value) > _TILE_LENGTH or "\n" in value) else "tile"


def shapes_on(parts: Iterable[Part], file: str, files: Sequence[str]) -> list[Json]:
    """What lies on the first page of that file. A field that is named for none belongs to the first."""
    return [
        shape
        for part in parts
        if file == next((name for name in files[1:] if part.path[0].startswith(name)), files[0])
        for one in part.values
        if isinstance(one, dict) and one.get("page", 1) == 1
        for shape in _shapes_of(part.kind, one)
        if "xyxy" in shape or "points" in shape
    ][:MOST_SHAPES]


def _shapes_of(kind: str, one: Json) -> list[Json]:
    if kind == "table":
        return [cell | {"kind": "cell"} for cell in one["cells"]]
    if kind == "segment" and one.get("boxes"):
        # Where the feet of someone who was followed have been.
        corners = [box["xyxy"] for box in one["boxes"]]
        return [{"kind": "track", "points": [((left + right) / 2, foot) for left, _, right, foot in corners]}]
    return [] if kind in ("records", "probabilities") else [one | {"kind": kind}]


def columns_of(records: Sequence[Any]) -> dict[str, list[Any]]:
    """Places and nested records are left to the picture and to their own parts."""
    rows = [
        one if isinstance(one, dict) else dict(enumerate(one if isinstance(one, list) else [one], 1))
        for one in records[:MOST_ROWS]
    ]
    names = {str(name): name for row in rows for name, cell in row.items() if _is_brief(cell)}
    return {shown: [row.get(name) for row in rows] for shown, name in names.items()}


def _is_brief(cell: object) -> bool:
    if isinstance(cell, list):
        return len(cell) <= 8 and all(isinstance(one, str) for one in cell)
    return not isinstance(cell, dict) or (len(cell) <= 8 and all(map(_is_brief, cell.values())))


def grid_of(table: Json) -> list[list[Json | None]]:
    """Each row's cells in order, with None for a gap that no cell spans."""
    cells = {(cell["row"], cell["column"]): cell for cell in table["cells"] if cell["row"] < MOST_ROWS}
    covered = {
        (row + down, column + across)
        for (row, column), cell in cells.items()
        for down in range(cell["rows"])
        for across in range(cell["columns"])
    }
    height, width = (max((place[axis] + 1 for place in covered), default=0) for axis in (0, 1))
    return [
        [cells.get((row, at)) for at in range(width) if (row, at) in cells or (row, at) not in covered]
        for row in range(height)
    ]


def graph_of(triples: Sequence[Mapping[str, Any]]) -> Graph:
    """The best connected node lies in the middle, and the others round it."""
    edges: dict[tuple[str, str], list[str]] = {}
    for triple in triples[:MOST_EDGES]:
        edges.setdefault((triple["subject"], triple["object"]), []).append(triple["relation"])
    degrees = Counter(name for ends in edges for name in ends)
    nodes = {name: _MIDDLE for name, degree in degrees.most_common(1) if degree > 2}
    ring = [name for name in degrees if name not in nodes]
    angles = {name: math.pi + math.tau * at / len(ring) for at, name in enumerate(ring)}
    return Graph(nodes | {name: _on_ring(angle) for name, angle in angles.items()}, edges)


def _on_ring(angle: float) -> tuple[int, int]:
    return round(_MIDDLE[0] + _REACH[0] * math.cos(angle)), round(_MIDDLE[1] + _REACH[1] * math.sin(angle))


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds, 1), 60)
    return f"{minutes:.0f}:{rest:04.1f}"


def brief(value: object, most: int = 2000) -> str:
    """For a cell of a table."""
    if isinstance(value, float):
        return f"{value:.3f}".rstrip("0").rstrip(".")
    if isinstance(value, list) and all(isinstance(one, str) for one in value):
        value = ", ".join(value)
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= most else f"{text[:most]}…"
