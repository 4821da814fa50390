"""Writes a text encoder as ONNX, straight from its tensors.

Tracing it with torch takes up to a minute, and a fine-tuned encoder must be written within the budget.
"""

from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from noria_components.embeddings.bert import Bert

# Without VNNI, x86 adds two products of bytes in 16 bits, which a larger weight could overflow.
_LARGEST_BYTE = 63
_RUNTIME = "com.microsoft"


def bert_graph(bert: Bert, quantised: bool) -> bytes:
    """From texts with the same number of tokens, so with no padding to mask, to vectors of length 1."""
    graph = Graph(bert, quantised)
    mean = graph.add("ReduceMean", graph.states(), np.array([1]), keepdims=0)
    return graph.written(graph.add("LpNormalization", mean, axis=1), ["texts", bert.width])


class Graph:
    def __init__(self, bert: Bert, quantised: bool) -> None:
        self._bert, self._tensors, self._quantised = bert, bert.tensors, quantised
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._names = (f"t{number}" for number in count())
        self._bytes: dict[str, tuple[str, str]] = {}
        self._length = self.add("Shape", "input", start=1)

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [one if isinstance(one, str) else self._constant(one) for one in inputs]
        self._nodes.append(helper.make_node(operator, names, [output := next(self._names)], **attributes))
        return output

    def states(self) -> str:
        """Of each token, after the last layer."""
        states, distances = self.embeddings(), self.distances()
        for layer in range(self._bert.layers):
            states = self.layer(states, layer, distances)
        return states

    def embeddings(self) -> str:
        # The word table is most of a multilingual encoder's size, and loses nothing in half precision.
        words = self.add("Gather", self._tensors["words"].astype(np.float16), "input")
        places = self.add("Slice", self._tensors["places"], np.array([0]), self._length)
        return self.norm(self.add("Add", self.add("Cast", words, to=TensorProto.FLOAT), places), "norm")

    def distances(self) -> str | None:
        if "distances" not in self._tensors:
            return None
        ends = self.add("Concat", self._length, self._length, axis=0)
        return self.add("Slice", self._tensors["distances"], np.array([0, 0]), ends, np.array([1, 2]))

    def layer(self, states: str, layer: int, distances: str | None) -> str:
        def by_head(part: str, *order: int) -> str:
            shape = np.array([0, 0, self._bert.heads, -1])
            split = self.add("Reshape", self._dense(states, f"{layer}.{part}"), shape)
            return self.add("Transpose", split, perm=order)

        scores = self.scores(by_head("query", 0, 2, 1, 3), by_head("key", 0, 2, 3, 1), layer, distances)
        heads = self.add("MatMul", self.add("Softmax", scores), by_head("value", 0, 2, 1, 3))
        mixed = self.add("Reshape", self.add("Transpose", heads, perm=(0, 2, 1, 3)), np.array([0, 0, -1]))
        attended = self._added(states, mixed, f"{layer}.mixed")
        return self._added(attended, self.gelu(self._dense(attended, f"{layer}.inner")), f"{layer}.outer")

    def scores(self, queries: str, keys: str, layer: int, distances: str | None) -> str:
        scores = self.add("MatMul", queries, keys)
        scores = self.add("Mul", scores, np.array((self._bert.heads / self._bert.width) ** 0.5, np.float32))
        return self.add("Add", scores, distances) if distances else scores

    def gelu(self, states: str) -> str:
        return self.add("Gelu", states, domain=_RUNTIME)

    def written(self, output: str, shape: list[str | int]) -> bytes:
        tokens = helper.make_tensor_value_info("input", TensorProto.INT64, ["texts", "tokens"])
        vectors = helper.make_tensor_value_info(output, TensorProto.FLOAT, shape)
        graph = helper.make_graph(self._nodes, "bert", [tokens], [vectors], self._constants)
        sets = [helper.make_opsetid("", 18), helper.make_opsetid(_RUNTIME, 1)]
        content: bytes = helper.make_model(graph, opset_imports=sets, ir_version=9).SerializeToString()
        return content

    def _added(self, states: str, inner: str, name: str) -> str:
        return self.norm(self.add("Add", self._dense(inner, name), states), f"{name}_norm")

    def norm(self, states: str, name: str) -> str:
        weight, bias = self._tensors[f"{name}.weight"], self._tensors[f"{name}.bias"]
        return self.add("LayerNormalization", states, weight, bias, epsilon=self._bert.epsilon)

    def _dense(self, states: str, name: str) -> str:
        weight, bias = self._tensors[f"{name}.weight"].T, self._tensors[f"{name}.bias"]
        product = self._in_bytes(states, weight) if self._quantised else self.add("MatMul", states, weight)
        return self.add("Add", product, bias)

    def _in_bytes(self, states: str, weight: NDArray[Any]) -> str:
        """Each token has a scale of its own, so a text's vector does not depend on its batch."""
        step, zero = np.array(1 / 127, np.float32), np.array(128, np.uint8)
        if states not in self._bytes:
            top = self.add("ReduceMax", self.add("Abs", states), np.array([-1]))
            self._bytes[states] = top, self.add("QuantizeLinear", self.add("Div", states, top), step, zero)
        top, inputs = self._bytes[states]
        scale = np.abs(weight).max(axis=0) / _LARGEST_BYTE + 1e-12
        rounded = np.rint(weight / scale).astype(np.int8)
        product = self.add("MatMulIntegerToFloat", inputs, rounded, step, scale, zero, domain=_RUNTIME)
        return self.add("Mul", product, top)

    def _constant(self, value: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(value, name := next(self._names)))
        return name
