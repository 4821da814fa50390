"""Opens an image as people see it. Labelling, training and serving all go through here."""

import io
import struct
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

from noria_components.runtime.values import OversizedImage

FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "TIFF", "GIF")
MAX_PIXELS = 50_000_000
# Pillow's decoders raise all of these for damaged files.
_DAMAGE = (OSError, SyntaxError, ValueError, EOFError, LookupError, TypeError, struct.error)


def open_image(source: Path | bytes) -> Image.Image:
    """Upright and in RGB, with what is transparent on white. Raises ValueError, which says what is wrong."""
    try:
        with Image.open(
            io.BytesIO(source) if isinstance(source, bytes) else source, formats=FORMATS
        ) as stored:
            if stored.width * stored.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            image = ImageOps.exif_transpose(stored)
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
    return image.convert("RGB")


def orientation_of(path: Path) -> int:
    """The EXIF orientation of an image that opens. 1 is upright."""
    with Image.open(path, formats=FORMATS) as stored:
        orientation = stored.getexif().get(ExifTags.Base.Orientation)
    return orientation if isinstance(orientation, int) else 1
