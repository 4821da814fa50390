"""Adds up the members' scores. It works on plain floats: for one row, NumPy costs more than it saves."""

import math
from array import array
from collections.abc import Callable, Mapping, Sequence

from noria_components.runtime.forest import Forest
from noria_components.runtime.graph_member import GraphMember
from noria_components.runtime.kernel import Kernel
from noria_components.runtime.linear import Linear
from noria_components.runtime.manifest import Member
from noria_components.runtime.network import Network
from noria_components.runtime.recall import Recall
from noria_components.runtime.trees import Trees

Weights = Callable[["array[float]", int], list[float]]
"""From the features of so many rows to their raw scores, both flat, row after row."""

_FORMATS: dict[str, Callable[[bytes], Weights]] = {
    "trees": Trees,
    "forest": Forest,
    "network": Network,
    "linear": Linear,
    "kernel": Kernel,
    "onnx": GraphMember,
}
LARGEST_EXPONENT = 700.0


class Ensemble:
    def __init__(
        self, members: Sequence[Member], files: Mapping[str, bytes], recall: str | None = None
    ) -> None:
        self._recall = Recall(files[recall]) if recall else None
        self._first, *self._others = (_weighted(member, files[member.file]) for member in members)

    def scores(self, features: "array[float]", rows: int) -> list[float]:
        """Logits, or values in the target's unit."""
        scores = self._first(features, rows)
        for member in self._others:
            scores = [score + more for score, more in zip(scores, member(features, rows), strict=True)]
        if self._recall:
            self._recall.overwrite(scores, features, rows)
        return scores


def _weighted(member: Member, content: bytes) -> Weights:
    run = _FORMATS[member.format](content)
    scale, offsets, weight = member.output.scale, member.output.offset, member.weight
    exponential = member.output.link == "exp"

    def general(features: "array[float]", rows: int) -> list[float]:
        scores = [
            raw * scale + offset for raw, offset in zip(run(features, rows), offsets * rows, strict=True)
        ]
        if exponential:
            return [math.exp(min(score, LARGEST_EXPONENT)) * weight for score in scores]
        return [score * weight for score in scores]

    def single(features: "array[float]", rows: int) -> list[float]:
        return [(raw * scale + offsets[0]) * weight for raw in run(features, rows)]

    return single if len(offsets) == 1 and not exponential else general
