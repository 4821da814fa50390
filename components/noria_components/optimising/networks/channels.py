"""Which layers of a graph may lose output channels."""

import math
from collections import Counter

from onnx import GraphProto, ModelProto, NodeProto, TensorProto, helper, shape_inference
from scipy.cluster.hierarchy import DisjointSet

# These treat every channel alike, however many there are. Their other inputs are settings.
_ONE_SIGNAL = {
    *("AveragePool", "BatchNormalization", "Clip", "Dropout", "Elu", "Erf", "Flatten", "Gelu"),
    *("GlobalAveragePool", "GlobalMaxPool", "HardSigmoid", "HardSwish", "Identity", "LeakyRelu"),
    *("MaxPool", "Mish", "Pad", "ReduceMean", "Relu", "Resize", "Selu", "Sigmoid", "Softplus", "Tanh"),
}
_ARITHMETIC = ("Add", "Sub", "Mul", "Div", "Pow", "Max", "Min")
_FEWEST = 16

Constants = dict[str, TensorProto]


def plain_layers(graph: GraphProto) -> list[NodeProto]:
    """Those whose weights and bias are constants in 32 bits."""
    floats = {one.name for one in graph.initializer if one.data_type == TensorProto.FLOAT}
    return [
        node
        for node in graph.node
        if node.op_type in ("Conv", "Gemm", "MatMul") and floats.issuperset(node.input[1:])
    ]


def pinned_layers(graph: GraphProto) -> set[str]:
    """The outputs of layers whose channels reach the graph's outputs, or a node that counts on them."""
    constants = {one.name: one for one in graph.initializer}
    layers = {node.output[0] for node in plain_layers(graph)}
    alike = DisjointSet(name for node in graph.node for name in (*node.input, *node.output))
    pinned = {one.name for one in (*graph.input, *graph.output)}
    for node in graph.node:
        if node.output[0] in layers and _groups(node) == 1:
            if constants[node.input[1]].dims[0 if _outputs_first(node) else -1] < _FEWEST:
                pinned.add(node.output[0])
        elif carried := _carried(node, constants):
            for name in carried:
                alike.merge(name, node.output[0])
        elif node.op_type != "Shape":
            pinned.update((*node.input, *node.output))
    roots = {alike[name] for name in pinned if name in alike}
    return {name for name in layers if alike[name] in roots}


def simplify(model: ModelProto) -> None:
    """Rewrites what would pin channels only by the way it is written."""
    _flatten_by_name(model.graph, shape_inference.infer_shapes(model, data_prop=True).graph)
    _join_biases(model.graph)


def _flatten_by_name(graph: GraphProto, inferred: GraphProto) -> None:
    """Exporters write a flattening as a `Reshape` to a fixed number of channels."""
    rows = {
        one.name: [axis.dim_value for axis in one.type.tensor_type.shape.dim[1:]]
        for one in (*inferred.input, *inferred.value_info)
    }
    for node in graph.node:
        before = rows.get(node.input[0]) if node.op_type == "Reshape" else None
        if before and all(before) and rows.get(node.output[0]) == [math.prod(before)]:
            node.CopyFrom(helper.make_node("Flatten", node.input[:1], node.output))


def _join_biases(graph: GraphProto) -> None:
    """Gives a `MatMul` its bias as a third input, until `TorchCopy.written` parts them again."""
    vectors = {one.name for one in graph.initializer if one.dims and math.prod(one.dims) == one.dims[-1] > 1}
    readers = Counter(
        [*(name for node in graph.node for name in node.input), *(o.name for o in graph.output)]
    )
    products = {node.output[0]: node for node in plain_layers(graph) if node.op_type == "MatMul"}
    for node in [node for node in graph.node if node.op_type == "Add"]:
        product, bias = sorted(node.input, key=lambda name: name in vectors)
        if product in products and bias in vectors and readers[product] == 1:
            products[product].input.append(bias)
            products[product].output[0] = node.output[0]
            graph.node.remove(node)


def _carried(node: NodeProto, constants: Constants) -> list[str]:
    """The inputs whose channels are also the output's."""
    signals = [name for name in node.input if name not in constants]
    if node.op_type == "Conv":
        weight = constants.get(node.input[1])
        return signals if weight and list(weight.dims[:2]) == [_groups(node), 1] else []
    if node.op_type in _ARITHMETIC:
        scalars = all(math.prod(constants[name].dims) == 1 for name in node.input if name in constants)
        return signals if scalars else []
    if node.op_type == "Concat":
        return signals if _attribute(node, "axis", 0) == 1 and signals == list(node.input) else []
    to_fixed_size = node.op_type == "Resize" and any(name in constants for name in node.input[3:])
    return [node.input[0]] if node.op_type in _ONE_SIGNAL and not to_fixed_size else []


def _outputs_first(node: NodeProto) -> bool:
    return node.op_type == "Conv" or bool(_attribute(node, "transB", 0))


def _groups(node: NodeProto) -> int:
    return _attribute(node, "group", 1)


def _attribute(node: NodeProto, name: str, default: int) -> int:
    return next((int(one.i) for one in node.attribute if one.name == name), default)
