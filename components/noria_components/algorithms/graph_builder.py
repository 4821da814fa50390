"""Writes the ONNX graph of a member: from a row of features to its scores, both in double precision."""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from noria_components.runtime.graph_member import FEATURES, SCORES

_OPSETS = {"": 21, "ai.onnx.ml": 5}


class Graph:
    def __init__(self, features: int) -> None:
        self.features = features
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """The name of the node's output. An input is such a name, or a constant."""
        names = [one if isinstance(one, str) else self._constant(one) for one in inputs]
        output = f"{operator}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], name=output, **attributes))
        return output

    def columns(self, matrix: str, places: Any) -> str:
        return self.add("Gather", matrix, np.asarray(places, dtype=np.int64), axis=1)

    def single(self, tensor: str) -> str:
        return self.add("Cast", tensor, to=TensorProto.FLOAT)

    def double(self, tensor: str) -> str:
        return self.add("Cast", tensor, to=TensorProto.DOUBLE)

    def file(self, scores: str, outputs: int) -> bytes:
        graph = helper.make_graph(
            [*self._nodes, helper.make_node("Identity", [scores], [SCORES])],
            "members",
            [helper.make_tensor_value_info(FEATURES, TensorProto.DOUBLE, ["rows", self.features])],
            [helper.make_tensor_value_info(SCORES, TensorProto.DOUBLE, ["rows", outputs])],
            self._constants,
        )
        opsets = [helper.make_opsetid(domain, version) for domain, version in _OPSETS.items()]
        content: bytes = helper.make_model_gen_version(graph, opset_imports=opsets).SerializeToString()
        return content

    def _constant(self, values: Any) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(values), f"c{len(self._constants)}"))
        return self._constants[-1].name
