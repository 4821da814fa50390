"""Reads a document's pages: from a PDF's text layer where it has one, and otherwise with PP-OCR."""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from noria_components.capabilities import pdfs
from noria_components.capabilities.ocr.cards import FINDER, PP_OCR, RECOGNISER, Paper
from noria_components.capabilities.ocr.pages import Line, Page, edges_of
from noria_components.capabilities.progress import report_progress
from noria_components.runtime.ocr.finders import PretrainedFinder
from noria_components.runtime.ocr.predictor import LEAST_SCORE
from noria_components.runtime.ocr.recogniser import PP_OCR_SHAPE, Recogniser, Recognition
from noria_components.runtime.ocr.regions import Region

_MOST_LINES = 3000
# A layer with fewer characters is a page number or a watermark, over text that was drawn as shapes.
_FEWEST_CHARACTERS = 50
_UNMAPPED = ("Cc", "Cn", "Co", "Cs")
_SURE = 0.95
_PROBES = 3


class Reader:
    def __init__(self, weights: Path, least_score: float = LEAST_SCORE) -> None:
        folder, settings = weights / PP_OCR.folder, Recognition(shape=PP_OCR_SHAPE, alphabet=())
        self._find = PretrainedFinder((folder / FINDER).read_bytes())
        self.read = Recogniser(settings, (folder / RECOGNISER).read_bytes()).read
        self._least_score = least_score

    def pages(self, paper: Paper) -> Iterator[Page]:
        document = paper.file
        if not (paper.text_layer and pdfs.is_pdf(document.source)):
            yield from (self.scanned(image, number) for number, image in enumerate(document.pages(), 1))
            return
        for number, sheet in enumerate(pdfs.sheets(document.source), 1):
            yield self._layered(sheet, number)
            report_progress(number, document.count)

    def scanned(self, image: Image.Image, number: int = 1) -> Page:
        page, regions = Page(number, image.size, image), self._find(image)
        if _lie_on_their_side(regions):
            page = page.turned(math.pi / 2)
            regions = self._find(page.image)
        longest = sorted(regions, key=lambda region: -region.width)
        probes = [self._line(page.image, region) for region in longest[:_PROBES]]
        if self._is_upside_down(page.image, probes):
            page = page.turned(math.pi)
            return replace(page, lines=self.lines(page.image, self._find(page.image)))
        return replace(page, lines=self._legible(probes) + self.lines(page.image, longest[_PROBES:]))

    def lines(self, image: Image.Image, regions: Sequence[Region]) -> list[Line]:
        return self._legible([self._line(image, region) for region in regions])

    def _layered(self, sheet: pdfs.Sheet, number: int) -> Page:
        if not (lines := layer_of(sheet)):
            return self.scanned(sheet.image, number)
        if sheet.pictured or sum(len(line.text) for line in lines) < _FEWEST_CHARACTERS:
            lines += self.lines(sheet.image, _beside(self._find(sheet.image), lines))
        return Page(number, sheet.image.size, sheet.image, lines)

    def _line(self, image: Image.Image, region: Region) -> Line:
        text, score = self.read(region.cut(image))
        return Line(text.strip(), round(score, 4), region)

    def _legible(self, lines: Sequence[Line]) -> list[Line]:
        return [line for line in lines if line.text and line.score >= self._least_score]

    def _is_upside_down(self, image: Image.Image, probes: Sequence[Line]) -> bool:
        if not probes or min(line.score for line in probes) >= _SURE:
            return False
        turned = [self.read(line.region.cut(image).rotate(180)) for line in probes]
        gains = [score - line.score for (_, score), line in zip(turned, probes, strict=True)]
        return sum(gains) > 0.05 * len(probes) and sum(score for _, score in turned) > 0.8 * len(probes)


def layer_of(sheet: pdfs.Sheet) -> list[Line]:
    """Nothing if its fonts do not say what their glyphs are, or if it falls apart, as turned text does."""
    letters = "".join(text for text, _ in sheet.lines)
    unmapped = {one for one in set(letters) if one == "\ufffd" or unicodedata.category(one) in _UNMAPPED}
    is_garbled = 10 * sum(one in unmapped for one in letters) > len(letters)
    if is_garbled or len(letters) < 1.5 * len(sheet.lines) or len(sheet.lines) > _MOST_LINES:
        return []
    dropped = dict.fromkeys(map(ord, unmapped))
    lines = [Line(text.translate(dropped), 1.0, Region.upright(*box)) for text, box in sheet.lines]
    return [line for line in lines if line.text and line.region.height > 0]


def _lie_on_their_side(regions: Sequence[Region]) -> bool:
    """So do columns of Chinese. Turning those puts the rightmost first, as they are read."""
    tall = sum(region.height for region in regions if region.height > 3 * region.width)
    return tall > 2 * sum(region.width for region in regions if region.width > 1.5 * region.height)


def _beside(regions: Sequence[Region], lines: Sequence[Line]) -> list[Region]:
    """Those that the lines do not cover."""
    known = np.array([edges_of(line.region) for line in lines])

    def covered(region: Region) -> float:
        own = np.array(edges_of(region))
        shared = (np.minimum(known[:, 2:], own[2:]) - np.maximum(known[:, :2], own[:2])).clip(0)
        return float(shared.prod(axis=1).sum()) / (region.width * region.height)

    return [region for region in regions if covered(region) < 0.25]
