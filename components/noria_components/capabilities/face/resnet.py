"""dlib's face recognition network in ONNX. dlib itself is published only as source, and needs a compiler."""

import hashlib
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from noria_components.capabilities.face.aligning import SIDE
from noria_components.capabilities.face.cards import NETWORK, RESNET
from noria_core.errors import Refusal

_SHA256 = "55533b28a95800a551ba546ba62fe69625c7e95a7061c338adffead08719da30"
_MEANS = (122.782, 117.001, 104.298)
# The channels of each residual block. Those with True halve the picture.
_BLOCKS = (
    *[(32, False)] * 3,
    *[(64, True), (64, False), (64, False), (64, False)],
    *[(128, True), (128, False), (128, False)],
    *[(256, True), (256, False), (256, False)],
    (256, True),
)
# A layer's name, and then its tensor's format version.
_LAYER = re.compile(rb"\x01[\x04-\x07](?:con_\d|affine_|fc_2\x01\x80\x02\x00\x01)\x01\x02")

Tensor = NDArray[np.float32]


def prepare(published: Path, weights: Path) -> None:
    content = (published / RESNET.folder / RESNET.files[0]).read_bytes()
    if hashlib.sha256(content).hexdigest() != _SHA256:
        raise Refusal(f"{RESNET.files[0]} is not the file that dlib publishes. Unpack its .bz2 with bunzip2.")
    (weights / NETWORK).write_bytes(_Network(_tensors(content)).written())


def _tensors(content: bytes) -> Iterator[Tensor]:
    """Each layer's parameters, flat, from the input on."""
    at = 0
    while layer := _LAYER.search(content, at):
        at, shape = layer.end(), []
        for _ in range(4):
            # A number is its length in bytes, and then those.
            shape.append(int.from_bytes(content[at + 1 : (end := at + 1 + content[at])], "little"))
            at = end
        yield np.frombuffer(content, "<f4", math.prod(shape), at)
        at += 4 * math.prod(shape)


class _Network:
    def __init__(self, tensors: Iterator[Tensor]) -> None:
        self._tensors = tensors
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def written(self) -> bytes:
        """It takes faces in RGB from 0 to 255, and gives 128 numbers for each."""
        flow = self._add("Div", self._add("Sub", "faces", np.array(_MEANS, np.float32)), np.float32(256))
        flow = self._convolved(self._add("Transpose", flow, perm=[0, 3, 1, 2]), 32, 7, 2)
        flow = self._add("MaxPool", self._add("Relu", flow), kernel_shape=[3, 3], strides=[2, 2])
        channels, side = 32, 35
        for wanted, halves in _BLOCKS:
            flow = self._block(flow, wanted, wanted - channels, side if halves else None)
            channels, side = wanted, side // 2 if halves else side
        flow = self._add("Flatten", self._add("GlobalAveragePool", flow))
        flow = self._add("MatMul", flow, next(self._tensors).reshape(channels, -1))
        given = helper.make_tensor_value_info("faces", TensorProto.FLOAT, [None, SIDE, SIDE, 3])
        made = helper.make_tensor_value_info(flow, TensorProto.FLOAT, [None, 128])
        graph = helper.make_graph(self._nodes, "resnet", [given], [made], self._constants)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
        return bytes(model.SerializeToString())

    def _block(self, flow: str, channels: int, gained: int, halved_side: int | None) -> str:
        inner = self._add("Relu", self._convolved(flow, channels, 3, 2 if halved_side else 1))
        inner = self._convolved(inner, channels, 3, 1)
        if halved_side:
            # Where two tensors differ in shape, dlib adds them as if they ended in zeros.
            flow = self._add("AveragePool", flow, kernel_shape=[2, 2], strides=[2, 2])
            flow = self._add("Pad", flow, np.array([0, 0, 0, 0, 0, gained, 0, 0], np.int64))
            short = 1 - halved_side % 2
            inner = self._add("Pad", inner, np.array([0, 0, 0, 0, 0, 0, short, short], np.int64))
        return self._add("Relu", self._add("Add", flow, inner))

    def _convolved(self, flow: str, channels: int, size: int, stride: int) -> str:
        """With the affine layer that follows folded in."""
        filters, biases = np.split(next(self._tensors), [-channels])
        scales, shifts = next(self._tensors).reshape(2, channels)
        filters = filters.reshape(channels, -1, size, size) * scales[:, None, None, None]
        pads = [size // 2 if stride == 1 else 0] * 4
        return self._add("Conv", flow, filters, biases * scales + shifts, strides=[stride] * 2, pads=pads)

    def _add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        name = f"n{len(self._nodes)}"
        names = [one if isinstance(one, str) else f"{name}.{place}" for place, one in enumerate(inputs)]
        for one, known_as in zip(inputs, names, strict=True):
            if not isinstance(one, str):
                self._constants.append(numpy_helper.from_array(np.asarray(one), known_as))
        self._nodes.append(helper.make_node(operator, names, [name], **attributes))
        return name
