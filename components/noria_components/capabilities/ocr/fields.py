"""The fields of a document, by a built-in template or one of the workspace's."""

from dataclasses import replace
from pathlib import Path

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
        self._reader, self._forms = Reader(weights), built_in()

    def restock(self, shelf: Shelf) -> None:
        own = {kept.fields["name"]: Form.model_validate(kept.fields) for kept in shelf.entries()}
        # The workspace's come first, and so win a tie.
        self._forms = own | built_in() | own

    def answer(self, row: FormRow) -> Extract:
        if row.template and row.template not in self._forms:
            raise InputError(f'There is no template "{row.template}". There are: {", ".join(self._forms)}.')
        strips = strips_of(_without_pixels(page).level() for page in self._reader.pages(row))
        text = "\n".join(" ".join(line.text for line in strip.lines) for strip in strips)
        form = self._forms[row.template] if row.template else recognised(self._forms.values(), strips)
        if not form:
            return Extract(template=UNKNOWN, fields=[], checks=[], text=text)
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
