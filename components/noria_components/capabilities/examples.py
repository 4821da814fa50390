"""A card's example as JSON has it, with files made up where it names none."""

import base64
import io
import math
import struct
import wave
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw

from noria_components.capabilities.forms import fields_in
from noria_components.capabilities.records import Capability

_RATE = 16_000


def example_of(card: Capability) -> dict[str, Any]:
    schema = card.row.model_json_schema()
    row = dict(card.example)
    for field in fields_in(schema):
        if field.medium and field.required and field.name not in row:
            file, least = made_up(field.medium), schema["properties"][field.name].get("minItems", 1)
            row[field.name] = [file] * least if field.shape == "files" else file
    return {name: _plain(row[name]) for name in card.row.model_fields if name in row}


def made_up(medium: str) -> bytes:
    if medium == "audio":
        return tone(0.5)
    first, *others = (_shapes(step) for step in range(5 if medium == "video" else 1))
    if others:
        first.save(file := io.BytesIO(), "GIF", save_all=True, append_images=others, duration=200)
    else:
        first.save(file := io.BytesIO(), "PNG", optimize=True)
    return file.getvalue()


def tone(seconds: float, loudness: float = 0.3, rate: int = _RATE) -> bytes:
    """A WAV file."""
    levels = (32767 * loudness * math.sin(at * math.tau / 40) for at in range(40))
    with wave.open(file := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, rate, 0, "NONE", ""))
        sound.writeframes(struct.pack("<40h", *map(round, levels)) * round(seconds * rate / 40))
    return file.getvalue()


def _shapes(step: int) -> Image.Image:
    pen = ImageDraw.Draw(image := Image.new("RGB", (160, 120), "white"))
    pen.rectangle((10 + 10 * step, 20, 50 + 10 * step, 100), "navy")
    pen.ellipse((100, 40, 150, 90), "orange")
    return image


def _plain(cell: object) -> object:
    if isinstance(cell, Path | bytes):
        return base64.b64encode(cell.read_bytes() if isinstance(cell, Path) else cell).decode()
    return [_plain(part) for part in cell] if isinstance(cell, list | tuple) else cell
