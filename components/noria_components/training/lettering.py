"""Writes users' text on an image, in whichever font has each character."""

from collections.abc import Iterator, Sequence

from matplotlib import font_manager
from PIL import Image, ImageDraw, ImageFont

from noria_components.training.differences import Pieces

_SIZE, _LINE = 15, 22


class Lettering:
    def __init__(self, font_files: Sequence[str]) -> None:
        self._fonts = [
            (font_manager.get_font(file), ImageFont.truetype(file, _SIZE, getattr(file, "face_index", 0)))
            for file in font_files
        ]

    def written(self, pieces: Pieces, width: int, marker: str = "white", most_lines: int = 1) -> Image.Image:
        """What differs is highlighted in the colour `marker`. What does not fit is left out."""
        image = Image.new("RGB", (width, _LINE * most_lines), "white")
        pen, left, top = ImageDraw.Draw(image), 0.0, 0
        for text, differs in pieces:
            for glyph, font in self._glyphs(text):
                if left + (advance := font.getlength(glyph)) > width:
                    left, top = 0, top + _LINE
                if top == image.height:
                    return image
                if differs:
                    pen.rectangle((left, top + 1, left + advance, top + _LINE - 2), marker)
                pen.text((left, top + _SIZE + 1), glyph, "black", font, anchor="ls")
                left += advance
        return image.crop((0, 0, width, top + _LINE))

    def _glyphs(self, text: str) -> Iterator[tuple[str, ImageFont.FreeTypeFont]]:
        """A character that no font has is spelt by its number, since empty frames all look alike."""
        for character in text.replace("\n", " ").replace("\t", " "):
            font = next((font for face, font in self._fonts if face.get_char_index(ord(character))), None)
            yield (character, font) if font else (f"<{ord(character):04X}>", self._fonts[0][1])
