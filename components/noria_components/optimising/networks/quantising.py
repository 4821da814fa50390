"""Fewer bits for each number, by ONNX Runtime's converters. Inputs and outputs keep their types."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import onnx
from onnxruntime.quantization import QuantType, quantize_dynamic, quantize_static
from onnxruntime.quantization.quant_utils import add_pre_process_metadata
from onnxruntime.transformers.float16 import convert_float_to_float16
from onnxruntime.transformers.onnx_model import OnnxModel

from noria_components.optimising.networks.biases import correct_biases
from noria_components.optimising.networks.feeds import Feed
from noria_components.optimising.networks.fusing import fused
from noria_components.optimising.networks.layers import (
    downstream,
    is_convolutional,
    upstream,
    weights_by_layer,
)

_PRODUCTS = ["MatMul", "Gemm", "Gather"]
# The last layers give scores and corners, which 256 levels would blur. They stay as they are if this small.
_SMALL_SHARE = 0.1
_PER_CHANNEL_OPSET = 13


def halved(network: bytes) -> bytes:
    model = convert_float_to_float16(_typed(fused(network)), keep_io_types=True)
    # The converter appends its casts, and other runtimes want the nodes in order.
    OnnxModel.graph_topological_sort(model.graph)
    return bytes(model.SerializeToString())


def dynamic(network: bytes) -> bytes:
    model = _prepared(network)
    chosen = {*weights_by_layer(model.graph), *_lookups(model.graph)}
    return _quantised(
        quantize_dynamic,
        model,
        op_types_to_quantize=[*_PRODUCTS, "LSTM"],
        nodes_to_exclude=[node.name for node in model.graph.node if node.output[0] not in chosen],
    )


def calibrated(network: bytes, feeds: Sequence[Feed]) -> bytes:
    model, remaining = _prepared(network), iter(feeds)
    correct_biases(model, body := _body(model.graph), feeds)
    return _quantised(
        quantize_static,
        fused(model.SerializeToString()),
        calibration_data_reader=SimpleNamespace(get_next=lambda: next(remaining, None)),
        # Between a transformer's products are masks and outliers, which no one range holds.
        op_types_to_quantize=None if is_convolutional(model.graph) else _PRODUCTS,
        nodes_to_quantize=body,
        activation_type=QuantType.QUInt8,
    )


def _prepared(network: bytes) -> onnx.ModelProto:
    model = fused(network)
    if min(one.version for one in model.opset_import if not one.domain) < _PER_CHANNEL_OPSET:
        model = fused(onnx.version_converter.convert_version(model, _PER_CHANNEL_OPSET).SerializeToString())
    for number, node in enumerate(model.graph.node):
        node.name = f"{node.op_type}_{number}"
    return model


def _typed(model: onnx.ModelProto) -> onnx.ModelProto:
    """ONNX infers no type after some operators, such as `Scaler`. A layer reads its weights' type."""
    graph, layers = model.graph, weights_by_layer(model.graph)
    known = {one.name for one in (*graph.input, *graph.output, *graph.value_info, *graph.initializer)}
    for name in sorted({node.input[0] for node in graph.node if node.output[0] in layers} - known):
        graph.value_info.append(onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None))
    return model


def _lookups(graph: onnx.GraphProto) -> list[str]:
    tables = {one.name for one in graph.initializer if one.data_type == onnx.TensorProto.FLOAT}
    return [node.output[0] for node in graph.node if node.op_type == "Gather" and node.input[0] in tables]


def _body(graph: onnx.GraphProto) -> list[str]:
    """The layers and what lies between them, without the scaling of inputs and the decoding of outputs."""
    weights = weights_by_layer(graph)
    read = (node.input[0] for node in graph.node if node.output[0] in weights)
    inner = {node.output[0] for node in upstream(graph, read)}
    last = weights.keys() - inner
    if sum(weights[name] for name in last) > _SMALL_SHARE * sum(weights.values()):
        inner |= last
    late = {*weights, *_lookups(graph), *(node.output[0] for node in downstream(graph, weights))}
    # It takes the place of a layer's own output range, so that no level is spent below 0.
    inner.update(node.output[0] for node in graph.node if node.op_type == "Relu" and node.input[0] in inner)
    return [node.name for node in graph.node if node.output[0] in inner & late]


def _quantised(quantise: Callable[..., None], model: onnx.ModelProto, **options: Any) -> bytes:
    add_pre_process_metadata(_typed(model))
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "source.onnx"), Path(folder, "result.onnx")
        onnx.save(model, source)
        # Without VNNI, x86 adds two products of bytes in 16 bits, which 8-bit weights could overflow.
        quantise(source, result, per_channel=True, reduce_range=True, weight_type=QuantType.QInt8, **options)
        return result.read_bytes()
