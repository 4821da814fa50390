"""Compares faces, and looks them up in a gallery."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from noria_components.capabilities.answers import Box
from noria_components.capabilities.face.aligning import aligned
from noria_components.capabilities.face.cards import NETWORK, Known, Likeness, Matches, Pair, Portrait, Query
from noria_components.capabilities.face.finding import Finder
from noria_components.capabilities.face.gallery import Gallery, Vector
from noria_components.capabilities.shelves import Derived, Shelf
from noria_components.runtime.sessions import open_file
from noria_components.runtime.values import InputError

# A smaller face is so blurred that it is near to many.
_LEAST_WIDTH = 40


class _Recogniser:
    def __init__(self, weights: Path) -> None:
        self._finder, self._session = Finder(), open_file(weights / NETWORK)

    def _faces(
        self, picture: Image.Image, threshold: float = 0.5, zoom: int = 1
    ) -> Iterator[tuple[Box, Vector]]:
        """The largest first."""
        for box, mesh in self._finder.meshes(picture, threshold, zoom):
            if box.xyxy[2] - box.xyxy[0] >= _LEAST_WIDTH:
                face = np.asarray(aligned(picture, mesh), np.float32)
                yield box, self._session.run(None, {"faces": face[None]})[0][0]


class Comparison(_Recogniser):
    def answer(self, row: Pair) -> Likeness:
        one, other = (next(self._faces(picture), None) for picture in (row.file, row.other))
        face, other_face = one[0] if one else None, other[0] if other else None
        if not one or not other:
            return Likeness(label="no face", face=face, other_face=other_face)
        distance = round(float(np.linalg.norm(one[1] - other[1], axis=0)), 4)
        return Likeness(
            label="same" if distance <= row.distance else "different",
            distance=distance,
            face=face,
            other_face=other_face,
        )


class Search(_Recogniser):
    _gallery = Gallery()

    def derive(self, entry: Portrait) -> Derived:
        if len(faces := list(self._faces(entry.file))) != 1:
            raise InputError(
                f"The picture has {len(faces)} faces that are at least {_LEAST_WIDTH} pixels wide and turned "
                "to the camera. It needs exactly one."
            )
        return {"vector": faces[0][1]}

    def restock(self, shelf: Shelf) -> None:
        self._gallery = Gallery(shelf.entries("faces"))

    def answer(self, row: Query) -> Matches:
        faces = []
        for box, vector in self._faces(row.file, row.threshold, row.zoom):
            matches = self._gallery.matches(vector, row.distance, row.most)
            label = matches[0].text if matches else "unknown"
            faces.append(Known(label=label, score=box.score, xyxy=box.xyxy, matches=matches))
        return Matches(name=faces[0].label if faces and faces[0].matches else None, faces=faces)
