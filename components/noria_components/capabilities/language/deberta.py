"""Writes DeBERTa-v3 as ONNX. It differs from BERT in that attention also weighs the distances of tokens."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto

from noria_components.embeddings.bert import Bert
from noria_components.embeddings.bert_graph import Graph


class DebertaGraph(Graph):
    def __init__(self, bert: Bert, quantised: bool, config: Mapping[str, Any]) -> None:
        super().__init__(bert, quantised)
        tokens = len(bert.tensors["places"])
        table = buckets(tokens, config["position_buckets"], config["max_position_embeddings"])
        ends = self.add("Concat", self._length, self._length, axis=0)
        used = self.add("Slice", table, np.array([0, 0]), ends)
        # A short text meets few of the distances, and is multiplied only by those.
        self._first = self.add("Reshape", self.add("ReduceMin", used), np.array([1]))
        self._end = self.add("Add", self.add("ReduceMax", used, keepdims=0), np.array([1]))
        shape = self.add("Concat", self.add("Shape", "input", end=1), np.array([bert.heads]), ends, axis=0)
        self._buckets = self.add("Expand", self.add("Sub", used, self._first), shape)

    def embeddings(self) -> str:
        """The word table is most of the model, and is kept in bytes, with a scale for each word."""
        table = self._tensors["words"]
        scales = np.maximum(table.max(axis=1), -table.min(axis=1))[:, None] / 127 + 1e-12
        words = self.add("Gather", np.rint(table / scales).astype(np.int8), "input")
        floats = self.add("Cast", words, to=TensorProto.FLOAT)
        return self.norm(self.add("Mul", floats, self.add("Gather", scales, "input")), "norm")

    def scores(self, queries: str, keys: str, layer: int, distances: str | None) -> str:
        by_query = self.add("MatMul", queries, self._projected(f"{layer}.key", (1, 2, 0), axis=2))
        by_key = self.add("MatMul", self._projected(f"{layer}.query", (1, 0, 2), axis=1), keys)
        scores = self.add(
            "Sum",
            self.add("MatMul", queries, keys),
            self.add("GatherElements", by_query, self._buckets, axis=3),
            self.add("GatherElements", by_key, self._buckets, axis=2),
        )
        return self.add(
            "Mul", scores, np.array((3 * self._bert.width / self._bert.heads) ** -0.5, np.float32)
        )

    def _projected(self, name: str, order: tuple[int, int, int], axis: int) -> str:
        """The distances' vectors as each head's queries or keys. They depend on no text."""
        tensors, vectors = self._tensors, self._tensors["encoder.rel_embeddings.weight"]
        centred = vectors - vectors.mean(axis=1, keepdims=True)
        spread = np.sqrt(vectors.var(axis=1, keepdims=True) + self._bert.epsilon)
        normed = centred / spread * tensors["encoder.LayerNorm.weight"] + tensors["encoder.LayerNorm.bias"]
        projected = normed @ tensors[f"{name}.weight"].T + tensors[f"{name}.bias"]
        by_head = projected.reshape(len(vectors), self._bert.heads, -1).transpose(order)
        return self.add("Slice", by_head, self._first, self._end, np.array([axis]))


def buckets(tokens: int, count: int, farthest: int) -> NDArray[np.int64]:
    """For each pair of places, one of `count` in each direction: half of them exact, then ever wider."""
    ahead, exact = np.arange(tokens)[:, None] - np.arange(tokens), count // 2
    apart = np.abs(ahead)
    wide = np.ceil(np.log(apart.clip(exact) / exact) / np.log((farthest - 1) / exact) * (exact - 1)) + exact
    bucket: NDArray[np.int64] = (np.sign(ahead) * np.minimum(apart, wide) + count).astype(np.int64)
    return bucket.clip(0, 2 * count - 1)
