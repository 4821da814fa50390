"""How well scores put anomalies above normal rows, and which detectors together do that best."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from noria_components.runtime.anomalies.rarity import ANCHORS, SILENT, Curve, Detector, blend
from noria_components.runtime.manifest import Matrix

METRIC = "average_precision"
# Precision is reckoned as if this share of the rows were anomalies, so guessing scores this much.
PREVALENCE = 0.05
# With this many labelled anomalies, they count as much as all the planted ones.
_EVEN_AT = 5
_CLEARED_WEIGHT = 5
_LEAST_SPAN = 0.1
_ROUNDS, _MOST_DETECTORS, _LEAST_GAIN = 6, 6, 0.002
_KNOTS = 60


@dataclass(frozen=True, eq=False)
class Proof:
    """The layout of one vector of scores: the normal rows, the labelled anomalies, then the planted ones."""

    cleared: NDArray[np.bool_]  # For each normal row, whether a label says so.
    known: int
    kinds: NDArray[np.str_]  # For each planted anomaly, which has the same number of scores as any other.

    def parts(self, scores: Matrix) -> tuple[Matrix, Matrix, Matrix]:
        """A planted stretch has the score that a quarter of its rows reach. Its highest could be luck."""
        normal, known, planted = np.split(scores, [len(self.cleared), len(self.cleared) + self.known])
        stretches = np.sort(planted.reshape(len(self.kinds), -1))
        return normal, known, stretches[:, -1 - stretches.shape[1] // 4]

    def precision(self, scores: Matrix) -> float:
        normal, known, planted = self.parts(scores)
        normal = np.sort(np.repeat(normal, np.where(self.cleared, _CLEARED_WEIGHT, 1)))
        trust = self.known / (self.known + _EVEN_AT)
        labelled = _average_precision(normal, known) if self.known else 0.0
        return trust * labelled + (1 - trust) * _average_precision(normal, planted)


def _average_precision(normal: Matrix, anomalies: Matrix) -> float:
    """`normal` is sorted."""
    hits = PREVALENCE * (1 - np.searchsorted(np.sort(anomalies), anomalies) / len(anomalies))
    misses = (1 - PREVALENCE) * (1 - np.searchsorted(normal, anomalies) / len(normal))
    return float((hits / (hits + misses)).mean())


def scaled(algorithm: str, normal: Matrix, weight: float = 1.0) -> Detector:
    """A detector whose scale comes from its measures of normal rows."""
    spoken = normal[~np.isnan(normal)]
    low, high = np.quantile(spoken, ANCHORS) if len(spoken) else (0.0, 1.0)
    return Detector(algorithm=algorithm, weight=weight, low=low, span=max(high - low, _LEAST_SPAN))


def choose(rarities: Mapping[int, Matrix], proof: Proof, kept: Sequence[int]) -> dict[int, float]:
    """Adds trials to `kept`, also again, while that raises the precision. Gives their weights."""
    picks = Counter(kept)
    reached = proof.precision(blend([rarities[one] for one in kept], [1.0] * len(kept))) if kept else -1.0
    for _ in range(_ROUNDS):
        so_far = [blend([rarities[one] for one in picks], list(picks.values()))] if picks else []
        tried = {
            one: proof.precision(blend([*so_far, rarities[one]], [1.0] * (len(so_far) + 1)))
            for one in (picks if len(picks) == _MOST_DETECTORS else rarities)
        }
        best = max(tried, key=tried.__getitem__)
        if tried[best] < reached + _LEAST_GAIN:
            break
        picks[best] += 1
        reached = tried[best]
    return {one: count / picks.total() for one, count in picks.most_common()}


def curve_of(blended: Matrix, alarm_rate: float) -> Curve:
    """From normal rows. Equal blends share the lowest score of their run, so ties never exceed the rate."""
    spoken = blended[blended > SILENT + 1e-6]
    ordered = np.sort(spoken if len(spoken) else blended)
    count, allowed = len(ordered), int(alarm_rate * len(ordered))
    ranks = np.append(np.geomspace(1, count, _KNOTS).round().astype(np.intp), [allowed, allowed + 1])
    blends = np.unique(ordered[count - ranks.clip(1, count)])
    scores = np.log10(count / (count - np.searchsorted(ordered, blends)))
    # What lies above every normal row is rarer than one in all of them, however many share the top.
    return Curve(
        blends=(*blends.tolist(), blends[-1] + 0.1), scores=(*scores.tolist(), float(np.log10(count + 1)))
    )
