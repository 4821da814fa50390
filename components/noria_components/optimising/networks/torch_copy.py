"""An ONNX graph's layers in torch, and the way back.

The way back writes the weights into the graph that they came from. Tracing would fix its free axes, and would
need all that follows the last layers in torch too.
"""

import warnings
from collections.abc import Sequence
from typing import Any

import onnx
import torch
from onnx import NodeProto, helper, numpy_helper
from onnx2pytorch import ConvertModel
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval

from noria_components.optimising.networks.channels import plain_layers
from noria_components.optimising.networks.layers import upstream

_NORMS: dict[type, type[nn.modules.batchnorm._BatchNorm]] = {
    nn.Conv1d: nn.BatchNorm1d,
    nn.Conv2d: nn.BatchNorm2d,
    nn.Conv3d: nn.BatchNorm3d,
}
Layer = nn.Linear | nn.Conv1d | nn.Conv2d | nn.Conv3d


class TorchCopy(nn.Module):
    """It gives the output of every layer, by its name in the graph."""

    def __init__(self, model: onnx.ModelProto) -> None:
        super().__init__()
        nodes, constants = plain_layers(model.graph), {one.name: one for one in model.graph.initializer}
        self._names = [node.output[0] for node in nodes]
        self._copy = _converted(model, self._names)
        self.layers: dict[str, Layer] = {}
        self.norms: dict[str, nn.modules.batchnorm._BatchNorm] = {}
        for node in nodes:
            layer = next(one for one in self._module(node.output[0]).modules() if isinstance(one, Layer))
            self.layers[node.output[0]] = layer
            if isinstance(layer, nn.Linear):
                layer.weight.data = layer.weight.data.contiguous()
                layer.out_features, layer.in_features = layer.weight.shape
            if node.op_type == "MatMul" and len(node.input) > 2:
                layer.bias = nn.Parameter(
                    torch.tensor(numpy_helper.to_array(constants[node.input[2]]).ravel())
                )

    def forward(self, feed: dict[str, Tensor]) -> dict[str, Tensor]:
        with warnings.catch_warnings(action="ignore"):
            outputs = self._copy(**feed)
        return dict(zip(self._names, outputs if isinstance(outputs, list) else [outputs], strict=True))

    def add_norms(self, outputs: dict[str, Tensor]) -> None:
        """Puts a batch normalisation behind each convolution, which gives back what it gets in `outputs`.

        Exporters fold those away, and without them a pruned layer's signal fades.
        """
        for name, layer in self.layers.items():
            if type(layer) in _NORMS and outputs[name][0, 0].numel() > 1:
                variance, mean = torch.var_mean(outputs[name].transpose(0, 1).flatten(1), dim=1)
                norm = self.norms[name] = _NORMS[type(layer)](len(mean), device=mean.device).eval()
                norm.running_mean, norm.running_var = mean.clone(), variance
                norm.bias.data, norm.weight.data = mean, (variance + norm.eps).sqrt()
                setattr(self._copy, self._copy.mapping[name], nn.Sequential(self._module(name), norm))

    def written(self, model: onnx.ModelProto) -> bytes:
        """It changes the model that it was made from. The old weights are left there, unused."""
        self.cpu().eval()
        nodes = [new for node in model.graph.node for new in self._rewritten(node, model.graph)]
        model.graph.ClearField("node")
        model.graph.ClearField("value_info")
        model.graph.node.extend(nodes)
        return bytes(model.SerializeToString())

    def _module(self, name: str) -> nn.Module:
        module: nn.Module = getattr(self._copy, self._copy.mapping[name])
        return module

    def _rewritten(self, node: NodeProto, graph: onnx.GraphProto) -> list[NodeProto]:
        name, signal = node.output[0], node.input[:1]

        def stored(*tensors: Tensor | None) -> list[str]:
            arrays = [one.detach().contiguous().numpy() for one in tensors if one is not None]
            made = [numpy_helper.from_array(one, f"{name}/pruned{at}") for at, one in enumerate(arrays)]
            graph.initializer.extend(made)
            return [*signal, *(one.name for one in made)]

        if node.op_type == "BatchNormalization" and name in self._copy.mapping:
            norm = next(self._module(name).children())
            parts = (getattr(norm, part) for part in ("weight", "bias", "running_mean", "running_var"))
            return [_with(node, stored(*parts))]
        if not (layer := self.layers.get(name)):
            return [node]
        if not isinstance(layer, nn.Linear):
            conv = fuse_conv_bn_eval(layer, self.norms[name]) if name in self.norms else layer
            return [_with(node, stored(conv.weight, conv.bias), group=conv.groups)]
        if node.op_type == "Gemm":
            return [_with(node, stored(layer.weight, layer.bias), transB=1, alpha=1.0, beta=1.0)]
        inputs = stored(layer.weight.T, layer.bias)
        product = helper.make_node("MatMul", inputs[:2], [f"{name}/product" if inputs[2:] else name])
        return [product, *(helper.make_node("Add", [*product.output, bias], [name]) for bias in inputs[2:])]


def _converted(model: onnx.ModelProto, outputs: Sequence[str]) -> ConvertModel:
    ends = [helper.make_empty_tensor_value_info(name) for name in outputs]
    graph = helper.make_graph(
        upstream(model.graph, outputs), "", model.graph.input, ends, model.graph.initializer
    )
    with warnings.catch_warnings(action="ignore"):
        return ConvertModel(helper.make_model(graph, opset_imports=model.opset_import))


def _with(node: NodeProto, inputs: Sequence[str], **attributes: Any) -> NodeProto:
    known = {one.name: helper.get_attribute_value(one) for one in node.attribute}
    return helper.make_node(node.op_type, inputs, node.output, **known | attributes)
