"""Places the points of each body in a video, with MediaPipe."""

from pathlib import Path

import numpy as np
from mediapipe.python.solution_base import SolutionBase
from mediapipe.python.solutions import pose
from PIL import Image

from noria_components.capabilities.answers import Corners
from noria_components.capabilities.landmarks import Points, around, flat, pixels_of, points_in
from noria_components.capabilities.video.cards import Bodies, Body, Footage
from noria_components.capabilities.video.tracking import Track, Tracker
from noria_components.capabilities.video.watching import Watcher
from noria_components.runtime.detection.boxes import overlaps
from noria_core.errors import TooLarge

_GRAPH = Path(__file__).with_name("bodies.pbtxt")
_NAMES = [point.name.lower().replace("_", "-") for point in pose.PoseLandmark]
_LINKS = sorted(pose.POSE_CONNECTIONS)
_SIDE, _LEAST_OVERLAP = 512, 0.2
# About a kilobyte each, and a guest's answer may have 64 MB.
_MOST_BODIES = 40_000

Skeleton = tuple[Points, list[float]]


class Poser(Watcher):
    """BlazePose alone misses small people, and sees bodies in furniture. So it is shown what DETR finds."""

    def __init__(self, weights: Path) -> None:
        super().__init__(weights)
        # The wheel has only the middle one of the three models. MediaPipe would download the others.
        settings = {"complexity": 1, "segmenting": False}
        self._graph = SolutionBase(graph_config=_GRAPH.read_text(encoding="utf-8"), side_inputs=settings)

    def answer(self, row: Footage) -> Bodies:
        tracker, found = Tracker(row.threshold), list[tuple[Track, float, Skeleton]]()
        for frame, placed in self.watch(row, tracker):
            found += [
                (track, seen.time, one) for track, seen in placed if (one := self._in(frame, seen.xyxy))
            ]
            if len(found) > _MOST_BODIES:
                raise TooLarge(f"The frames show over {_MOST_BODIES:,} bodies in all. Lower per_second.")
        numbers = {track: number for number, track in tracker.tracks().items()}
        bodies = [_body(numbers[track], time, one) for track, time, one in found if track in numbers]
        return Bodies(people=len(numbers), names=_NAMES, bodies=bodies)

    def _in(self, frame: Image.Image, box: Corners) -> Skeleton | None:
        """A neighbour may be in the close-up too, so it is the body that fits the box best."""
        margin = max(box[2] - box[0], box[3] - box[1]) / 10 + 1
        part = (
            round(box[0] - margin),
            round(box[1] - margin),
            round(box[2] + margin),
            round(box[3] + margin),
        )
        if not (bodies := self._graph.process(pixels_of(frame.crop(part), _SIDE)).bodies):
            return None
        points = [points_in(body, part) for body in bodies]
        # Legs that are out of sight are guessed, far outside the box.
        spans = np.clip([around(one) for one in points], part[:2] * 2, part[2:] * 2)
        (fits,) = overlaps(np.array([box], np.float32), spans.astype(np.float32))
        if fits[best := int(fits.argmax())] < _LEAST_OVERLAP:
            return None
        return points[best], [round(point.visibility, 2) for point in bodies[best].landmark]


def _body(track: int, time: float, skeleton: Skeleton) -> Body:
    points, scores = skeleton
    label = f"person {track}"
    return Body(points=flat(points), scores=scores, links=_LINKS, label=label, time=time, track=track)
