"""Reviews a picture, the text in it and its caption against everything on the shelf."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from noria_components.capabilities.answers import Box, Check
from noria_components.capabilities.image import sensitive
from noria_components.capabilities.image.cards import Example, Logo, Post, Reviewed, Sighting, Suspect
from noria_components.capabilities.image.logos import Spotter
from noria_components.capabilities.language import cards as language
from noria_components.capabilities.language import risks
from noria_components.capabilities.ocr.reading import Reader
from noria_components.capabilities.ocr.texts import transcribe
from noria_components.capabilities.shelves import Derived, Shelf


class Reviewer:
    def __init__(self, weights: Path) -> None:
        self._reader, self._texts = Reader(weights), risks.Screener(weights)
        self._pictures, self._logos = sensitive.Screener(weights), Spotter(weights)

    def derive(self, entry: object) -> Derived:
        if isinstance(entry, Logo):
            return self._logos.derive(entry)
        return self._pictures.derive(entry) if isinstance(entry, Example) else self._texts.derive(entry)

    def restock(self, shelf: Shelf) -> None:
        for part in (self._texts, self._pictures, self._logos):
            part.restock(shelf)

    def answer(self, row: Post) -> Reviewed:
        # Each `model_construct` takes what has been opened and checked already.
        look = self._pictures.answer(Suspect.model_construct(file=row.file, threshold=row.threshold))
        logos = self._logos.answer(Sighting.model_construct(file=row.file)).boxes
        written, lines = transcribe(self._reader.scanned(row.file))
        in_picture, text_check = self._screened("text in the picture", written, row.text_threshold)
        in_caption, caption_check = self._screened("caption", row.text or "", row.text_threshold)
        boxes = [*logos, *marked_lines(lines, in_picture)]
        labels = [look.label] * look.risky + [box.label for box in boxes] + [hit.label for hit in in_caption]
        logo_check = risks.check_of("logos", len(self._logos.names), logos)
        checks = [*look.checks, logo_check, text_check, caption_check]
        return Reviewed(
            label=labels[0] if labels else risks.cleared(checks),
            risky=bool(labels),
            checks=checks,
            items=look.items,
            boxes=boxes,
            hits=in_caption,
            picture_text=written,
        )

    def _screened(self, name: str, text: str, threshold: float) -> tuple[list[language.Hit], Check]:
        if not text.strip():
            return [], Check(name=name, result="not made", detail="There is none.")
        screened = self._texts.answer(language.Suspect.model_construct(text=text, threshold=threshold))
        if all(check.result == "not made" for check in screened.checks):
            return [], Check(name=name, result="not made", detail="The shelf has no words or texts.")
        return screened.hits, Check(name=name, result="failed" if screened.risky else "passed")


def marked_lines(lines: Sequence[Box], hits: Sequence[language.Hit]) -> Iterator[Box]:
    """Each line that a hit touches, with the hit's class. In the text, one character parts two lines."""
    start = 0
    for line in lines:
        end = start + len(line.text or "")
        if hit := next((one for one in hits if one.start < end and start < one.end), None):
            yield line.model_copy(
                update={"label": hit.label, "score": round(hit.score or line.score, 4), "page": None}
            )
        start = end + 1
