"""COCO's masks: lengths of runs, column by column, as a list or packed into a string."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noria_components.labels.masks import pixels_of, runs_of
from noria_components.runtime.images import MAX_PIXELS


def decode(segmentation: Mapping[str, Any]) -> NDArray[np.bool_]:
    height, width = map(int, segmentation["size"])
    counts = segmentation["counts"]
    runs = _unpacked(counts) if isinstance(counts, str) else [int(count) for count in counts]
    if not 0 < sum(runs) == width * height <= MAX_PIXELS or min(runs) < 0:
        raise ValueError("a mask does not have the size that it states")
    return pixels_of((height, width, *runs)).T


def encode(pixels: NDArray[np.bool_]) -> dict[str, Any]:
    height, width, *runs = runs_of(pixels.T)
    return {"size": [height, width], "counts": runs}


def _unpacked(text: str) -> list[int]:
    """Each character has five bits of a signed number. From the fourth run on, it is a difference."""
    runs: list[int] = []
    number = shift = 0
    for character in text:
        bits = ord(character) - ord("0")
        number, shift = number | (bits & 0x1F) << shift, shift + 5
        if shift > 64:
            raise ValueError("a mask has a run that is too long")
        if not bits & 0x20:
            number -= 1 << shift if bits & 0x10 else 0
            runs.append(number + (runs[-2] if len(runs) > 2 else 0))
            number = shift = 0
    return runs
