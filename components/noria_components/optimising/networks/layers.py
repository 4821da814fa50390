"""Finds the layers of an ONNX graph: the nodes that multiply by weights."""

import math
from collections.abc import Iterable

from onnx import GraphProto, NodeProto, TensorProto

_WEIGHTED = ("Conv", "ConvTranspose", "Gemm", "MatMul", "LSTM", "GRU")


def weights_by_layer(graph: GraphProto) -> dict[str, int]:
    """How many 32-bit weights each layer has, by the name of its output."""
    sizes = {one.name: math.prod(one.dims) for one in graph.initializer if one.data_type == TensorProto.FLOAT}
    return {
        node.output[0]: sizes[node.input[1]]
        for node in graph.node
        if node.op_type in _WEIGHTED and node.input[1] in sizes
    }


def is_convolutional(graph: GraphProto) -> bool:
    weights = weights_by_layer(graph)
    convolved = sum(weights.get(node.output[0], 0) for node in graph.node if node.op_type.startswith("Conv"))
    return 2 * convolved > sum(weights.values())


def upstream(graph: GraphProto, tensors: Iterable[str]) -> list[NodeProto]:
    """The nodes that these tensors are computed by, in the graph's order."""
    wanted, found = set(tensors), []
    for node in reversed(graph.node):
        if wanted.intersection(node.output):
            wanted.update(filter(None, node.input))
            found.append(node)
    return found[::-1]


def downstream(graph: GraphProto, tensors: Iterable[str]) -> list[NodeProto]:
    """The nodes that depend on these tensors."""
    reached, found = set(tensors), []
    for node in graph.node:
        if reached.intersection(node.input):
            reached.update(filter(None, node.output))
            found.append(node)
    return found
