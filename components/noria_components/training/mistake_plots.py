"""The worst test files of a training, on one sheet."""

import wave
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, cycle
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from noria_components.labels.media import media_type
from noria_components.runtime.images import open_image
from noria_components.training.differences import differing_lines, error_rate
from noria_components.training.lettering import Lettering
from noria_components.training.media_records import Shown, ShownBox
from noria_components.training.records import Diagnostics

_WIDTH, _GAP = 1200, 16
_COLOURS = ("#0d9488", "#6366f1", "#d97706", "#db2777", "#0284c7", "#65a30d")
_MISSED, _WRONG = "#9be0b3", "#f9b4b8"
_MOST_LINES = 5
_HEARD_S = 10


def draw_mistakes(
    folder: Path, found: Diagnostics, paths: Mapping[str, Path], font_files: Sequence[str]
) -> None:
    """Writes `mistakes.png`, and the start of each sound beside it, which MLflow can play."""
    mistakes, of_classes = found.mistakes, found.confusion is not None
    labels = sorted({box.label for one in mistakes for box in (*one.true_boxes, *one.boxes)})
    across = 4 if of_classes else 2
    sheet = _Sheet(Lettering(font_files), dict(zip(labels, cycle(_COLOURS))), _WIDTH // across - _GAP)
    tiles = []
    for number, one in enumerate(mistakes, 1):
        if media_type(one.file) == "audio":
            picture = _heard(paths[one.item], folder / f"mistake_{number:02}.wav", sheet.width)
        else:
            picture = sheet.picture(one, open_image(paths[one.item]), 200 if of_classes else 64)
        words = sheet.classes(one) if of_classes else sheet.reading(one)
        tiles.append(_joined([sheet.line(f"{number}. {one.file}"), picture, *words], gap=2))
    rows = [_joined(tiles[at : at + across], _GAP, sideways=True) for at in range(0, len(tiles), across)]
    ImageOps.expand(_joined(rows, _GAP), _GAP, "white").save(folder / "mistakes.png", compress_level=1)


class _Sheet:
    def __init__(self, lettering: Lettering, colours: Mapping[str, str], width: int) -> None:
        self._lettering, self._colours, self.width = lettering, colours, width

    def line(self, text: str, width: int | None = None) -> Image.Image:
        return self._lettering.written([(text, False)], width or self.width, most_lines=2)

    def picture(self, one: Shown, image: Image.Image, height: int) -> Image.Image:
        if not self._colours:
            return _fitted(image, self.width, height)
        half = self.width // 2 - 2
        image = _fitted(image, half, 2 * half)
        sides = [
            _joined([self.line(f"{name}: {len(boxes)}", half), self._boxed(image, boxes)], gap=0)
            for name, boxes in (("true boxes", one.true_boxes), ("predicted", one.boxes))
        ]
        return _joined(sides, gap=4, sideways=True)

    def classes(self, one: Shown) -> Iterator[Image.Image]:
        yield self.line(f"true: {one.truth}")
        yield self.line(f"predicted ({one.confidence:.0%}): {one.answer}")

    def reading(self, one: Shown) -> Iterator[Image.Image]:
        """Of a detector there is no text, but the colours of its classes."""
        if one.truth is None or one.answer is None:
            for label in sorted({box.label for box in (*one.true_boxes, *one.boxes)})[:_MOST_LINES]:
                key = [("    ", True), (f" {label}", False)]
                yield self._lettering.written(key, self.width, self._colours[label])
            return
        for line in differing_lines(one.truth, one.answer)[:_MOST_LINES]:
            yield self._lettering.written([("true:  ", False), *line.truth], self.width, _MISSED, 3)
            yield self._lettering.written([("read: ", False), *line.answer], self.width, _WRONG, 3)
        yield self.line(f"character error rate {error_rate(one.truth, one.answer):.1%}")

    def _boxed(self, image: Image.Image, boxes: Sequence[ShownBox]) -> Image.Image:
        pen = ImageDraw.Draw(boxed := image.copy())
        for box in boxes:
            corners = [share * side for share, side in zip(box.corners, image.size * 2, strict=True)]
            pen.rectangle(corners, outline=self._colours[box.label], width=2)
        return boxed


def _fitted(image: Image.Image, width: int, height: int) -> Image.Image:
    """`ImageOps.contain` fails on a strip that would be under one pixel thick."""
    scale = min(width / image.width, height / image.height)
    return image.resize((max(1, round(image.width * scale)), max(1, round(image.height * scale))))


def _heard(sound: Path, copy: Path, width: int) -> Image.Image:
    """Writes the copy, and draws its waveform."""
    from noria_components.runtime.sounds import RATE, open_sound

    samples = open_sound(sound)[: _HEARD_S * RATE]
    with wave.open(str(copy), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((samples * 32767).astype(np.int16).tobytes())
    peaks = np.array([part.max(initial=0) for part in np.array_split(np.abs(samples), width)])
    pen = ImageDraw.Draw(image := Image.new("RGB", (width, 100), "#f0f3f5"))
    for left, peak in enumerate((48 * peaks / (peaks.max() or 1)).tolist()):
        pen.line((left, 50 - peak, left, 50 + peak), _COLOURS[0])
    return image


def _joined(parts: Sequence[Image.Image], gap: int, sideways: bool = False) -> Image.Image:
    lengths, breadths = zip(*(part.size if sideways else part.size[::-1] for part in parts), strict=True)
    *starts, end = accumulate((length + gap for length in lengths), initial=0)
    size = (end - gap, max(breadths))
    whole = Image.new("RGB", size if sideways else size[::-1], "white")
    for part, start in zip(parts, starts, strict=True):
        whole.paste(part, (start, 0) if sideways else (0, start))
    return whole
