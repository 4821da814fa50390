"""When tracks cross a line, and how long they stay in a zone."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise

import shapely

from noria_components.capabilities.video.cards import Event
from noria_components.capabilities.video.tracking import Sighting

Place = tuple[float, float]
# In the person's heights. Someone who stands on the line must get this clear of it to have crossed.
_CLEAR = 0.05


def crossings(track: int, seen: Sequence[Sighting], line: Sequence[Place], anchor: str) -> Iterator[Event]:
    """Each lasts from the last sighting on one side to the first on the other."""
    (x1, y1), (x2, y2) = line
    gate, places = shapely.LineString(line), [_place(one, anchor) for one in seen]
    rights = [((x2 - x1) * (y - y1) - (y2 - y1) * (x - x1)) / gate.length for x, y in places]
    # The ends of a track cannot waver back, so they need not be clear.
    ends = (0, len(seen) - 1)
    clear = [at for at, right in enumerate(rights) if abs(right) > _CLEAR * seen[at].height]
    clear = sorted({*clear, *(at for at in ends if rights[at])}) if clear else []
    for before, after in pairwise(clear):
        if rights[before] * rights[after] < 0 and gate.intersects(
            shapely.LineString(places[before : after + 1])
        ):
            label = "entered" if rights[after] > 0 else "exited"
            yield Event(start=seen[before].time, end=seen[after].time, label=label, track=track)


def visits(track: int, seen: Sequence[Sighting], zone: shapely.Polygon, anchor: str) -> Iterator[Event]:
    """A visit begins inside the zone, and ends only when the person is clear of it."""
    gaps = [zone.distance(shapely.Point(_place(one, anchor))) / one.height for one in seen]
    for near, run in groupby(zip(gaps, seen, strict=True), key=lambda pair: pair[0] <= _CLEAR):
        if near and (times := [one.time for gap, one in run if not gap]):
            yield Event(start=times[0], end=times[-1], label="in zone", track=track)


def most_at_once(stays: Sequence[Event]) -> int:
    moves = sorted([*((one.start, False) for one in stays), *((one.end, True) for one in stays)])
    return max(accumulate(-1 if leaves else 1 for _, leaves in moves), default=0)


def _place(seen: Sighting, anchor: str) -> Place:
    left, top, right, bottom = seen.xyxy
    return (left + right) / 2, bottom if anchor == "feet" else (top + bottom) / 2
