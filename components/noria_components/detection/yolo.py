"""A one-stage detector without anchors. Each cell of each map proposes one box, and scores its classes."""

import math

import torch
from torch import Tensor, nn
from torchvision.ops import box_iou, generalized_box_iou_loss

from noria_components.detection.pyramid import STRIDES, Finder, Pyramid, Truth, block

_FIRST_SCORE = 0.01
_MOST_REACH = 6.0  # Its exponential stays finite in half precision, and spans any canvas.
_CELLS_A_BOX = 10
_SCORE_POWER, _OVERLAP_POWER = 0.5, 6.0
_BOX_WEIGHT, _MOST_EMPHASIS = 2.5, 8.0


class Yolo(Finder):
    centres: Tensor
    strides: Tensor

    def __init__(self, pyramid: Pyramid, classes: int, most: int) -> None:
        super().__init__(pyramid, classes, most)
        self.heads = nn.ModuleList(_head(pyramid.out_channels, classes) for _ in STRIDES)
        cells = torch.cat([_cells(*pyramid.canvas, stride) for stride in STRIDES])
        self.register_buffer("centres", cells[:, :2], persistent=False)
        self.register_buffer("strides", cells[:, 2:], persistent=False)

    def forward(self, pixels: Tensor) -> Tensor:
        corners, logits = self._propose(pixels)
        return torch.cat([corners, logits.sigmoid()], dim=2)

    def loss(self, pixels: Tensor, truths: list[Truth]) -> Tensor:
        corners, logits = self._propose(pixels)
        wanted, places = torch.zeros_like(logits), torch.zeros_like(corners)
        with torch.no_grad():
            for image, truth in enumerate(truths):
                if len(truth["labels"]):
                    owner, quality = self._assign(corners[image], logits[image].sigmoid(), truth)
                    wanted[image].scatter_(1, truth["labels"][owner, None], quality[:, None])
                    places[image] = truth["boxes"][owner]
        # Each class has an equal part in mAP, however few and small its boxes are.
        masses = wanted.sum(dim=(0, 1)).clamp(min=1e-6)
        emphasis = (masses.max() / masses).sqrt().clamp(max=_MOST_EMPHASIS)
        weights = (wanted * emphasis).sum(dim=2)
        chosen = weights > 0
        misplaced = (generalized_box_iou_loss(corners[chosen], places[chosen]) * weights[chosen]).sum()
        mistaken = nn.functional.binary_cross_entropy_with_logits(logits, wanted, emphasis, reduction="sum")
        loss: Tensor = (mistaken + _BOX_WEIGHT * misplaced) / weights.sum().clamp(min=1)
        return loss

    def _propose(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        maps = zip(self.heads, self.pyramid(pixels), strict=True)
        raw = torch.cat([head(one).flatten(2) for head, one in maps], dim=2).transpose(1, 2).float()
        reach = raw[..., :4].clamp(max=_MOST_REACH).exp() * 2 * self.strides
        return torch.cat([self.centres - reach[..., :2], self.centres + reach[..., 2:]], dim=2), raw[..., 4:]

    def _assign(self, corners: Tensor, scores: Tensor, truth: Truth) -> tuple[Tensor, Tensor]:
        """For each cell its true box, and the score that it should give, which is 0 for the background.

        Task-aligned assignment (Feng et al., TOOD): a box gets those of its cells that already do best.
        """
        boxes = truth["boxes"][:, None]
        # A box that is thinner than the finest stride still gets its nearest cells.
        halves = ((boxes[..., 2:] - boxes[..., :2]) / 2).clamp(min=STRIDES[0] / 2)
        within = ((self.centres - (boxes[..., :2] + boxes[..., 2:]) / 2).abs() <= halves).all(dim=2)
        overlap = box_iou(truth["boxes"], corners).clamp(min=0.01) * within
        merit = scores.T[truth["labels"]] ** _SCORE_POWER * overlap**_OVERLAP_POWER
        best = merit.topk(_CELLS_A_BOX, dim=1).indices
        overlap = torch.zeros_like(overlap).scatter_(1, best, overlap.gather(1, best))
        owner = overlap.argmax(dim=0)
        owned = (overlap > 0) & (owner == torch.arange(len(boxes), device=owner.device)[:, None])
        merit, overlap = merit * owned, overlap * owned
        quality = merit / merit.amax(dim=1, keepdim=True).clamp(min=1e-30) * overlap.amax(dim=1, keepdim=True)
        return owner, quality.sum(dim=0)


def _head(width: int, classes: int) -> nn.Module:
    last = nn.Conv2d(width, 4 + classes, 1)
    nn.init.normal_(last.weight, std=0.01)
    last.bias = nn.Parameter(torch.tensor([0.0] * 4 + [math.log(_FIRST_SCORE)] * classes))
    return nn.Sequential(block(width, width), last)


def _cells(width: int, height: int, stride: int) -> Tensor:
    """Row by row: each cell's centre, and the stride."""
    down, across = (torch.arange(stride / 2, side, stride) for side in (height, width))
    return torch.cartesian_prod(down, across, torch.tensor([float(stride)]))[:, [1, 0, 2]]
