"""Turns the Table Transformer's published weights (Smock et al.) into ONNX networks."""

import shutil
from pathlib import Path

import torch
from torch import Tensor, nn

from noria_components.capabilities.image.exports import IMAGENET
from noria_components.capabilities.image.networks import DetrHead, detr_backbone
from noria_components.capabilities.ocr.cards import PP_OCR, TABLE_FINDER, TABLE_PARTS
from noria_components.embeddings.networks import Pixels
from noria_components.neural.export import to_onnx

_LAST_ENCODER = "model.encoder.layers.5"


class _Head(DetrHead):
    """It normalises before each step, where DETR does so after."""

    def _attended(self, name: str, states: Tensor, at: Tensor, others: Tensor, others_at: Tensor) -> Tensor:
        normed = self.norm(f"{name}_layer_norm", states)
        others = normed if others is states else others
        return states + self.attention(name, normed + at, others + others_at, others)

    def _fed(self, layer: str, states: Tensor) -> Tensor:
        fed = states + self.perceptron(layer, self.norm(f"{layer}.final_layer_norm", states), torch.relu)
        return self.norm("model.encoder.layernorm", fed) if layer == _LAST_ENCODER else fed


def tables(published: Path, weights: Path) -> None:
    shutil.copytree(published / PP_OCR.folder, weights / PP_OCR.folder)
    for source in (published / TABLE_FINDER.folder, published / TABLE_PARTS.folder):
        network = nn.Sequential(Pixels(detr_backbone(source, "resnet18"), *IMAGENET), _Head(source))
        example = torch.ones(1, 64, 96, 3, dtype=torch.uint8)
        graph = to_onnx(network, (example,), {"input": (1, 2)}, {"output": ()})
        (weights / f"{source.name}.onnx").write_bytes(graph)
