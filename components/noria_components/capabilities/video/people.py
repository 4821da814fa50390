"""Finds the people in a video with DETR, follows them, and counts them."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import shapely
from PIL import Image

from noria_components.capabilities.answers import Polygon
from noria_components.capabilities.image.detector import Detector
from noria_components.capabilities.landmarks import rounded
from noria_components.capabilities.video.cards import Counts, Footage, Route, Routes, Sighted, Survey
from noria_components.capabilities.video.counting import Place, crossings, most_at_once, visits
from noria_components.capabilities.video.sampling import sampled
from noria_components.capabilities.video.tracking import Sighting, Track, Tracker
from noria_components.runtime.values import InputError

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


class Follower(Watcher):
    def answer(self, row: Footage) -> Routes:
        tracks, _ = self.tracks(row)
        routes = [
            Route(**stay_of(number, track), boxes=[box_of(number, one) for one in track.sightings])
            for number, track in tracks.items()
        ]
        return Routes(people=len(routes), tracks=routes)


class Counter(Watcher):
    def answer(self, row: Survey) -> Counts:
        if row.line and row.line[0] == row.line[1]:
            raise InputError("The two points of the line are the same.")
        if row.zone and not shapely.Polygon(row.zone).is_valid:
            raise InputError(
                "The zone crosses itself, or has no area. List its corners in their order round it."
            )
        return counted(*self.tracks(row), row)


def counted(tracks: Mapping[int, Track], size: tuple[int, int], row: Survey) -> Counts:
    counts = Counts(people=len(tracks), shapes=[])
    if line := _in_pixels(row.line, size):
        found = (
            one
            for number, track in tracks.items()
            for one in crossings(number, track.sightings, line, row.anchor)
        )
        counts.crossings = sorted(found, key=lambda one: one.end)
        counts.entered = sum(one.label == "entered" for one in counts.crossings)
        counts.exited = len(counts.crossings) - counts.entered
        counts.shapes.append(Polygon(points=line, label="line"))
    if corners := _in_pixels(row.zone, size):
        zone = shapely.Polygon(corners)
        found = (
            one
            for number, track in tracks.items()
            for one in visits(number, track.sightings, zone, row.anchor)
        )
        counts.visits = sorted(found, key=lambda one: one.start)
        counts.visitors = len({one.track for one in counts.visits})
        counts.most_at_once = most_at_once(counts.visits)
        counts.shapes.append(Polygon(points=corners, label="zone"))
    return counts


def stay_of(number: int, track: Track) -> dict[str, Any]:
    first, last = track.sightings[0], track.sightings[-1]
    return {"track": number, "label": f"person {number}", "start": first.time, "end": last.time}


def box_of(number: int, seen: Sighting) -> Sighted:
    return Sighted(label=f"person {number}", score=seen.score, xyxy=seen.xyxy, time=seen.time)


def _in_pixels(places: Sequence[Place] | None, size: tuple[int, int]) -> list[Place]:
    return [(x * size[0], y * size[1]) for x, y in places or ()]
