"""Faces, hand gestures and video."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.capabilities import people_faces, people_videos
from benchmarks.capabilities.people_direct import DIRECT as DIRECT
from benchmarks.figures import Figure


def measure(data: Path, scratch: Path) -> Iterator[Figure]:
    yield from people_faces.measure()
    yield from people_videos.measure(data)
