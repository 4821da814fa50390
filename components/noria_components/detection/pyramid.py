"""What every detector looks through: a backbone from timm, and a light neck that joins its three scales."""

import itertools
from typing import Self

import torch
from torch import Tensor, nn
from torchvision.ops import Conv2dNormActivation

from noria_components.neural.weights import Weights
from noria_components.runtime.detection.detector import Size

STRIDES = (8, 16, 32)
STAGES = 5  # Of a backbone. Each halves the image.
_LEAST_WIDTH = 96
_POOLS = (5, 9, 13)

Truth = dict[str, Tensor]  # An image's `boxes` in the canvas's pixels, and their `labels` from 0.


def block(inputs: int, outputs: int, kernel: int = 3) -> nn.Module:
    layers: nn.Module = Conv2dNormActivation(inputs, outputs, kernel)
    return layers


class Pyramid(nn.Module):
    """From canvases of bytes to a map with `out_channels` for each stride."""

    mean: Tensor
    spread: Tensor

    def __init__(self, weights: Weights, canvas: Size, frozen: int = 0) -> None:
        super().__init__()
        backbone = weights.build(features_only=True, out_indices=(2, 3, 4))
        stages = vars(backbone)["feature_info"]
        channels = stages.channels()
        self.backbone, self.canvas = backbone, canvas
        self.out_channels = width = max(_LEAST_WIDTH, channels[0] // 4)
        self.sides = nn.ModuleList(block(count, width, 1) for count in channels)
        self.context = block(width * (1 + len(_POOLS)), width, 1)
        self.blends = nn.ModuleList(block(width, width) for _ in STRIDES)
        for name, values in (("mean", weights.mean), ("spread", weights.std)):
            self.register_buffer(name, 255 * torch.tensor(values), persistent=False)
        names = [name for name, _ in backbone.named_children()]
        count = names.index(stages.info[frozen - 1]["module"]) + 1 if frozen else 0
        self._frozen = [one.requires_grad_(False) for one in itertools.islice(backbone.children(), count)]

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for layer in self._frozen:
            layer.eval()
        return self

    def forward(self, pixels: Tensor) -> list[Tensor]:
        stages = self.backbone(((pixels.float() - self.mean) / self.spread).permute(0, 3, 1, 2))
        *finer, top = (side(stage) for side, stage in zip(self.sides, stages, strict=True))
        # The pools let a cell see both ends of a box that is as long as the canvas.
        pooled = [nn.functional.max_pool2d(top, size, 1, size // 2) for size in _POOLS]
        maps = [self.context(torch.cat([top, *pooled], dim=1))]
        for one in reversed(finer):
            maps.insert(0, one + nn.functional.interpolate(maps[0], scale_factor=2.0))
        return [blend(one) for blend, one in zip(self.blends, maps, strict=True)]


class Finder(nn.Module):
    """A detector. `forward` gives the candidates that the runtime picks from, for each canvas."""

    def __init__(self, pyramid: Pyramid, classes: int, most: int) -> None:
        """`most` is how many boxes an image may get."""
        super().__init__()
        self.pyramid = pyramid

    def loss(self, pixels: Tensor, truths: list[Truth]) -> Tensor:
        raise NotImplementedError
