"""Finds the people in each frame with DETR, and follows them."""

from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from noria_components.capabilities.image.detector import Detector
from noria_components.capabilities.landmarks import rounded
from noria_components.capabilities.video.cards import Footage
from noria_components.capabilities.video.sampling import sampled
from noria_components.capabilities.video.tracking import Sighting, Track, Tracker

_USUAL_SIDE = 320


class Watcher:
    def __init__(self, weights: Path) -> None:
        self._detect = Detector(weights)

    def watch(
        self, row: Footage, tracker: Tracker
    ) -> Iterator[tuple[Image.Image, list[tuple[Track, Sighting]]]]:
        """Each frame, with the tracks that are seen in it."""
        for time, frame in sampled(row.file, row.per_second, (row.side / _USUAL_SIDE) ** 2):
            boxes = self._detect(frame, row.threshold / 2, row.side, ["person"])
            pairs = zip(boxes.corners.tolist(), boxes.scores.tolist(), strict=True)
            seen = [Sighting(round(time, 3), rounded(corners), round(score, 4)) for corners, score in pairs]
            yield frame, tracker.update(time, frame, seen)

    def tracks(self, row: Footage) -> tuple[dict[int, Track], tuple[int, int]]:
        """With the size of the frames."""
        tracker = Tracker(row.threshold)
        sizes = [frame.size for frame, _ in self.watch(row, tracker)]
        return tracker.tracks(), sizes[0]
