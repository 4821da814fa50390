"""Gives the tracks of the people in a video, and counts them."""

from collections.abc import Mapping, Sequence
from typing import Any

import shapely

from noria_components.capabilities.answers import Polygon
from noria_components.capabilities.video.cards import Counts, Footage, Route, Routes, Sighted, Survey
from noria_components.capabilities.video.counting import Place, crossings, most_at_once, visits
from noria_components.capabilities.video.tracking import Sighting, Track
from noria_components.capabilities.video.watching import Watcher
from noria_components.runtime.values import InputError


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
