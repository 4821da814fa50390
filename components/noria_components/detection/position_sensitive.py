"""R-FCN's head (Dai et al.). torchvision's `ps_roi_align` has no ONNX form, so `roi_align` does its work."""

import torch
from torch import Tensor, nn
from torchvision.ops import roi_align

from noria_components.detection.pyramid import block

BINS = 5  # Each way.


class PositionSensitive(nn.Module):
    """Stands for RoI pooling. It reads the first map, and gives each region's mean vote."""

    def __init__(self, width: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.maps = nn.Sequential(block(width, width), nn.Conv2d(width, outputs * BINS**2, 1))
        self._stride = stride

    def forward(self, maps: dict[str, Tensor], regions: list[Tensor], _sizes: object) -> Tensor:
        return pool(self.maps(next(iter(maps.values()))), regions, self._stride).mean(dim=1)


class Votes(nn.Module):
    """Parts the votes into the classes' logits and one move of the box, which all classes share."""

    def forward(self, votes: Tensor) -> tuple[Tensor, Tensor]:
        return votes[:, 4:], votes[:, :4].repeat(1, votes.shape[1] - 4)


def pool(maps: Tensor, regions: list[Tensor], stride: int) -> Tensor:
    """By region, by bin, by output. Each bin's maps count as an image, and each bin as a region in it."""
    images, channels, height, width = maps.shape
    outputs = channels // BINS**2
    by_bin = maps.reshape(images, outputs, BINS**2, height, width).transpose(1, 2).flatten(0, 1)
    places = [(x, y, x + 1, y + 1) for y in range(BINS) for x in range(BINS)]
    shares = torch.tensor(places, device=maps.device) / BINS
    numbers = torch.arange(BINS**2, device=maps.device)[:, None]
    bins = []
    for image, boxes in enumerate(one[:, None] for one in regions):
        corners = boxes[..., :2].repeat(1, 1, 2) + (boxes[..., 2:] - boxes[..., :2]).repeat(1, 1, 2) * shares
        bins.append(
            torch.cat([torch.zeros_like(corners[..., :1]) + numbers + image * BINS**2, corners], dim=2)
        )
    pooled: Tensor = roi_align(by_bin, torch.cat(bins).flatten(0, 1), 1, 1 / stride, 2, aligned=True)
    return pooled.reshape(-1, BINS**2, outputs)
