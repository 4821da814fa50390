"""Draws made-up documents: forms, pages of prose, tables, seals and signatures. The tests use them too."""

import functools
import io
import math
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import yaml
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont
from scipy.interpolate import CubicSpline

SIZE = 24
SANS, SERIF = "NotoSansCJK-Regular.ttc", "NotoSerifCJK-Regular.ttc"
RED, BLUE = (215, 40, 50), (30, 50, 150)


class Placed(NamedTuple):
    text: str
    x: float
    y: float
    size: int = SIZE


@functools.cache
def font_of(name: str | None, size: int) -> Any:
    """Without a name it is Pillow's own, which has no Chinese."""
    # The third face of Noto's collections is for simplified Chinese.
    return (
        ImageFont.truetype(name, size, 2 * name.startswith("Noto")) if name else ImageFont.load_default(size)
    )


def forms() -> list[dict[str, Any]]:
    return yaml.safe_load(Path(__file__).with_name("papers.yaml").read_bytes())


def width_of(text: str) -> int:
    return sum(1 if letter.isascii() else 2 for letter in text)


def laid_out(page: str) -> Iterator[Placed]:
    y = 2.0 * SIZE
    for line in page.splitlines():
        size = SIZE * 3 // 2 if line.startswith("# ") else SIZE
        for text in re.finditer(r"\S+(?: {1,2}\S+)*", row := line.removeprefix("# ")):
            yield Placed(text[0], 2 * SIZE + 0.6 * size * width_of(row[: text.start()]), y, size)
        y += 1.7 * size


def column(text: str, x: float, y: float, letters: int, pitch: float = 1.5) -> list[Placed]:
    lines = textwrap.wrap(text, letters if text.isascii() else letters // 2)
    return [Placed(line, x, y + pitch * SIZE * number) for number, line in enumerate(lines)]


def drawn(
    texts: Iterable[Placed], font: str | None = None, size: tuple[int, int] | None = None
) -> Image.Image:
    texts = list(texts)
    right = max(one.x + font_of(font, one.size).getlength(one.text) for one in texts)
    size = size or (round(right) + 2 * SIZE, round(max(one.y + one.size for one in texts)) + 2 * SIZE)
    pen = ImageDraw.Draw(page := Image.new("RGB", size, "white"))
    for one in texts:
        pen.text((one.x, one.y + one.size), one.text, (20, 20, 20), font_of(font, one.size), "ls")
    return page


def table(
    rows: Sequence[Sequence[str | None]], rules: str, top: float = 100
) -> tuple[list[Placed], list[tuple[float, ...]]]:
    """Its texts and its rules, which are all, three or none. None continues the cell on its left."""
    widths = [
        max(width_of(row[at] or "") for row in rows) * 0.6 * SIZE + 2 * SIZE for at in range(len(rows[0]))
    ]
    xs, ys = np.cumsum([80, *widths]).tolist(), [top + 2 * SIZE * at for at in range(len(rows) + 1)]
    cells = [(text, x, y) for row, y in zip(rows, ys, strict=False) for text, x in zip(row, xs, strict=False)]
    level = {"all": ys, "three": [*ys[:2], ys[-1]], "none": []}[rules]
    lines = [(xs[0], y, xs[-1], y) for y in level]
    if rules == "all":
        lines += [(x, y, x, y + 2 * SIZE) for text, x, y in cells if text is not None]
        lines.append((xs[-1], ys[0], xs[-1], ys[-1]))
    return [Placed(text, x + SIZE / 2, y + SIZE / 3) for text, x, y in cells if text], lines


def ruled(page: Image.Image, lines: Iterable[tuple[float, ...]]) -> Image.Image:
    for line in lines:
        ImageDraw.Draw(page).line(line, (40, 40, 40), 2)
    return page


def seal(name: str, font: str | None = None, side: int = 240) -> Image.Image:
    """Round and red, with a star."""
    half = side
    pen = ImageDraw.Draw(stamp := Image.new("RGB", (2 * half, 2 * half), "white"))
    pen.ellipse((8, 8, 2 * half - 8, 2 * half - 8), outline=RED, width=half // 20)
    points = [(half * (0.3, 0.12)[at % 2], at * math.pi / 5) for at in range(10)]
    pen.polygon([(half + far * math.sin(turn), half - far * math.cos(turn)) for far, turn in points], RED)
    for letter, turn in zip(name, np.linspace(115, -115, len(name)), strict=True):
        layer = Image.new("L", stamp.size)
        ImageDraw.Draw(layer).text(
            (half, 0.28 * half), letter, 255, font_of(font, half * 2 // 7), "mm", stroke_width=1
        )
        stamp.paste(RED, mask=layer.rotate(turn, Image.Resampling.BICUBIC))
    return stamp.reduce(2)


def signature(writer: int, take: int, colour: tuple[int, int, int] = BLUE) -> Image.Image:
    """A scrawl. Each take of a writer's strays a little from the others."""
    points = np.random.default_rng(writer).uniform((-22, 12), (22, 88), (16, 2))
    points += np.random.default_rng([writer, take]).normal(0, 2, points.shape)
    points[:, 0] += np.linspace(40, 220, len(points))
    path = CubicSpline(np.arange(len(points)), points)(np.linspace(0, len(points) - 1, 600)) + np.array(
        [0, 15]
    )
    ImageDraw.Draw(sheet := Image.new("RGB", (520, 260), "white")).line(
        (2 * path).ravel().tolist(), colour, 5, "curve"
    )
    return sheet.reduce(2)


def stamped(
    page: Image.Image, mark: Image.Image, at: tuple[int, int], turn: float = 0, zoom: float = 1
) -> Image.Image:
    mark = mark.resize([round(zoom * side) for side in mark.size], Image.Resampling.BICUBIC)
    layer = Image.new("RGB", page.size, "white")
    layer.paste(mark.rotate(turn, Image.Resampling.BICUBIC, fillcolor="white"), at)
    return ImageChops.multiply(page, layer)


def scanned(page: Image.Image, seed: int) -> bytes:
    """A JPEG that is askew, blurred, unevenly lit and grainy."""
    random = np.random.default_rng(seed)
    askew = page.rotate(random.uniform(-2, 2), Image.Resampling.BICUBIC, True, fillcolor="white")
    pixels = (
        np.asarray(askew.filter(ImageFilter.GaussianBlur(0.7))) * np.linspace(0.85, 1, askew.width)[:, None]
    )
    grainy = pixels + random.normal(0, 4, (*pixels.shape[:2], 1))
    return saved(Image.fromarray(grainy.clip(0, 255).astype(np.uint8)), "JPEG")


def saved(page: Image.Image, form: str = "PNG", **options: Any) -> bytes:
    page.save(file := io.BytesIO(), form, **options)
    return file.getvalue()
