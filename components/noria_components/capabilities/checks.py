"""The checks that every capability passes. A package that brings its own can run them in its tests:

    def test_keywords(tmp_path):
        check(KEYWORDS, tmp_path / "model")

Each raises AssertionError, which says what is wrong.
"""

import base64
import io
import json
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from PIL import Image

from noria_components.capabilities.examples import example_of, made_up, tone
from noria_components.capabilities.folder import write_folder
from noria_components.capabilities.forms import FormField, fields_in
from noria_components.capabilities.opening import SECONDS_IN_CALL
from noria_components.capabilities.records import Capability, Template
from noria_components.capabilities.registry import remember, requirements_of
from noria_components.capabilities.running import RowReader
from noria_components.runtime import InputError, Model, load_model
from noria_core.environments.building import built_in_names
from noria_core.errors import Refusal, TooLarge
from noria_core.extensions import extension_names

__all__ = ["check"]

Case = tuple[str, object, type[Refusal]]
"""What is wrong, the cell, and the refusal that it must get."""

_ODD_TEXTS = ("?", "🙂 \u200b\n", "7", "中", "a" * 300)


def check(card: Capability, folder: Path, weights: Path | None = None) -> None:
    """All of them. The capability is installed into `folder`, unless that exists."""
    check_card(card)
    check_refusals(card)
    remember(card)
    if not folder.exists():
        write_folder(card, folder, weights)
    check_answers(card, load_model(folder))


def check_card(card: Capability | Template) -> None:
    """It needs no weights."""
    claims = ("advice",) if isinstance(card, Template) else ("model", "licence")
    for name in ("title", "summary", *claims):
        _require(getattr(card, name).strip(), card, f"its card has no {name}")
    if isinstance(card, Template):
        return _require(card.kind in extension_names("kinds"), card, f"{card.kind} is not a kind")
    for one in card.quality:
        is_told = one.measure and one.data and "TODO" not in f"{one}"
        _require(is_told, card, "a figure does not say what was measured, and on what")
    for reference in filter(None, (card.adapter, card.prepare)):
        _require(find_spec(reference.partition(":")[0]), card, f"{reference} does not exist")
    _require(card.environment in (None, *built_in_names()), card, f"{card.environment} is not built in")
    requirements_of(card)
    for field in fields_in(card.row.model_json_schema()):
        is_bounded = field.most or field.shape not in ("text", "texts", "files")
        _require(is_bounded, card, f'"{field.name}" has no greatest length')
    return None


def check_refusals(card: Capability) -> None:
    """Empty, silent, huge, corrupt and wrong-type input never reaches the adapter. It needs no weights."""
    read, example = RowReader(card.row), example_of(card)
    read(example)
    for field in fields_in(card.row.model_json_schema()):
        rows = [(fault, example | {field.name: cell}, refusal) for fault, cell, refusal in _cases(field)]
        if field.required:
            rest = {name: cell for name, cell in example.items() if name != field.name}
            rows.append(("absent", rest, InputError))
        for fault, row, refusal in rows:
            try:
                read(row)
            except Refusal as error:
                is_clear = isinstance(error, refusal) and (field.name in str(error) or "limit" in str(error))
                _require(is_clear, card, f'"{field.name}", {fault}, is refused with {error!r}')
            else:
                _require(False, card, f'"{field.name}", {fault}, is not refused')


def check_answers(card: Capability, model: Model) -> None:
    """Its example is answered in the declared shape. A row with nothing to find is answered or refused."""
    example = example_of(card)
    answers = model.predict([example, model.manifest.example])
    _require(len(answers) == 2, card, f"two rows got {len(answers)} answers")
    for row in _odd_rows(card, example):
        try:
            answers += model.predict([row])
        except InputError as error:
            _require(str(error).startswith("Row 1: "), card, f"a refusal names no row: {error}")
    for answer in answers:
        card.answer.model_validate_json(json.dumps(answer, allow_nan=False))


def _require(holds: object, card: Capability | Template, fault: str) -> None:
    if not holds:
        raise AssertionError(f"{card.name}: {fault}.")


def _cases(field: FormField) -> Iterator[Case]:
    if field.medium:
        listed = field.shape == "files"
        for fault, file, refusal in _bad_files(field.medium):
            yield fault, [file, file][: int(field.most or 2)] if listed else file, refusal
    elif field.shape == "text":
        yield from ((fault, text, InputError) for fault, text in {"a list": [1], "a number": 7}.items())
        yield "huge", "a" * (int(field.most or 0) + 1), TooLarge
        if field.required:
            yield from (("empty", text, InputError) for text in ("", " \n"))
    elif field.shape != "json":
        yield "a mapping", {"a": 1}, InputError


@cache
def _bad_files(medium: str) -> list[Case]:
    whole = made_up(medium)
    other = made_up("image" if medium == "audio" else "audio")
    cells: dict[str, object] = {"empty": b"", "a path": "/photo.jpg", "a number": 7, "of another type": other}
    cells |= {"cut short": whole[:30], "text": base64.b64encode(b"No file at all.").decode()}
    if medium == "audio":
        cells["silent"] = tone(1, loudness=0)
    if medium == "document":
        cells["a broken PDF"] = b"%PDF-1.7\n1 0 obj"
    return [*((fault, cell, InputError) for fault, cell in cells.items()), ("huge", _huge(medium), TooLarge)]


def _huge(medium: str) -> bytes:
    if medium == "audio":
        return tone(SECONDS_IN_CALL + 5, rate=1000)
    if medium == "video":
        return _plain_frames(SECONDS_IN_CALL * 1000)
    Image.new("1", (7100, 7100)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def _plain_frames(milliseconds: int) -> bytes:
    first, second = (Image.new("RGB", (64, 48), colour) for colour in ("white", "black"))
    first.save(file := io.BytesIO(), "GIF", save_all=True, append_images=[second], duration=milliseconds)
    return file.getvalue()


def _odd_rows(card: Capability, example: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for field in fields_in(card.row.model_json_schema()):
        if field.shape == "text" and field.required:
            yield from (example | {field.name: text} for text in _ODD_TEXTS)
        elif field.shape == "file" and field.name in example:
            yield example | {field.name: tone(0.01) if field.medium == "audio" else _plain_frames(100)}
