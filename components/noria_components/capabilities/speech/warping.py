"""Finds a short run of frames in a longer one, at half to twice its pace: subsequence time warping."""

import numpy as np
from numpy.typing import NDArray

Frames = NDArray[np.float32]


def best_run(example: Frames, heard: Frames) -> tuple[float, int, int]:
    """The mean cosine on the best path, and its first and last frame of `heard`. Frames have length 1."""
    likeness = np.pad(example @ heard.T, ((0, 0), (2, 0)), constant_values=-np.inf)
    places = np.arange(likeness.shape[1])
    # For each end: the best sum and its start, after the example's last frame and the one before.
    last, before = (likeness[0], places), (np.where(places >= 1, np.float32(0), -np.inf), places + 1)
    for row in range(1, len(likeness)):
        ways = (last, 1), (last, 2), (before, 1)
        sums, starts = (np.stack([np.roll(way[part], step) for way, step in ways]) for part in (0, 1))
        sums[2] += likeness[row - 1]
        best = sums.argmax(axis=0)
        last, before = (sums[best, places] + likeness[row], starts[best, places]), last
    end = int(last[0].argmax())
    return float(last[0][end] / len(example)), int(last[1][end]) - 2, end - 2
