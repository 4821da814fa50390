"""A cluster is one or more centres. A row joins the nearest, or is noise if it is out of reach of all."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from noria_components.runtime.answers import Answer
from noria_components.runtime.arrays import Arrays, load_arrays
from noria_components.runtime.manifest import Manifest, Matrix
from noria_components.runtime.points import CellReader, Space, batches, distances
from noria_components.runtime.rows import Rows

SPACE_FILE, CENTRES_FILE = "space.json", "centres.npz"
NOISE = "noise"


class Predictor:
    def __init__(self, manifest: Manifest, files: Mapping[str, bytes]) -> None:
        self._reader, self._names = CellReader(manifest), manifest.classes
        self._space = Space.model_validate_json(files[SPACE_FILE])
        self._arrays = load_arrays(files[CENTRES_FILE])

    def predict(self, rows: Rows, unseen: Counter[str] | None = None) -> list[Answer]:
        points = self._space.points(self._reader.read(rows, unseen), self._arrays["donors"])
        clusters, lengths = assign(points, self._arrays)
        return [
            {"label": NOISE if cluster < 0 else self._names[cluster], "distance": round(length, 4)}
            for cluster, length in zip(clusters.tolist(), lengths.tolist(), strict=True)
        ]


def assign(points: Matrix, arrays: Arrays) -> tuple[NDArray[np.intp], Matrix]:
    """Each point's cluster, -1 for noise, and its distance from the centre that decided."""
    clusters, lengths = [], []
    for batch in batches(points):
        every = distances(batch, arrays["centres"])
        within = every <= arrays["reach"]
        placed = np.asarray(within.any(axis=1))
        nearest = np.where(within | ~placed[:, None], every, np.inf).argmin(axis=1)
        clusters.append(np.where(placed, arrays["cluster"][nearest], -1))
        lengths.append(every[np.arange(len(batch)), nearest])
    return np.concatenate(clusters), np.concatenate(lengths)
