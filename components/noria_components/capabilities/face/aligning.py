"""Cuts a face out upright and at the size at which dlib's network was trained."""

import numpy as np
from PIL import Image

from noria_components.capabilities.landmarks import Points

SIDE = 150
# The corners of the eyes and the base of the nose: in the mesh, and where dlib puts them in a face.
_IN_MESH = [263, 362, 33, 133, 2]
_IN_FACE = np.array(
    [0.8596 + 0.2135j, 0.6461 + 0.2290j, 0.1206 + 0.2137j, 0.3341 + 0.2291j, 0.4901 + 0.6278j]
)
_PADDING = 0.25
_WANTED = (_IN_FACE + _PADDING * (1 + 1j)) / (1 + 2 * _PADDING) * SIDE


def aligned(picture: Image.Image, mesh: Points) -> Image.Image:
    """As complex numbers, a turn with a scaling is one factor, and least squares finds it."""
    found = mesh[_IN_MESH, 0] + 1j * mesh[_IN_MESH, 1]
    spread = _WANTED - _WANTED.mean()
    factor = (found * spread.conj()).sum() / (abs(spread) ** 2).sum()
    origin = found.mean() - factor * _WANTED.mean()
    # Turning does not smooth, so a large face is cut out larger, and then shrunk.
    times = max(round(abs(factor)), 1)
    factor /= times
    affine = (factor.real, -factor.imag, origin.real, factor.imag, factor.real, origin.imag)
    size = (SIDE * times, SIDE * times)
    return picture.transform(size, Image.Transform.AFFINE, affine, Image.Resampling.BILINEAR).reduce(times)
