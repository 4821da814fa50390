"""Rounded weights shift a convolution's outputs by a constant, which its bias can take back."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from noria_components.optimising.networks.feeds import Feed
from noria_components.runtime.sessions import open_session

# ONNX Runtime rounds each output channel's weights to this many steps on either side of 0.
_STEPS = 64


def correct_biases(model: onnx.ModelProto, names: Sequence[str], feeds: Sequence[Feed]) -> None:
    """For the convolutions among these nodes, by the mean of what each reads."""
    constants = {one.name: one for one in model.graph.initializer}
    convs = [
        node
        for node in model.graph.node
        if node.op_type == "Conv" and node.name in names and constants.keys() >= set(node.input[1:])
    ]
    means = _channel_means(model, sorted({node.input[0] for node in convs}), feeds) if convs else {}
    for node in convs:
        weight, *bias = (numpy_helper.to_array(constants[name]) for name in node.input[1:])
        corrected = _shift(weight, means[node.input[0]]) + sum(bias)
        node.input[2:] = [f"{node.output[0]}/bias"]
        model.graph.initializer.append(numpy_helper.from_array(corrected.astype(weight.dtype), node.input[2]))


def _channel_means(model: onnx.ModelProto, names: list[str], feeds: Sequence[Feed]) -> Feed:
    opened = onnx.ModelProto()
    opened.CopyFrom(model)
    opened.graph.ClearField("output")
    opened.graph.output.extend(map(helper.make_empty_tensor_value_info, names))
    session = open_session(opened.SerializeToString())
    runs = [[one.mean((0, *range(2, one.ndim))) for one in session.run(names, feed)] for feed in feeds]
    return {name: np.mean(means, axis=0) for name, means in zip(names, zip(*runs, strict=True), strict=True)}


def _shift(weight: NDArray[Any], mean: NDArray[Any]) -> NDArray[Any]:
    outputs, inputs = weight.shape[:2]
    flat = weight.reshape(outputs, inputs, -1)
    step = np.abs(flat).max((1, 2), keepdims=True).clip(1e-30) / _STEPS
    lost = (flat - np.rint(flat / step) * step).sum(2)
    by_group = mean.reshape(-1, 1, inputs)
    shift: NDArray[Any] = (lost.reshape(len(by_group), -1, inputs) * by_group).sum(2).ravel()
    return shift
