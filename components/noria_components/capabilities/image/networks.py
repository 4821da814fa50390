"""DETR (Carion et al.), DINOv2 (Oquab et al.) and SigLIP 2 (Tschannen et al.), as far as they predict."""

import math
from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from noria_components.capabilities.image.published import Published, tensors_in

_DETR_LAYERS, _VIT_LAYERS = 6, 12
_TANH_GELU = partial(functional.gelu, approximate="tanh")


def detr_backbone(source: Path, name: str = "resnet50") -> nn.Module:
    """Gives 256 features for each square of 32 pixels."""
    import timm

    resnet = timm.create_model(name, num_classes=0, global_pool="")
    resnet.load_state_dict(tensors_in(source, "model.backbone.conv_encoder.model."))
    projection = nn.Conv2d(resnet.num_features, 256, 1)
    projection.load_state_dict(tensors_in(source, "model.input_projection."))
    return nn.Sequential(resnet, projection)


class DetrHead(Published):
    """Gives a row for each of 100 guesses: centre and size as shares of the picture, then the classes."""

    heads, epsilon = 8, 1e-5

    def __init__(self, source: Path) -> None:
        super().__init__({name: one for name, one in tensors_in(source).items() if "backbone" not in name})

    def forward(self, features: Tensor) -> Tensor:
        seen, places = features[0].flatten(1).t(), _waves(torch.ones_like(features[0, 0]))
        for layer in (f"model.encoder.layers.{number}" for number in range(_DETR_LAYERS)):
            seen = self._fed(layer, self._attended(f"{layer}.self_attn", seen, places, seen, places))
        slots = self.tensor("model.query_position_embeddings.weight")
        guesses = torch.zeros_like(slots)
        for layer in (f"model.decoder.layers.{number}" for number in range(_DETR_LAYERS)):
            guesses = self._attended(f"{layer}.self_attn", guesses, slots, guesses, slots)
            guesses = self._fed(layer, self._attended(f"{layer}.encoder_attn", guesses, slots, seen, places))
        return self._read(self.norm("model.decoder.layernorm", guesses))

    def _read(self, guesses: Tensor) -> Tensor:
        hidden = self.linear(
            "bbox_predictor.layers.1", self.linear("bbox_predictor.layers.0", guesses).relu()
        )
        boxes = self.linear("bbox_predictor.layers.2", hidden.relu()).sigmoid()
        # The last class is "no object".
        return torch.cat([boxes, self.linear("class_labels_classifier", guesses).softmax(1)[:, :-1]], 1)

    def _attended(self, name: str, states: Tensor, at: Tensor, others: Tensor, others_at: Tensor) -> Tensor:
        attended = self.attention(name, states + at, others + others_at, others)
        return self.norm(f"{name}_layer_norm", states + attended)

    def _fed(self, layer: str, states: Tensor) -> Tensor:
        return self.norm(f"{layer}.final_layer_norm", states + self.perceptron(layer, states, torch.relu))


def _waves(grid: Tensor) -> Tensor:
    """Sines and cosines of each cell's row, then of its column."""
    rates = 2 * math.pi / 10_000 ** (torch.arange(64) / 64)
    down, across = grid.cumsum(0) / grid.sum(0), grid.cumsum(1) / grid.sum(1, keepdim=True)
    angles = torch.stack([down, across], 2)[..., None] * rates
    return torch.stack([angles.sin(), angles.cos()], 4).reshape(-1, 256)


class Dino(Published):
    heads = 6

    def __init__(self, source: Path, side: int) -> None:
        tensors = tensors_in(source)
        places = tensors.pop("embeddings.position_embeddings")[0]
        trained, wanted = math.isqrt(len(places) - 1), side // 14
        grid = functional.interpolate(places[1:].t().reshape(1, -1, trained, trained), wanted, mode="bicubic")
        super().__init__(tensors | {"places": torch.cat([places[:1], grid[0].flatten(1).t()])})

    def forward(self, images: Tensor) -> Tensor:
        patches = self.patches("embeddings.patch_embeddings.projection", images)
        states = torch.cat([self.tensor("embeddings.cls_token")[0], patches]) + self.tensor("places")
        for layer in (f"encoder.layer.{number}" for number in range(_VIT_LAYERS)):
            states = self._layer(layer, states)
        return functional.normalize(self.norm("layernorm", states[:1]))

    def _layer(self, name: str, states: Tensor) -> Tensor:
        normed = self.norm(f"{name}.norm1", states)
        parts = (
            self.linear(f"{name}.attention.attention.{one}", normed) for one in ("query", "key", "value")
        )
        attended = self.linear(f"{name}.attention.output.dense", self.mix(*parts))
        states = states + attended * self.tensor(f"{name}.layer_scale1.lambda1")
        fed = self.perceptron(f"{name}.mlp", self.norm(f"{name}.norm2", states), functional.gelu)
        return states + fed * self.tensor(f"{name}.layer_scale2.lambda1")


class _Siglip(Published):
    heads = 12

    def encoded(self, tokens: Tensor) -> Tensor:
        states = tokens + self.tensor("embeddings.position_embedding.weight")
        for layer in (f"encoder.layers.{number}" for number in range(_VIT_LAYERS)):
            normed = self.norm(f"{layer}.layer_norm1", states)
            states = states + self.attention(f"{layer}.self_attn", normed, normed, normed)
            normed = self.norm(f"{layer}.layer_norm2", states)
            states = states + self.perceptron(f"{layer}.mlp", normed, _TANH_GELU)
        return states


class SiglipPictures(_Siglip):
    """Its vector is scaled, so that the product with a text's is the model's logit, but for a constant."""

    def __init__(self, source: Path) -> None:
        tensors = tensors_in(source, "vision_model.")
        for kind in ("weight", "bias"):
            parts = tensors.pop(f"head.attention.in_proj_{kind}").chunk(3)
            tensors |= {
                f"head.attention.{to}_proj.{kind}": part for to, part in zip("qkv", parts, strict=True)
            }
        super().__init__(tensors | {"scale": tensors_in(source, "logit_")["scale"].exp()})

    def forward(self, images: Tensor) -> Tensor:
        states = self.norm("post_layernorm", self.encoded(self.patches("embeddings.patch_embedding", images)))
        pooled = self.attention("head.attention", self.tensor("head.probe")[0], states, states)
        pooled = pooled + self.perceptron("head.mlp", self.norm("head.layernorm", pooled), _TANH_GELU)
        return functional.normalize(pooled) * self.tensor("scale")


class SiglipTexts(_Siglip):
    """Takes the vectors of a text's tokens, padded to the length that it was trained with."""

    def forward(self, tokens: Tensor) -> Tensor:
        last = self.norm("final_layer_norm", self.encoded(tokens)[-1:])
        return functional.normalize(self.linear("head", last))
