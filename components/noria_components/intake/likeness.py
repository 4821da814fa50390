"""Finds images that are one picture, saved again or resized. A hash proposes pairs, and the pixels decide."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image

from noria_components.runtime.images import open_image

_WAVES = np.cos(np.pi * np.outer(np.arange(8), np.arange(32) + 0.5) / 32)
_MOST_BITS_APART = 8
_NEIGHBOURS = 3
_MOST_PIXELS = 192 * 192
_CACHED = 256
# Of a pixel, in levels of 255 and as a share of the picture's contrast. JPEG at quality 50 stays within it.
_NOISE, _NOISE_SHARE = 6, 0.12


def likeness_of(image: Image.Image) -> str:
    """The 64 lowest frequencies, a bit each."""
    grey = np.asarray(image.resize((32, 32), Image.Resampling.BOX).convert("L"), np.float64)
    waves = (_WAVES @ (grey - grey.mean()) @ _WAVES.T).ravel()
    # A plain drawing has many that are zero, and noise must not tip those.
    return np.packbits(waves > 0.02 * np.abs(waves).max()).tobytes().hex()


def same_pictures(likenesses: Sequence[str], paths: Sequence[Path]) -> Iterator[tuple[int, int]]:
    """Pairs of indexes. The work grows with the number of images, and not with its square."""
    small = lru_cache(_CACHED)(_small)
    for one, other in _close_pairs(likenesses):
        if _look_the_same(small(paths[one]), small(paths[other])):
            yield one, other


def _close_pairs(likenesses: Sequence[str]) -> dict[tuple[int, int], None]:
    """Close hashes are neighbours in a sorted list, once their differing bits are turned to the end."""
    hashes = np.array([int(text, 16) for text in likenesses], np.uint64)
    pairs: dict[tuple[int, int], None] = {}
    for _ in range(8):
        hashes = (hashes << np.uint64(8)) | (hashes >> np.uint64(56))
        order = np.argsort(hashes, kind="stable")
        near = np.stack([np.roll(order, -step) for step in range(1, _NEIGHBOURS + 1)], axis=1)
        at, step = np.nonzero(np.bitwise_count(hashes[order, None] ^ hashes[near]) <= _MOST_BITS_APART)
        found = zip(order[at].tolist(), near[at, step].tolist(), strict=True)
        pairs |= {(min(pair), max(pair)): None for pair in found if pair[0] != pair[1]}
    return pairs


def _small(path: Path) -> Image.Image:
    image = open_image(path)
    scale = min(1.0, math.sqrt(4 * _MOST_PIXELS / (image.width * image.height)))
    return image.resize((math.ceil(image.width * scale), math.ceil(image.height * scale)))


def _look_the_same(one: Image.Image, other: Image.Image) -> bool:
    """By the worst pixel, so that another digit or a small defect tells two images apart."""
    (width, height), (wider, higher) = sorted((one.size, other.size))
    if abs(width * higher - height * wider) > max(wider, higher) * 1.5:
        return False
    size = (math.ceil(width / 2), math.ceil(height / 2))
    first, second = (np.asarray(image.resize(size), np.float32) for image in (one, other))
    # JPEG keeps colour coarsely, so only its mean is compared.
    tint = np.abs((first - second).mean(axis=(0, 1))).max()
    first, second = (pixels @ np.array([0.299, 0.587, 0.114]) for pixels in (first, second))
    return bool(max(tint, np.abs(first - second).max()) <= _NOISE + _NOISE_SHARE * np.ptp(first))
