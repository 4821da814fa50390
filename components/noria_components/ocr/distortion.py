"""Random views of a line, as another printer, scanner or box would give it. This module imports no torch."""

import numpy as np
from PIL import Image, ImageFilter

from noria_components.runtime.ocr.recogniser import Floats, LineShape

# The most at full strength. Lengths are in heights of the line.
_STRETCH, _SLANT, _TILT = 0.5, 0.3, 0.08
_CUT, _MARGIN = 0.1, 0.3
_BLUR, _FADING, _GRAIN, _GAMMA = 1.2, 0.9, 0.25, 0.8
_INVERTED = 0.04


def distorted(
    line: Image.Image, shape: LineShape, widest: int, strength: float, rng: np.random.Generator
) -> Floats:
    """As `shape.pixels` gives it, somewhere on a sheet that is `widest` wide."""
    line = _reframed(line.convert("L"), strength, rng)
    if rng.random() < strength / 2:
        line = _reinked(line, rng)
    width = shape.width_of(line.size) * np.exp(strength * _STRETCH * rng.uniform(-1, 1))
    line = line.resize((int(np.clip(width, 1, widest)), shape.height), Image.Resampling.BILINEAR)
    if rng.random() < strength / 2:
        line = line.filter(ImageFilter.GaussianBlur(rng.uniform(0, _BLUR)))
    ink = _worn(shape.pixels(line)[:, :, : line.width], strength, rng)
    return np.pad(ink, ((0, 0), (0, 0), (0, widest - line.width)))


def _reframed(line: Image.Image, strength: float, rng: np.random.Generator) -> Image.Image:
    width, height = line.size
    reach = strength * height
    top, bottom = reach * rng.triangular(-_CUT, 0, _MARGIN, 2)
    left, right = reach * rng.triangular(-_CUT / 2, 0, _MARGIN, 2)
    slant, tilt = reach * rng.triangular(-1, 0, 1, 2) * (_SLANT / 2, _TILT)
    # A slanted frame would cut into the first and last letters.
    left, right = left + abs(slant) / 2, right + abs(slant) / 2
    corners = np.array(
        [(-left, -top), (-left, height + bottom), (width + right, height + bottom), (width + right, -top)]
    )
    corners += [(slant, tilt), (-slant, tilt), (-slant, -tilt), (slant, -tilt)]
    size = max(1, round(width + left + right)), max(1, round(height + top + bottom))
    paper = int(np.median(np.asarray(line)))
    return line.transform(
        size, Image.Transform.QUAD, corners.ravel().tolist(), Image.Resampling.BICUBIC, fillcolor=paper
    )


def _reinked(line: Image.Image, rng: np.random.Generator) -> Image.Image:
    """With strokes up to a pixel thicker or thinner."""
    tones = np.asarray(line)
    extreme = np.minimum if rng.random() < 0.5 else np.maximum
    changed = extreme(tones, np.roll(tones, 1, axis=int(rng.integers(2))))
    return Image.blend(line, Image.fromarray(changed), rng.uniform(0.4, 1))


def _worn(ink: Floats, strength: float, rng: np.random.Generator) -> Floats:
    _, height, width = ink.shape
    gamma = np.exp(strength * _GAMMA * rng.uniform(-1, 1))
    ink = 2 * np.sign(ink) * (np.abs(ink) / 2) ** gamma
    if rng.random() < strength:
        down, across = rng.integers(1, 12, 2)
        patches = Image.fromarray(rng.random((1 + height // down, 1 + width // across), np.float32) ** 2)
        ink *= 1 - rng.uniform(0, _FADING) * np.asarray(
            patches.resize((width, height), Image.Resampling.BILINEAR)
        )
    ink += strength * _GRAIN * rng.random() ** 2 * rng.standard_normal(ink.shape, np.float32)
    return np.asarray(-ink if rng.random() < strength * _INVERTED else ink, dtype=np.float32)
