"""Decoded images, of which only as many are kept as fit a fixed size. This module imports no torch."""

import threading
from pathlib import Path

from PIL import Image

from noria_components.runtime.images import open_image

_MOST_BYTES = 256 << 20
_PIXEL_BYTES, _IMAGE_BYTES = 4, 1024  # As Pillow stores RGB.


class Pictures:
    """The first ones stay. Epochs are shuffled, so the latest used are no likelier to come next."""

    def __init__(self, side: int | None = None, most_bytes: int = _MOST_BYTES) -> None:
        """An image whose shorter side is longer than `side` is shrunk to it."""
        self._side, self._room = side, most_bytes
        self._kept: dict[Path, Image.Image] = {}
        self._lock = threading.Lock()

    def __getitem__(self, path: Path) -> Image.Image:
        """Others get the same image, so it must not be changed in place."""
        if (image := self._kept.get(path)) is not None:
            return image
        image = open_image(path)
        if self._side and (scale := self._side / min(image.size)) < 1:
            size = (round(image.width * scale), round(image.height * scale))
            # It is resized again, and the runtime resizes once. Bilinear here would leave it blurrier.
            image = image.resize(size, Image.Resampling.BICUBIC, reducing_gap=3)
        cost = _IMAGE_BYTES + _PIXEL_BYTES * image.width * image.height
        with self._lock:
            if cost <= self._room and path not in self._kept:
                self._room -= cost
                self._kept[path] = image
        return image
