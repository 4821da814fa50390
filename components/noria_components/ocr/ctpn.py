"""CTPN (Tian et al., 2016): an LSTM runs along each row of cells, and each proposes a strip of a line."""

import math

import torch
from torch import Tensor, nn

from noria_components.detection.pyramid import Finder, Pyramid, Truth
from noria_components.runtime.ocr.finders import STRIP

_HEIGHTS = tuple(STRIP * 1.45**step for step in range(10))  # Of the anchors.
_TEXT, _PAPER = 0.7, 0.5  # An anchor's vertical overlap with a line. Between the two, it learns nothing.
_FIRST_SCORE = 0.01
_MOST_GROWTH = 3.0


class Ctpn(Finder):
    """For each anchor: the strip's left and right ends, its middle, its height, and its score."""

    across: Tensor
    down: Tensor
    heights: Tensor

    def __init__(self, pyramid: Pyramid, classes: int, most: int) -> None:
        super().__init__(pyramid, classes, most)
        width = pyramid.out_channels
        self.context = nn.LSTM(width, width // 2, bidirectional=True, batch_first=True)
        self.anchors = nn.Linear(width, 5 * len(_HEIGHTS))
        nn.init.normal_(self.anchors.weight, std=0.01)
        self.anchors.bias = nn.Parameter(torch.tensor([-1, 1, 0, 0, math.log(_FIRST_SCORE)] * len(_HEIGHTS)))
        across, down = (torch.arange(STRIP / 2, side, STRIP) for side in pyramid.canvas)
        # They broadcast to rows, columns and anchors.
        self.register_buffer("across", across[:, None], persistent=False)
        self.register_buffer("down", down[:, None, None], persistent=False)
        self.register_buffer("heights", torch.tensor(_HEIGHTS), persistent=False)

    def forward(self, pixels: Tensor) -> Tensor:
        """Row by row, each cell's likeliest strip."""
        left, right, shift, growth, logit = self._propose(pixels).unbind(dim=4)
        middle, half = (
            self.down + shift * self.heights,
            self.heights * growth.clamp(max=_MOST_GROWTH).exp() / 2,
        )
        sides = [self.across + STRIP * left, middle - half, self.across + STRIP * right, middle + half]
        best = logit.argmax(dim=3, keepdim=True)
        return torch.cat([one.gather(3, best) for one in (*sides, logit.sigmoid())], dim=3).flatten(1, 2)

    def loss(self, pixels: Tensor, truths: list[Truth]) -> Tensor:
        total, count = pixels.new_zeros((), dtype=torch.float32), 0
        for raw, truth in zip(self._propose(pixels), truths, strict=True):
            overlap, wanted = self._targets(truth["boxes"])
            is_text = overlap >= _TEXT
            judged = (is_text | (overlap < _PAPER)).float()
            total = total + nn.functional.binary_cross_entropy_with_logits(
                raw[..., 4], is_text.float(), judged, reduction="sum"
            )
            # An anchor that is not judged may still be a cell's likeliest, so it learns its place too.
            placed = overlap >= _PAPER
            total = total + nn.functional.smooth_l1_loss(
                raw[placed][:, :4], wanted, reduction="sum", beta=0.1
            )
            count += int(is_text.sum())
        return total / max(1, count)

    def _propose(self, pixels: Tensor) -> Tensor:
        cells = self.pyramid(pixels)[0].permute(0, 2, 3, 1)
        rows = cells.flatten(0, 1)
        raw: Tensor = self.anchors(rows + self.context(rows)[0])
        return raw.float().reshape(*cells.shape[:3], len(_HEIGHTS), 5)

    def _targets(self, boxes: Tensor) -> tuple[Tensor, Tensor]:
        """Each anchor's overlap with its line, and what those that are not paper should propose."""
        # One more box, which nothing overlaps, serves a page without any.
        left, top, right, bottom = torch.cat([boxes, boxes.new_tensor([[-99, -99, -98, -98]])]).T
        heights = self.heights[:, None]
        common = (bottom.minimum(self.down + heights / 2) - top.maximum(self.down - heights / 2)).clamp(min=0)
        vertical = common / (heights + bottom - top - common)
        # However thin or tall a line is, its best anchor is text.
        vertical = vertical.masked_fill((vertical == vertical.amax(dim=(0, 1))) & (vertical > 0), 1)
        within = (self.across - (left + right) / 2).abs() <= ((right - left) / 2).clamp(min=STRIP / 2)
        overlap, owner = (vertical[:, None] * within[:, None]).max(dim=3)
        row, column, anchor = torch.where(overlap >= _PAPER)
        line, x, height = owner[row, column, anchor], self.across[column, 0], self.heights[anchor]
        wanted = [
            ((left[line] - x) / STRIP).clamp(min=-1),
            ((right[line] - x) / STRIP).clamp(max=1),
            ((top + bottom)[line] / 2 - self.down[row, 0, 0]) / height,
            ((bottom - top)[line] / height).log(),
        ]
        return overlap, torch.stack(wanted, dim=1)
