"""Rows for the proof of a model that came without data. They are the same at every call."""

import io
import wave
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PIL import Image

from noria_components.runtime import Manifest
from noria_components.runtime.graphs.ports import Feed, Tensor
from noria_components.signatures import Encoding, Signature
from noria_components.tables.schema import Column, ColumnType

Rows = list[dict[str, Any]]

_ROWS, _LARGE_ROWS = 200, 16
_WORDS = ["the", "a", "not", "and", "is", "good", "bad", "price", "I", "it's", "2024", "café", "数据", "x_y"]
_JOINTS = [" ", " ", " ", " ", ", ", "! ", "-", "\n"]


def made_up_rows(columns: Sequence[Column], levels: Mapping[str, Sequence[Any]]) -> Rows:
    """`levels` has a column's categories, or the words of a text. Numbers come in every size."""
    random = np.random.default_rng(0)
    cells = {column.name: _cells(column.type, levels.get(column.name, ()), random) for column in columns}
    return [{name: column[row] for name, column in cells.items()} for row in range(_ROWS)]


def _cells(type_: ColumnType, levels: Sequence[Any], random: np.random.Generator) -> list[Any]:
    if type_ is ColumnType.TEXT:
        return [_text([*levels, *_WORDS], random) for _ in range(_ROWS)]
    if levels:
        return [levels[at] for at in random.integers(len(levels), size=_ROWS)]
    if type_ is ColumnType.NUMBER:
        sizes = np.repeat([1, 0.1, 3, 10, 100, 1000, 1e4, 1e5], _ROWS // 8)
        return [float(f"{one:.3g}") for one in random.exponential(sizes)]
    return ["2024-01-15" if type_ is ColumnType.DATETIME else "example"] * _ROWS


def _text(words: Sequence[str], random: np.random.Generator) -> str:
    chosen = [words[at] for at in random.integers(len(words), size=random.integers(1, 20))]
    spelt = (word.title() if random.random() < 0.2 else word for word in chosen)
    return "".join(word + random.choice(_JOINTS) for word in spelt).strip()


def rows_for_graph(manifest: Manifest, signature: Signature, example: Feed) -> Rows:
    """`example` is what the graph is fed for the manifest's example."""
    random, first = np.random.default_rng(0), manifest.inputs[0].name
    if signature.takes:
        make = _sound if signature.audio else _picture
        return [{first: make(signature, random)} for _ in range(_LARGE_ROWS)]
    if signature.text:
        return made_up_rows(manifest.inputs, {})[: 2 * _LARGE_ROWS]
    if not isinstance(signature.columns, dict):
        return [
            {name: _like(one, random).tolist() for name, one in example.items()} for _ in range(_LARGE_ROWS)
        ]
    ways = {
        name: (signature.encodings.get(name, Encoding()), example[port].flat[:1])
        for port, names in signature.columns.items()
        for name in names
    }
    return [{name: _cell(*way, random) for name, way in ways.items()} for _ in range(_ROWS)]


def _like(tensor: Tensor, random: np.random.Generator) -> Tensor:
    """A whole number may be a place in a table of embeddings, and only 0 and 1 are sure to be in it."""
    if tensor.dtype.kind == "f":
        return random.normal(size=tensor.shape).round(3)
    return np.asarray(random.choice(_WORDS if tensor.dtype.kind == "O" else [0, 1], tensor.shape))


def _cell(encoding: Encoding, fed: Tensor, random: np.random.Generator) -> float | str:
    if encoding.levels:
        return encoding.levels[random.integers(len(encoding.levels))]
    cell: float | str = _like(fed, random).item()
    return cell if isinstance(cell, str) else encoding.mean + encoding.std * cell


def _picture(signature: Signature, random: np.random.Generator) -> bytes:
    """Blurred patches of colour. A video is a GIF of several."""
    patches = random.integers(256, size=(8 if signature.video else 1, 6, 6, 3), dtype=np.uint8)
    first, *rest = (Image.fromarray(one).resize((96, 96), Image.Resampling.BICUBIC) for one in patches)
    first.save(file := io.BytesIO(), "GIF" if rest else "PNG", save_all=bool(rest), append_images=rest)
    return file.getvalue()


def _sound(signature: Signature, random: np.random.Generator) -> bytes:
    """One second of a tone in noise."""
    rate = 16_000
    tone = np.sin(2 * np.pi * random.uniform(100, 3000) * np.arange(rate) / rate)
    with wave.open(file := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, rate, 0, "NONE", ""))
        sound.writeframes((8000 * tone + random.normal(0, 1000, rate)).astype("<i2").tobytes())
    return file.getvalue()
