"""Opens the files of a row. Each function raises ValueError, which says what is wrong with the file."""

import math
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from noria_components.capabilities import pdfs
from noria_components.capabilities.progress import check_length, is_batch, report_progress
from noria_components.capabilities.protocol import Document, Sound, Video
from noria_components.runtime import images
from noria_components.runtime.values import InputError, OversizedImage, file_in
from noria_core.errors import TooLarge

PAGES_IN_CALL, PAGES_IN_BATCH = 20, 2000
SECONDS_IN_CALL, SECONDS_IN_BATCH = 300, 2 * 3600
LEAST_SIDE = 8
# From peak to peak, -72 dB. Dither stays below it.
_SILENCE = 5e-4


def picture(cell: object) -> Image.Image:
    return _large_enough(images.open_image(_source(cell, "an image")))


def document(cell: object) -> Document:
    opened = Document(source := _source(cell, "a PDF or an image"))
    if pdfs.is_pdf(source):
        opened.count = pdfs.count_pages(source)
    else:
        opened.first = _first_page(source)
        opened.count = images.count_pages(source, PAGES_IN_BATCH + 1)
    if not opened.count:
        raise ValueError("has no pages")
    if opened.count > PAGES_IN_BATCH:
        raise TooLarge(f"The file has over {PAGES_IN_BATCH:,} pages, which is the limit. Cut it into parts.")
    if opened.count > PAGES_IN_CALL and not is_batch():
        raise TooLarge(
            f"The file has over {PAGES_IN_CALL} pages, which is the limit for a call. "
            f"Send it as a batch, which takes up to {PAGES_IN_BATCH:,}: `noria batches new MODEL FILE`."
        )
    return opened


def pages(opened: Document) -> Iterator[Image.Image]:
    found = (
        _scans(opened, opened.first) if opened.first else (one.image for one in pdfs.sheets(opened.source))
    )
    for done, page in enumerate(found):
        report_progress(done, opened.count)
        yield page


def audio(cell: object) -> Sound:
    from noria_components.runtime import sounds

    opened, most = Sound(_source(cell, "a sound")), SECONDS_IN_BATCH if is_batch() else SECONDS_IN_CALL
    try:
        opened.samples = sounds.open_sound(opened.source, most_seconds=most)
    except sounds.OverlongSound:
        check_length(most + 1, SECONDS_IN_CALL, SECONDS_IN_BATCH)
    if not opened.samples.size or opened.samples.max() - opened.samples.min() < _SILENCE:
        raise ValueError("is silent")
    opened.seconds = len(opened.samples) / sounds.RATE
    return opened


def video(cell: object) -> Video:
    from noria_components.runtime import videos

    opened = Video(_source(cell, "a video"))
    opened.seconds, count, pixels = videos.extent_of(opened.source)
    check_length(round(opened.seconds), SECONDS_IN_CALL, SECONDS_IN_BATCH)
    if not is_batch() and (count > videos.MAX_FRAMES or count * pixels > videos.MAX_PIXELS):
        raise TooLarge(
            f"The video has over {videos.MAX_FRAMES:,} frames, or {videos.MAX_PIXELS:,} pixels in all, which "
            "is the limit for a call. Send it as a batch: `noria batches new MODEL FILE`."
        )
    if not (first := next(videos.timed_frames(opened.source, 0), None)):
        raise ValueError("holds no video")
    _large_enough(first[1])
    return opened


def frames(opened: Video, per_second: float | None) -> Iterator[tuple[float, Image.Image]]:
    from noria_components.runtime import videos

    try:
        for time, frame in videos.timed_frames(opened.source, 1 / (per_second or math.inf)):
            report_progress(time, opened.seconds)
            yield time, frame
    except ValueError as error:
        raise InputError(f"The file {error}.") from None


def _source(cell: object, what: str) -> Path | bytes:
    source = file_in(cell, what)
    if isinstance(source, Path) and not source.is_file():
        raise ValueError("does not exist")
    if not (source.stat().st_size if isinstance(source, Path) else source):
        raise ValueError("is empty")
    return source


def _large_enough(image: Image.Image) -> Image.Image:
    if min(image.size) < LEAST_SIDE:
        raise ValueError(f"has {image.width} by {image.height} pixels, and each side needs {LEAST_SIDE}")
    return image


def _first_page(source: Path | bytes) -> Image.Image:
    try:
        return _large_enough(images.open_image(source))
    except OversizedImage:
        raise
    except ValueError as error:
        raise ValueError(str(error).replace("whole ", "whole PDF, or ")) from None


def _scans(opened: Document, first: Image.Image) -> Iterator[Image.Image]:
    yield first
    for page in range(1, opened.count):
        try:
            yield _large_enough(images.open_image(opened.source, page))
        except ValueError as error:
            raise InputError(f"Page {page + 1} {error}.") from None
