"""Reads a PDF from standard input, and writes its pages. `pdfs` runs it, and it imports nothing of Noria.

First comes a line of JSON with the count of pages or a fault. Each page is a line of JSON and its pixels.
"""

import json
import math
import resource
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import pypdfium2
from pypdfium2 import raw

_SCALE, _LONGEST_SIDE = 200 / 72, 3000
_PAGE_CPU_S, _MEMORY = 20, 2 * 2**30
_MOST_CHARACTERS = 50_000
_GAP = 0.7  # In heights. A wider one parts two cells or columns.
_PICTURE = 0.02  # Of the page. A smaller picture is an icon or a logo.

Place = Callable[[float, float], tuple[int, int]]


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
    _allow_more_time()
    try:
        document = pypdfium2.PdfDocument(sys.stdin.buffer.read())
    except pypdfium2.PdfiumError as error:
        _send({"locked": error.err_code == raw.FPDF_ERR_PASSWORD})
        return
    document.init_forms()
    _send({"count": len(document)})
    for page in document:
        _allow_more_time()
        _send_page(page, filled_in=document.formenv is not None)
        page.close()


def _allow_more_time() -> None:
    _, most = resource.getrlimit(resource.RLIMIT_CPU)
    wanted = math.ceil(time.process_time()) + _PAGE_CPU_S
    resource.setrlimit(resource.RLIMIT_CPU, (wanted if most < 0 else min(wanted, most), most))


def _send_page(page: Any, filled_in: bool) -> None:
    width, height = page.get_size()
    bitmap = page.render(min(_SCALE, _LONGEST_SIDE / max(width, height)), rev_byteorder=True)
    pictures = (one.get_bounds() for one in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in pictures)
    image = bitmap.to_pil().convert("RGB")
    described = {
        "size": image.size,
        "lines": _lines(page.get_textpage(), bitmap.get_posconv(page).to_bitmap, image.size),
        "pictured": filled_in or covered > _PICTURE * width * height,
    }
    _send(described, image.tobytes())


def _lines(layer: Any, place: Place, size: tuple[int, int]) -> list[tuple[str, list[int]]]:
    lines: list[tuple[str, list[int]]] = []
    for letter, box in _letters(layer, place):
        if box[2] < 0 or box[3] < 0 or box[0] > size[0] or box[1] > size[1]:
            continue
        if lines and _follows(lines[-1][1], box):
            text, line = lines[-1]
            lines[-1] = (text + letter, [*map(min, line[:2], box[:2]), *map(max, line[2:], box[2:])])
        else:
            lines.append((letter.lstrip(), box))
    return lines


def _letters(layer: Any, place: Place) -> Iterator[tuple[str, list[int]]]:
    """Each with the space before it, and its box in pixels."""
    space = ""
    for index in range(min(layer.count_chars(), _MOST_CHARACTERS)):
        code = raw.FPDFText_GetUnicode(layer, index)
        # PDFium has a code of its own for a hyphen that ends a line.
        letter = "-" if raw.FPDFText_IsHyphen(layer, index) == 1 else chr(min(code, sys.maxunicode))
        if letter.isspace():
            space = " "
            continue
        left, bottom, right, top = layer.get_charbox(index, loose=True)
        xs, ys = zip(place(left, top), place(right, bottom), strict=True)
        yield space + letter, [min(xs), min(ys), max(xs), max(ys)]
        space = ""


def _follows(line: list[int], letter: list[int]) -> bool:
    height = max(line[3] - line[1], letter[3] - letter[1])
    level = abs(line[1] + line[3] - letter[1] - letter[3]) / 2 < height / 2
    return level and -height < letter[0] - line[2] < _GAP * height


def _send(described: dict[str, Any], pixels: bytes = b"") -> None:
    sys.stdout.buffer.write(json.dumps(described).encode() + b"\n" + pixels)
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
