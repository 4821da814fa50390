"""Joins the boxes of frames into tracks.

Matching by overlap loses a walker at three frames a second, so this matches by distance and colours.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.optimize import linear_sum_assignment

from noria_components.capabilities.answers import Corners

PATIENCE_S = 2.0
# In the person's own heights: how far a box may be from where it was expected, and what each second adds.
_JITTER, _SPEED = 0.35, 0.8
_NEVER = 1e6

Numbers = NDArray[np.float64]


class Sighting(NamedTuple):
    time: float
    xyxy: Corners
    score: float

    @property
    def centre(self) -> Numbers:
        return np.add(self.xyxy[:2], self.xyxy[2:]) / 2

    @property
    def height(self) -> float:
        return max(self.xyxy[3] - self.xyxy[1], 1)


@dataclass(eq=False)
class Track:
    sightings: list[Sighting]
    colours: Numbers
    velocity: Numbers = field(default_factory=lambda: np.zeros(2))

    def cost(self, seen: Sighting, colours: Numbers) -> float:
        last = self.sightings[-1]
        gap = seen.time - last.time
        # A person may go on, or stop.
        missed = min(np.hypot(*(seen.centre - last.centre - self.velocity * gap * on)) for on in (0, 1))
        if missed > (reach := max(last.height, seen.height) * (_JITTER + _SPEED * gap)):
            return _NEVER
        expected = np.hypot(*(seen.centre - last.centre - self.velocity * gap))
        unlike = 1 - np.sqrt(self.colours * colours).sum()
        return float(expected / reach + 2 * unlike + abs(np.log(seen.height / last.height)) / 2)

    def extend(self, seen: Sighting, colours: Numbers) -> None:
        last = self.sightings[-1]
        velocity = (seen.centre - last.centre) / max(seen.time - last.time, 1e-3)
        self.velocity = (self.velocity + velocity) / 2 if len(self.sightings) > 1 else velocity
        self.colours = 0.7 * self.colours + 0.3 * colours
        self.sightings.append(seen)


class Tracker:
    """A box that scores under `sure` can go on with a track, but starts none."""

    def __init__(self, sure: float) -> None:
        self._sure, self._frames = sure, 0
        self._all: list[Track] = []
        self._live: list[Track] = []

    def update(
        self, time: float, frame: Image.Image, seen: Sequence[Sighting]
    ) -> list[tuple[Track, Sighting]]:
        """Each sighting that belongs to a track, with that track."""
        self._frames += 1
        free, placed = list(self._live), []
        for sure in (True, False):
            some = [(one, _colours(frame, one.xyxy)) for one in seen if (one.score >= self._sure) == sure]
            for track, (one, colours) in zip(_matched(free, some), some, strict=True):
                if track:
                    free.remove(track)
                    track.extend(one, colours)
                elif sure:
                    self._all.append(track := Track([one], colours))
                    self._live.append(track)
                if track:
                    placed.append((track, one))
        self._live = [track for track in self._live if time - track.sightings[-1].time < PATIENCE_S]
        return placed

    def tracks(self) -> dict[int, Track]:
        """Numbered from 1 as they appear. What was seen only once is taken for a mistake."""
        kept = [track for track in self._all if len(track.sightings) >= min(2, self._frames)]
        return dict(enumerate(kept, 1))


def _matched(tracks: Sequence[Track], seen: Sequence[tuple[Sighting, Numbers]]) -> list[Track | None]:
    costs = np.array([[track.cost(*one) for track in tracks] for one in seen]).reshape(len(seen), len(tracks))
    found: list[Track | None] = [None] * len(seen)
    for row, column in zip(*linear_sum_assignment(costs), strict=True):
        if costs[row, column] < _NEVER:
            found[row] = tracks[column]
    return found


def _colours(frame: Image.Image, box: Corners) -> Numbers:
    """The shares of 64 colours in the upper and in the lower half. The sides would show the background."""
    left, top, right, bottom = box
    margin = (right - left) / 4
    middle = frame.transform((8, 32), Image.Transform.EXTENT, (left + margin, top, right - margin, bottom))
    codes = (np.asarray(middle) // 64 * (16, 4, 1)).sum(axis=2) + np.repeat([0, 64], 16)[:, None]
    return np.asarray(np.bincount(codes.ravel(), minlength=128) / codes.size)
