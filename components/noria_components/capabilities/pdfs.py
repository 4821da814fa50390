"""Opens a PDF in a child process: PDFium is not safe in threads, and a small file can hang it."""

import contextlib
import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, cast

from PIL import Image

from noria_components.capabilities.answers import Corners
from noria_components.runtime.values import InputError

_SCRIPT = Path(__file__).with_name("pdf_script.py")


@dataclass(frozen=True)
class Sheet:
    image: Image.Image
    lines: list[tuple[str, Corners]]
    """Of the text layer, in the image's pixels."""
    pictured: bool
    """Whether it has pictures or filled-in fields, whose text the layer lacks."""


def is_pdf(source: Path | bytes) -> bool:
    if isinstance(source, Path):
        with source.open("rb") as file:
            source = file.read(1024)
    return source[:1024].lstrip(b"\xef\xbb\xbf\0 \t\r\n").startswith(b"%PDF-")


def count_pages(source: Path | bytes) -> int:
    """Raises ValueError, which says what is wrong."""
    with _opened(source) as (count, _):
        return count


def sheets(source: Path | bytes) -> Iterator[Sheet]:
    """One at a time, at 200 dpi or 3,000 pixels a side."""
    with _opened(source) as (count, stream):
        for number in range(1, count + 1):
            if not (page := _next(stream)):
                raise InputError(f"Page {number} of the PDF is damaged, or takes too long to draw.")
            width, height = page["size"]
            image = Image.frombytes("RGB", (width, height), stream.read(3 * width * height))
            yield Sheet(image, page["lines"], page["pictured"])


@contextlib.contextmanager
def _opened(source: Path | bytes) -> Iterator[tuple[int, IO[bytes]]]:
    command, pipe = [sys.executable, "-P", str(_SCRIPT)], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as child:
        given, stream = cast(IO[bytes], child.stdin), cast(IO[bytes], child.stdout)
        try:
            with contextlib.suppress(BrokenPipeError), given:
                given.write(source.read_bytes() if isinstance(source, Path) else source)
            if "count" not in (head := _next(stream)):
                raise ValueError(
                    "is a PDF that needs a password" if head.get("locked") else "is not a whole PDF"
                )
            yield head["count"], stream
        finally:
            child.kill()


def _next(stream: IO[bytes]) -> dict[str, Any]:
    """Empty if the child has ended."""
    line = stream.readline()
    return json.loads(line) if line.endswith(b"\n") else {}
