"""Tells blinks and head turns from the points of a face, frame by frame. These are rules, and no model."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from noria_components.capabilities.answers import Segment
from noria_components.capabilities.face.challenges import BLINK, LEFT, RIGHT
from noria_components.capabilities.landmarks import Points

# In the mesh, for each eye: its corners, and two pairs of points on its lids.
_EYES = np.array([[(33, 133), (160, 144), (158, 153)], [(362, 263), (385, 380), (387, 373)]])
_RIGHT_CHEEK, _LEFT_CHEEK = 234, 454
# An action begins past the first value, and ends back within the second.
_SHUT, _OPEN = 0.6, 0.8
_TURNED, _FACING = 20, 10


class Pose(NamedTuple):
    time: float
    eyes: float
    """How far they are open: their height over their width."""
    yaw: float
    """In degrees, to the person's own left."""


def pose_of(time: float, mesh: Points, mirrored: bool) -> Pose:
    spans = np.linalg.norm(mesh[_EYES[..., 0]] - mesh[_EYES[..., 1]], axis=2)
    across = mesh[_LEFT_CHEEK] - mesh[_RIGHT_CHEEK]
    yaw = math.degrees(math.atan2(across[2], math.hypot(*across[:2])))
    return Pose(time, float(spans[:, 1:].mean() / spans[:, 0].mean()), -yaw if mirrored else yaw)


def actions_in(poses: Sequence[Pose]) -> list[Segment]:
    """Eyes differ, and a camera may stand to one side, so both are measured from the person's usual."""
    if not poses:
        return []
    eyes = float(np.median([pose.eyes for pose in poses]))
    ahead = float(np.median([pose.yaw for pose in poses if pose.time <= poses[0].time + 1]))
    found = [
        *_swings(BLINK, ((one.time, -one.eyes) for one in poses), -_SHUT * eyes, -_OPEN * eyes),
        *_swings(LEFT, ((one.time, one.yaw - ahead) for one in poses), _TURNED, _FACING),
        *_swings(RIGHT, ((one.time, ahead - one.yaw) for one in poses), _TURNED, _FACING),
    ]
    return sorted(found, key=lambda action: action.start)


def _swings(label: str, values: Iterable[tuple[float, float]], out: float, back: float) -> Iterator[Segment]:
    """Only those that come back."""
    start = None
    for time, value in values:
        if start is None and value > out:
            start = time
        elif start is not None and value < back:
            yield Segment(start=round(start, 2), end=round(time, 2), label=label)
            start = None
