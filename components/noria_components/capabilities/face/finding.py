"""Finds faces and their points, with MediaPipe."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from mediapipe.python.solutions import face_detection, face_mesh
from PIL import Image

from noria_components.capabilities.answers import Box, Corners, KeyPoints
from noria_components.capabilities.face.cards import Faces, Meshes, Photo
from noria_components.capabilities.landmarks import (
    Points,
    area,
    distinct,
    flat,
    parts_of,
    pixels_of,
    points_in,
    rounded,
)
from noria_core.errors import TooLarge

_LEAST_SCORE, _MOST_FACES = 0.3, 200
_NEAR, _FAR = 0, 1
_DETECTED_SIDE, _MESHED_SIDE = 640, 384
_LINKS = sorted(face_mesh.FACEMESH_CONTOURS | face_mesh.FACEMESH_IRISES)


class Finder:
    def __init__(self) -> None:
        self._detectors = [face_detection.FaceDetection(_LEAST_SCORE, model) for model in (_FAR, _NEAR)]
        self._mesh = face_mesh.FaceMesh(
            static_image_mode=True, max_num_faces=3, refine_landmarks=True, min_detection_confidence=0.3
        )

    def boxes(self, picture: Image.Image, threshold: float = 0.5, zoom: int = 1) -> list[Box]:
        """The largest first. The model for close-ups is asked only if the other finds no face."""
        far, near = self._detectors
        found = [box for part in parts_of(picture, zoom) for box in _detected(far, *part, threshold)]
        found = found or list(_detected(near, (0, 0, *picture.size), picture, threshold))
        kept = distinct([box.xyxy for box in found], [box.score for box in found])
        return sorted((found[place] for place in kept), key=lambda box: -area(box.xyxy))

    def meshes(
        self, picture: Image.Image, threshold: float = 0.5, zoom: int = 1
    ) -> Iterator[tuple[Box, Points]]:
        if len(boxes := self.boxes(picture, threshold, zoom)) > _MOST_FACES:
            raise TooLarge(
                f"The picture has over {_MOST_FACES} faces, which is the limit. Cut it into parts."
            )
        for box in boxes:
            if (points := self._mesh_in(picture, box.xyxy)) is not None:
                yield box, points

    def _mesh_in(self, picture: Image.Image, box: Corners) -> Points | None:
        """The mesh's own detector needs a close-up, so it is shown one. A neighbour may be in that."""
        left, top, right, bottom = box
        x, y, reach = (left + right) / 2, (top + bottom) / 2, max(right - left, bottom - top, 2)
        if (factor := int(reach // _MESHED_SIDE)) > 1:
            # The close-up of a huge face would be larger than its picture.
            points = self._mesh_in(picture.reduce(factor), rounded(side / factor for side in box))
            return None if points is None else points * factor
        part = (round(x - reach), round(y - reach), round(x + reach), round(y + reach))
        found = self._mesh.process(pixels_of(picture.crop(part), _MESHED_SIDE)).multi_face_landmarks
        meshes = [points_in(one, part) for one in found or ()]
        gaps = [np.hypot(*(points[:, :2].mean(axis=0) - (x, y))) for points in meshes]
        return meshes[np.argmin(gaps)] if meshes and min(gaps) < reach / 2 else None


class Detection:
    def __init__(self, weights: Path) -> None:
        self._finder = Finder()

    def answer(self, row: Photo) -> Faces:
        boxes = self._finder.boxes(row.file, row.threshold, row.zoom)
        return Faces(count=len(boxes), boxes=boxes)


class Landmarks:
    def __init__(self, weights: Path) -> None:
        self._finder = Finder()

    def answer(self, row: Photo) -> Meshes:
        meshes = self._finder.meshes(row.file, row.threshold, row.zoom)
        faces = [KeyPoints(points=flat(points), links=_LINKS) for _, points in meshes]
        return Meshes(count=len(faces), faces=faces)


def _detected(detector: Any, part: Corners, picture: Image.Image, threshold: float) -> Iterator[Box]:
    for found in detector.process(pixels_of(picture, _DETECTED_SIDE)).detections or ():
        box = found.location_data.relative_bounding_box
        shares = np.clip([box.xmin, box.ymin, box.xmin + box.width, box.ymin + box.height], 0, 1)
        corners = rounded(shares * (picture.size * 2) + part[:2] * 2)
        if found.score[0] >= threshold and area(corners):
            yield Box(label="face", score=round(found.score[0], 4), xyxy=corners)
