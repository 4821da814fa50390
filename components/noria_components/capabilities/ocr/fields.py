"""The fields of a document, by a built-in template or one of the workspace's."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from PIL import Image

from noria_components.capabilities.ocr.cards import Extract, Filled, FormRow
from noria_components.capabilities.ocr.checks import checks_of
from noria_components.capabilities.ocr.finding import Found, Search, recognised, strips_of
from noria_components.capabilities.ocr.issuers import issuers_check
from noria_components.capabilities.ocr.pages import Page
from noria_components.capabilities.ocr.reading import Reader
from noria_components.capabilities.ocr.templates import Form, built_in
from noria_components.capabilities.shelves import Shelf
from noria_components.runtime.values import InputError

UNKNOWN = "unknown"


class Extractor:
    def __init__(self, weights: Path) -> None:
        self._reader, self._own = Reader(weights), dict[str, dict[str, Any]]()

    def restock(self, shelf: Shelf) -> None:
        self._own = {kept.fields["name"]: kept.fields for kept in shelf.entries()}

    def answer(self, row: FormRow) -> Extract:
        own = {name: fields["signs"] for name, fields in self._own.items()}
        # The workspace's come first, and so win a tie.
        signs = own | {name: form.signs for name, form in built_in().items()} | own
        if row.template and row.template not in signs:
            raise InputError(f'There is no template "{row.template}". There are: {", ".join(signs)}.')
        strips = strips_of(_without_pixels(page).level() for page in self._reader.pages(row))
        text = "\n".join(" ".join(line.text for line in strip.lines) for strip in strips)
        if not (name := row.template or recognised(signs, strips)):
            return Extract(template=UNKNOWN, fields=[], checks=[], text=text)
        form = Form.model_validate(self._own[name]) if name in own else built_in()[name]
        found = Search(form, strips).fields()
        values = {name: one.value for name, one in found.items()}
        return Extract(
            template=form.name,
            fields=[_filled(field.name, found.get(field.name)) for field in form.fields],
            checks=[*checks_of(form, values), issuers_check(row, form.name, values)],
            text=text,
        )


def _without_pixels(page: Page) -> Page:
    """All pages are held at once, and only their lines matter."""
    return replace(page, source=Image.new("1", (1, 1)))


def _filled(name: str, found: Found | None) -> Filled:
    if not found:
        return Filled(name=name)
    return Filled(
        name=name,
        text=found.text,
        value=found.value,
        score=min(line.score for line in found.lines),
        xyxy=found.page.shown(*(line.region for line in found.lines)),
        page=found.page.number,
    )
