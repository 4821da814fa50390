"""Opens an image as people see it. Labelling, training and serving all go through here."""

import contextlib
import io
import struct
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps

from noria_components.runtime.values import OversizedImage, TooManyPixels
from noria_components.runtime.values import file_in as file_in

FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "TIFF", "GIF")
MAX_PIXELS = 50_000_000
MAX_REQUEST_PIXELS = 500_000_000
# A PNG of one grey pixel. A manifest's example is public, so it is never one of the users' images.
EXAMPLE_IMAGE = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg=="
# Pillow's decoders raise all of these for damaged files.
_DAMAGE = (OSError, SyntaxError, ValueError, EOFError, LookupError, TypeError, struct.error)


def open_image(source: Path | bytes, page: int = 0) -> Image.Image:
    """Upright and in RGB, with what is transparent on white. Raises ValueError, which says what is wrong."""
    try:
        with _stored(source) as stored:
            if page:
                stored.seek(page)
            if stored.width * stored.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            ImageOps.exif_transpose(stored, in_place=True)
            image: Image.Image = stored
    except Image.DecompressionBombError:
        raise OversizedImage(f"has more than {MAX_PIXELS:,} pixels") from None
    except _DAMAGE:
        raise ValueError("is not a whole JPEG, PNG, WebP, BMP, TIFF or GIF image") from None
    if image.mode.startswith("I"):
        # Pillow would clip 16-bit values, and leave nearly every pixel white.
        image = Image.fromarray((np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8))
    elif image.mode == "F" and np.asarray(image).max() <= 1:
        image = Image.fromarray((np.asarray(image).clip(0) * 255).round().astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def count_pages(source: Path | bytes, enough: int) -> int:
    """Of an image that opens. Only a TIFF has several."""
    count = 1
    with contextlib.suppress(Image.DecompressionBombError, *_DAMAGE), _stored(source) as stored:
        while stored.format == "TIFF" and count < enough:
            stored.seek(count)
            count += 1
    return count


def check_total_pixels(cells: Iterable[object]) -> None:
    """Reads only the files' headers. What is wrong with a single image is left to `open_image`."""
    total = 0
    for cell in cells:
        with contextlib.suppress(Image.DecompressionBombError, *_DAMAGE), _stored(file_in(cell)) as stored:
            total += stored.width * stored.height
        if total > MAX_REQUEST_PIXELS:
            raise TooManyPixels(
                f"The images have more than {MAX_REQUEST_PIXELS:,} pixels in all. Send fewer at once."
            )


def _stored(source: Path | bytes) -> Image.Image:
    return Image.open(io.BytesIO(source) if isinstance(source, bytes) else source, formats=FORMATS)


def orientation_of(path: Path) -> int:
    """The EXIF orientation of an image that opens. 1 is upright."""
    with _stored(path) as stored:
        orientation = stored.getexif().get(ExifTags.Base.Orientation)
    return orientation if isinstance(orientation, int) else 1


def squeezed(image: Image.Image, side: int) -> NDArray[np.uint8]:
    """The whole image in a square: a crop could cut off what decides its class."""
    return np.asarray(image.resize((side, side), Image.Resampling.BICUBIC, reducing_gap=3.0))
