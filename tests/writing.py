"""Made-up lines and pages. Their Chinese characters are drawn stroke by stroke, so no font is needed."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from noria_components.labels.answers import Mark, Shape
from noria_components.neural.samples import Sample

HEIGHT = 32
_FONT = ImageFont.load_default(24)
_STROKES = {
    "十": [(2, 15, 24, 15), (13, 4, 13, 28)],
    "口": [(4, 7, 22, 7), (4, 7, 4, 26), (22, 7, 22, 26), (4, 24, 22, 24)],
    "工": [(4, 7, 22, 7), (13, 7, 13, 25), (1, 25, 25, 25)],
    "中": [(3, 9, 23, 9), (3, 9, 3, 21), (23, 9, 23, 21), (3, 19, 23, 19), (13, 3, 13, 29)],
    "王": [(3, 6, 23, 6), (5, 16, 21, 16), (13, 6, 13, 26), (1, 26, 25, 26)],
}


def drawn(text):
    widths = [28 if letter in _STROKES else round(_FONT.getlength(letter)) + 1 for letter in text]
    image = Image.new("RGB", (sum(widths) + 8, HEIGHT), "white")
    draw = ImageDraw.Draw(image)
    for letter, x in zip(text, np.cumsum([4, *widths]).tolist(), strict=False):
        for left, top, right, bottom in _STROKES.get(letter, ()):
            draw.line((x + left, top, x + right, bottom), "black", 2)
        if letter not in _STROKES:
            draw.text((x, 25), letter, "black", _FONT, anchor="ls")
    return image


def sample(name, *marks, size=(200, HEIGHT), is_test=False, group=None, path=None):
    return Sample(name, name, path or Path(name), size, marks, group or name, is_test)


def transcript(text):
    return Mark(shape=Shape.TEXT, text=text)


def box(text, *corners):
    return Mark(shape=Shape.BOX, points=corners, text=text)


def lines(folder, texts, tested=0, typed=str):
    """`typed` makes the label from what is printed."""
    made = []
    for number, text in enumerate(texts):
        (image := drawn(text)).save(file := folder / f"{number}.png")
        is_test = number >= len(texts) - tested
        made.append(sample(file.name, transcript(typed(text)), size=image.size, is_test=is_test, path=file))
    return made


def page(file, placed, size=(160, 128), is_test=False):
    """`placed` has each line's text under its top left corner."""
    sheet, marks = Image.new("RGB", size, "white"), []
    for (x, y), text in placed.items():
        sheet.paste(line := drawn(text), (x, y))
        marks.append(box(text, *np.divide((x, y, x + line.width, y + HEIGHT), size * 2).tolist()))
    sheet.save(file)
    return sample(file.name, *marks, size=size, is_test=is_test, path=file)
