"""Tracked boxes, compared and fused frame by frame."""

from collections.abc import Sequence

import numpy as np

from noria_components.labels.election.medians import Points, weighted_median
from noria_components.labels.election.questions import Floats


def overlap(a: Points, b: Points) -> float:
    """The area that both cover over the area that either does, summed over the frames."""
    first, second = np.nan_to_num(_boxes([a, b])[1])
    common = _area(np.hstack([np.maximum(first, second)[:, :2], np.minimum(first, second)[:, 2:]]))
    either = _area(first) + _area(second) - common
    return common / either if either else 0.0


def fuse(tracks: Sequence[Points], weights: Sequence[float]) -> Points:
    """The object is there in the frames where half of the weight sees it."""
    frames, boxes = _boxes(tracks)
    weight, seen = np.array(weights), ~np.isnan(boxes[:, :, 0])
    there = weight @ seen >= weight.sum() / 2 - 1e-9
    # The frame after the last key frame only tells whether the track runs on.
    goes_on = there[1:]
    edge = ~goes_on | ~np.append(False, there[:-2])
    keyed = np.isin(frames[:-1], [frame for track in tracks for frame in track[::6]])
    points: list[float] = []
    for at in np.flatnonzero(there[:-1] & (edge | keyed)):
        box = weighted_median(boxes[seen[:, at], at].tolist(), weight[seen[:, at]].tolist())
        points += [int(frames[at]), *box, int(goes_on[at])]
    return tuple(points) or tracks[int(weight.argmax())]


def _boxes(tracks: Sequence[Points]) -> tuple[Floats, Floats]:
    """The frames up to one past the last key frame, and each track's box in each: NaN where it has none."""
    keys = [frame for track in tracks for frame in track[::6]] or [1]
    frames = np.arange(min(keys), max(keys) + 2, dtype=np.float64)
    return frames, np.stack([_interpolated(track, frames) for track in tracks])


def _interpolated(track: Points, frames: Floats) -> Floats:
    if not track:
        return np.full((len(frames), 4), np.nan)
    keys = np.reshape(track, (-1, 6))
    keys = keys[keys[:, 0].argsort()]
    boxes = np.column_stack([np.interp(frames, keys[:, 0], keys[:, side]) for side in range(1, 5)])
    latest = np.searchsorted(keys[:, 0], frames, "right") - 1
    shown = (latest >= 0) & ((keys[latest, 5] == 1) | (keys[latest, 0] == frames))
    return np.where(shown[:, None], boxes, np.nan)


def _area(boxes: Floats) -> float:
    return float(np.maximum(boxes[:, 2:] - boxes[:, :2], 0).prod(axis=1).sum())
