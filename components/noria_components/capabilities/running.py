"""Runs an adapter on rows as callers send them. It is the same in a lane, a batch and a guest."""

import reprlib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from noria_components.capabilities.forms import fields_in
from noria_components.capabilities.protocol import Row
from noria_components.capabilities.shelves import Section, Stockist
from noria_components.runtime.values import InputError, OversizedImage
from noria_core.errors import TooLarge

_TOO_MUCH = ("string_too_long", "too_long")


class Runner:
    """For one thread at a time."""

    def __init__(self, row: type[Row], adapter: str, shelf: Sequence[Section], weights: Path) -> None:
        self._read, self.adapter = RowReader(row), resolve_name(adapter)(weights)
        self.stockist = Stockist(self.adapter, shelf) if shelf else None

    def answer(self, cells: Mapping[str, Any]) -> dict[str, Any]:
        """Raises a `Refusal`, whose message does not say which row it is."""
        answer = self.adapter.answer(self._read(cells))
        # `model_dump` would cost a microsecond more, which is much beside a word segmenter.
        plain: dict[str, Any] = answer.__pydantic_serializer__.to_python(
            answer, mode="json", exclude_none=True
        )
        return plain


class RowReader:
    """Checks a row's cells, and opens its files."""

    def __init__(self, row: type[Row]) -> None:
        fields = fields_in(row.model_json_schema())
        self._check: Callable[[Mapping[str, Any]], Row] = row.__pydantic_validator__.validate_python
        self._files = {field.name for field in fields if field.medium}
        self._loose = [one for one in fields if not one.required or one.shape not in ("text", "file")]

    def __call__(self, cells: Mapping[str, Any]) -> Row:
        try:
            return self._check(self._plain(cells) if self._loose else cells)
        except ValidationError as error:
            raise self._refusal(error.errors(include_url=False)[0]) from None

    def _plain(self, cells: Mapping[str, Any]) -> dict[str, Any]:
        """Tables and forms have only text for a list, and an empty cell for a default."""
        plain = dict(cells)
        for field in self._loose:
            if (cell := plain.get(field.name)) is None or (isinstance(cell, str) and not cell):
                plain.pop(field.name, None)
            elif field.shape == "files" and isinstance(cell, bytes | Path):
                plain[field.name] = [cell]
            elif field.shape == "files" and isinstance(cell, str):
                plain[field.name] = field.model_copy(update={"shape": "texts"}).read(cell)
            elif isinstance(cell, str):
                plain[field.name] = field.read(cell)
        return plain

    def _refusal(self, fault: ErrorDetails) -> InputError | TooLarge:
        place, cause = fault["loc"], fault.get("ctx", {}).get("error")
        name = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place)[1:101]
        if fault["type"] == "missing":
            return InputError(f'It has no "{name}".')
        if not place:
            return InputError(f"{str(cause or fault['msg']).rstrip('.')}.")
        if place[0] in self._files and cause:
            message = f'The file in "{name}" {cause}.'
        elif cause and str(cause).startswith(("is ", "holds ")):
            message = f'The value of "{name}" {cause}.'
        else:
            shown = "" if place[0] in self._files else f", {reprlib.repr(fault['input'])},"
            message = f'The value of "{name}"{shown} is wrong: {str(cause or fault["msg"]).rstrip(".")}.'
        too_much = fault["type"] in _TOO_MUCH or isinstance(cause, OversizedImage)
        return TooLarge(message) if too_much else InputError(message)
