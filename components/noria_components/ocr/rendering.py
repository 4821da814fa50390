"""Draws lines of made-up text, in the fonts that come with Matplotlib. This module imports no torch."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.ft2font import FT2Font
from PIL import Image, ImageDraw, ImageFont

from noria_components.ocr.truth import plain

_FONTS = (
    "DejaVuSansMono",
    "DejaVuSansMono-Bold",
    "DejaVuSans",
    "DejaVuSans-Bold",
    "DejaVuSans-Oblique",
    "DejaVuSerif",
    "STIXGeneral",
    "STIXGeneralBol",
)
_SIZE = 28
_MOST_CHANGED = 0.8
_RECASED = 0.5


class Typesetter:
    """Rare characters get seen often, and a recogniser cannot learn such lines by heart."""

    def __init__(self, alphabet: Sequence[str]) -> None:
        files = [str(Path(matplotlib.get_data_path(), "fonts", "ttf", f"{name}.ttf")) for name in _FONTS]
        self._fonts = [
            ImageFont.truetype(file, _SIZE, layout_engine=ImageFont.Layout.BASIC) for file in files
        ]
        self._known = set(alphabet).intersection(*(map(chr, FT2Font(file).get_charmap()) for file in files))
        self._letters, typed = sorted(self._known), "".join(alphabet)
        # Labels in one case stand for print in any.
        self._cases = (str.lower, str.title, str.upper) if typed.isupper() or typed.islower() else ()

    def can_draw(self, text: str) -> bool:
        return bool(text) and self._known.issuperset(text)

    def like(self, text: str, rng: np.random.Generator) -> tuple[Image.Image, str]:
        """The text with some of its characters changed at random, drawn and as it is to be read."""
        changed = rng.random(len(text)) < rng.uniform(0, _MOST_CHANGED)
        others = rng.choice(self._letters, len(text))
        shown = text = plain("".join(np.where(changed, others, list(text)))) or text
        if self._cases and rng.random() < _RECASED:
            recased = self._cases[rng.integers(len(self._cases))](text)
            shown = recased if recased.isascii() else text
        font = self._fonts[rng.integers(len(self._fonts))]
        top, bottom, side = (
            (_SIZE * rng.uniform((0.8, 0.1, 0), (1.05, 0.35, 0.2))).round().astype(int).tolist()
        )
        line = Image.new("L", (int(font.getlength(shown)) + 2 * side + 1, top + bottom), 255)
        ImageDraw.Draw(line).text((side, top), shown, 0, font, anchor="ls")
        return line, text
