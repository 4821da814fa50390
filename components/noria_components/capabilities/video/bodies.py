"""Places the points of each body in a video, with MediaPipe."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from mediapipe.python.solution_base import SolutionBase
from mediapipe.python.solutions import pose
from PIL import Image

from noria_components.capabilities.landmarks import around, distinct, flat, parts_of, pixels_of, points_in
from noria_components.capabilities.video.cards import Bodies, Body, Motion
from noria_components.capabilities.video.sampling import sampled
from noria_components.capabilities.video.tracking import Sighting, Tracker
from noria_core.errors import TooLarge

GRAPH = Path(__file__).with_name("bodies.pbtxt")
_NAMES = [point.name.lower().replace("_", "-") for point in pose.PoseLandmark]
_LINKS = sorted(pose.POSE_CONNECTIONS)
_COST = 0.25
# About a kilobyte each, and a guest's answer may have 64 MB.
_MOST_BODIES = 40_000


class Poser:
    def __init__(self, weights: Path) -> None:
        # The wheel has only the middle one of the three models. MediaPipe would download the others.
        settings = {"complexity": 1, "segmenting": False}
        self._graph = SolutionBase(graph_config=GRAPH.read_text(encoding="utf-8"), side_inputs=settings)

    def answer(self, row: Motion) -> Bodies:
        tracker, count = Tracker(), 0
        for time, frame in sampled(row.file, row.per_second, _COST * row.zoom**2):
            seen = list(self._seen(round(time, 3), frame, row.zoom))
            seen = [
                seen[place] for place in distinct([one.xyxy for one in seen], [one.score for one in seen])
            ]
            if (count := count + len(tracker.update(time, frame, seen))) > _MOST_BODIES:
                raise TooLarge(f"The frames show over {_MOST_BODIES:,} bodies in all. Lower per_second.")
        tracks = tracker.tracks()
        bodies = [_body(number, one) for number, track in tracks.items() for one in track.sightings]
        return Bodies(
            people=len(tracks), names=_NAMES, bodies=sorted(bodies, key=lambda body: body.time or 0)
        )

    def _seen(self, time: float, frame: Image.Image, zoom: int) -> Iterator[Sighting]:
        for part, picture in parts_of(frame, zoom):
            for body in self._graph.process(pixels_of(picture)).bodies or ():
                points, scores = points_in(body, part), np.array([one.visibility for one in body.landmark])
                yield Sighting(time, around(points), float(scores.mean()), (points, scores))


def _body(track: int, seen: Sighting) -> Body:
    points, scores = seen.detail
    return Body(
        points=flat(points),
        scores=scores.round(2).tolist(),
        links=_LINKS,
        label=f"person {track}",
        time=seen.time,
        track=track,
    )
