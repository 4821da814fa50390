"""Seals and signatures: where they are, what a seal says, and which reference each is most like."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from noria_components.capabilities.answers import Check
from noria_components.capabilities.ocr.cards import Located, Marks, MarkSort, Signed, Specimen
from noria_components.capabilities.ocr.imprints import ALIKE, Ink, best_match, imprint_of
from noria_components.capabilities.ocr.issuers import issuers_check
from noria_components.capabilities.ocr.marks import Mark, cropped_mark, lone_mark, marks_of
from noria_components.capabilities.ocr.pages import Page
from noria_components.capabilities.ocr.reading import Reader
from noria_components.capabilities.shelves import Derived, Shelf
from noria_components.runtime.values import InputError

_SENT = "reference"
# A seal's name runs round it between these shares of its radius.
_OUTER, _INNER = 0.93, 0.56


class Reference(NamedTuple):
    name: str
    sort: MarkSort
    imprint: Ink


class Inspector:
    def __init__(self, weights: Path) -> None:
        self._reader, self._references = Reader(weights), list[Reference]()

    def derive(self, entry: Specimen) -> Derived:
        _, sort, imprint = _reference(entry.name, entry.file, entry.sort)
        return {"sort": sort, "imprint": imprint}

    def restock(self, shelf: Shelf) -> None:
        self._references = [
            Reference(kept.fields["name"], kept.derived["sort"], kept.derived["imprint"])
            for kept in shelf.entries()
        ]

    def answer(self, row: Signed) -> Marks:
        references = [_reference(_SENT, row.reference)] if row.reference else self._references
        found = [
            self._located(mark, page, references)
            for page in map(Page.level, self._reader.pages(row))
            for mark in marks_of(page) or lone_mark(page)
        ]
        names = {f"seal_{number}": one.text for number, one in enumerate(found, 1) if one.text}
        return Marks(marks=found, checks=[*_checks(found), issuers_check(row, "seal", names)])

    def _located(self, mark: Mark, page: Page, references: Sequence[Reference]) -> Located:
        text = self._inscription(mark.ink) if mark.sort == "seal" else None
        located = Located(
            label=mark.sort, score=mark.score, xyxy=page.shown(mark.region), page=page.number, text=text
        )
        if same_sort := [one for one in references if one.sort == mark.sort]:
            imprints = np.array([one.imprint for one in same_sort], np.float32)
            place, similarity = best_match(imprint_of(mark.ink, mark.sort), imprints, mark.sort)
            located.closest, located.similarity = same_sort[place].name, round(similarity, 4)
        return located

    def _inscription(self, ink: Ink) -> str | None:
        text, score = self._reader.read(_unrolled(ink))
        return text.strip() if score > 0.8 else None


def _reference(name: str, image: Image.Image, sort: MarkSort | None = None) -> Reference:
    if not (mark := cropped_mark(image, sort)):
        raise InputError("The reference shows no seal and no signature.")
    return Reference(name, mark.sort, imprint_of(mark.ink, mark.sort))


def _checks(found: Sequence[Located]) -> Iterator[Check]:
    for number, one in enumerate(found, 1):
        name = f"{one.label} {number} looks like a reference"
        if one.similarity is None:
            yield Check(name=name, result="not made", detail=f"No reference is a {one.label}.")
        else:
            least = ALIKE[one.label]
            detail = f'The closest is "{one.closest}", at {one.similarity:.2f}. It takes {least:.2f}.'
            yield Check(name=name, result="passed" if one.similarity >= least else "failed", detail=detail)


def _unrolled(ink: Ink) -> Image.Image:
    """The ring of a round or oval seal as a line, which starts in its widest gap."""
    radii, angles = np.linspace(_OUTER, _INNER, 48)[:, None], np.linspace(0, 2 * np.pi, 640, endpoint=False)
    down, across = np.subtract(ink.shape, 1) / 2
    ring = ndimage.map_coordinates(
        ink, [down * (1 + radii * np.cos(angles)), across * (1 - radii * np.sin(angles))], order=1
    )
    gap = ndimage.uniform_filter1d(ring[8:].mean(axis=0), 40, mode="wrap").argmin()
    return Image.fromarray((255 - 255 * np.roll(ring, -gap, axis=1)).astype(np.uint8)).convert("RGB")
