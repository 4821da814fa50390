"""Sends each row to the members of its region, and any other row to the general ones."""

from array import array
from collections import defaultdict
from collections.abc import Mapping

from noria_components.runtime.ensemble import Ensemble
from noria_components.runtime.manifest import Manifest, Routing
from noria_components.runtime.recall import Recall


class Router:
    """It goes by the column's feature, so a region is read in every spelling that the column takes."""

    def __init__(self, manifest: Manifest, routing: Routing, files: Mapping[str, bytes]) -> None:
        self._feature, self._general = routing.feature, Ensemble(manifest.members, files)
        self._regional = {region.code: Ensemble(region.members, files) for region in routing.regions}
        self._recall = Recall(files[manifest.recall]) if manifest.recall else None

    def scores(self, features: "array[float]", rows: int) -> list[float]:
        width = len(features) // rows
        shares: defaultdict[Ensemble, list[int]] = defaultdict(list)
        for row, code in enumerate(features[self._feature :: width]):
            shares[self._regional.get(code, self._general)].append(row)
        scores: list[float] = []
        for ensemble, own in shares.items():
            part = array("d")
            for row in own:
                part += features[row * width : (row + 1) * width]
            found = ensemble.scores(part, len(own))
            each = len(found) // len(own)
            scores = scores or [0.0] * (rows * each)
            for at, row in enumerate(own):
                scores[row * each : (row + 1) * each] = found[at * each : (at + 1) * each]
        if self._recall:
            self._recall.overwrite(scores, features, rows)
        return scores
