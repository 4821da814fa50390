"""The text of a document, printed or handwritten."""

from pathlib import Path

from noria_components.capabilities.answers import Box
from noria_components.capabilities.ocr.cards import Order, Prose, Transcript
from noria_components.capabilities.ocr.order import in_order
from noria_components.capabilities.ocr.pages import Page
from noria_components.capabilities.ocr.reading import Reader
from noria_components.runtime.ocr.predictor import LABEL, LEAST_SCORE
from noria_components.runtime.ocr.regions import page_text


class Print:
    least_score = LEAST_SCORE

    def __init__(self, weights: Path) -> None:
        self._reader = Reader(weights, self.least_score)

    def answer(self, row: Prose) -> Transcript:
        pages = [transcribe(page, row.order) for page in self._reader.pages(row)]
        return Transcript(
            text="\n\n".join(text for text, _ in pages), boxes=[box for _, boxes in pages for box in boxes]
        )


class Handwriting(Print):
    """A line that is half legible is worth having, where in print it would be a stain."""

    least_score = 0.2


def transcribe(page: Page, order: Order = "auto") -> tuple[str, list[Box]]:
    rows = in_order([line.region for line in page.lines], order)
    boxes = [
        Box(label=LABEL, text=line.text, score=line.score, xyxy=page.shown(line.region), page=page.number)
        for line in (page.lines[place] for row in rows for place in row)
    ]
    return page_text(rows, [line.text for line in page.lines]), boxes
