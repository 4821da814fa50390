"""A page that was read. It may have been turned upright, and knows where its lines are in the file."""

import functools
import math
from dataclasses import dataclass, field, replace

import numpy as np
from PIL import Image

from noria_components.capabilities.answers import Corners
from noria_components.runtime.manifest import Matrix
from noria_components.runtime.ocr.regions import Region, axes_of, skew_of

# In radians. Less moves the end of a line by a pixel or two.
_SLIGHT = 0.002


@dataclass(frozen=True)
class Line:
    text: str
    score: float
    region: Region


@dataclass(frozen=True)
class Page:
    number: int
    size: tuple[int, int]
    source: Image.Image
    """As the file shows it."""
    lines: list[Line] = field(default_factory=list)
    angle: float = 0.0
    """By how many radians `image` and the lines are turned anticlockwise from that."""

    @functools.cached_property
    def image(self) -> Image.Image:
        if not self.angle:
            return self.source
        return self.source.rotate(math.degrees(self.angle), Image.Resampling.BICUBIC, True, fillcolor="white")

    @property
    def line_height(self) -> float:
        return float(np.median([line.region.height for line in self.lines] or [max(self.size) / 50]))

    def turned(self, angle: float) -> "Page":
        old, new, lines = self._centre(self.angle), self._centre(self.angle + angle), []
        for line in self.lines:
            x, y = ((line.region.x, line.region.y) - old) @ axes_of(-angle) + new
            region = replace(line.region, x=float(x), y=float(y), angle=line.region.angle - angle)
            lines.append(replace(line, region=region))
        return replace(self, lines=lines, angle=self.angle + angle)

    def level(self) -> "Page":
        skew = skew_of([line.region for line in self.lines])
        return self.turned(skew) if abs(skew) > _SLIGHT else self

    def shown(self, *regions: Region) -> Corners:
        """The upright box around them, in the file's pixels."""
        corners = np.vstack([region.corners for region in regions])
        inside = ((corners - self._centre(self.angle)) @ axes_of(self.angle) + self._centre(0)).clip(
            0, self.size
        )
        left, top, right, bottom = np.round([*inside.min(axis=0), *inside.max(axis=0)], 1).tolist()
        return left, top, right, bottom

    def _centre(self, angle: float) -> Matrix:
        centre: Matrix = np.abs(axes_of(angle)) @ self.size / 2
        return centre


def edges_of(region: Region) -> Corners:
    """Left, top, right and bottom, on a level page."""
    across, down = region.width / 2, region.height / 2
    return region.x - across, region.y - down, region.x + across, region.y + down
