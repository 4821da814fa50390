"""Where the lines of a page are, how one is cut out, and in which order they are read."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from noria_components.runtime.manifest import Matrix

# A shorter shape has no direction that can be trusted.
_ELONGATED = 2.0
# A region this much taller than wide is a column of characters, and not one narrow letter.
_COLUMN = 3.0


@dataclass(frozen=True)
class Region:
    """A rectangle in pixels, turned clockwise by `angle` radians, which is 45 degrees at most."""

    x: float
    y: float
    width: float
    height: float
    angle: float = 0.0

    @classmethod
    def upright(cls, left: float, top: float, right: float, bottom: float) -> "Region":
        return cls((left + right) / 2, (top + bottom) / 2, right - left, bottom - top)

    @classmethod
    def around(cls, points: Matrix) -> "Region":
        """Along the points' main direction."""
        (across, mixed), (_, down) = np.cov(points.T, bias=True)
        spread, whole = np.hypot(across - down, 2 * mixed), across + down
        elongated = whole + spread > _ELONGATED**2 * (whole - spread)
        angle = (np.arctan2(2 * mixed, across - down) / 2 + np.pi / 4) % (np.pi / 2) - np.pi / 4
        axes = axes_of(angle := float(angle) if elongated else 0.0)
        low, high = (points @ axes.T).min(axis=0), (points @ axes.T).max(axis=0)
        (x, y), (width, height) = ((low + high) / 2 @ axes).tolist(), (high - low).tolist()
        return cls(x, y, width, height, angle)

    @property
    def corners(self) -> Matrix:
        """Top left, bottom left, bottom right, top right."""
        signs = np.array([(-1, -1), (-1, 1), (1, 1), (1, -1)])
        corners: Matrix = signs * (self.width / 2, self.height / 2) @ axes_of(self.angle) + (self.x, self.y)
        return corners

    @property
    def line_size(self) -> tuple[int, int]:
        """Of what `cut` gives."""
        width, height = max(1, round(self.width)), max(1, round(self.height))
        return (height, width) if self._is_column else (width, height)

    @property
    def _is_column(self) -> bool:
        return self.height > _COLUMN * self.width

    def xyxy(self, size: tuple[int, int]) -> list[float]:
        """The upright box around it, within a page of this size."""
        inside = self.corners.clip(0, size)
        return [round(float(edge), 1) for edge in (*inside.min(axis=0), *inside.max(axis=0))]

    def cut(self, page: Image.Image) -> Image.Image:
        """Level, and with a column laid on its side."""
        corners = np.roll(self.corners.clip(0, page.size), int(self._is_column), axis=0)
        quad = corners.ravel().tolist()
        return page.transform(self.line_size, Image.Transform.QUAD, quad, Image.Resampling.BICUBIC)


def rows_of(regions: Sequence[Region]) -> list[list[int]]:
    """The regions' places in reading order: rows from the top, each from the left, along the page's skew."""
    if not regions:
        return []
    xs, ys = centres_of(regions)
    rows: list[list[int]] = []
    for place in np.argsort(ys, kind="stable").tolist():
        if rows and ys[place] - ys[rows[-1]].mean() < regions[place].height / 2:
            rows[-1].append(place)
        else:
            rows.append([place])
    return [sorted(row, key=lambda place: xs[place]) for row in rows]


def skew_of(regions: Sequence[Region]) -> float:
    return float(np.median([one.angle for one in regions if one.width > _ELONGATED * one.height] or [0]))


def centres_of(regions: Sequence[Region]) -> Matrix:
    """A row of places along the page's skew, and one of places down it."""
    centres: Matrix = axes_of(skew_of(regions)) @ np.array([(one.x, one.y) for one in regions]).T
    return centres


def page_text(rows: Sequence[Sequence[int]], texts: Sequence[str]) -> str:
    return "\n".join(" ".join(texts[place] for place in row) for row in rows)


def axes_of(angle: float) -> Matrix:
    """A row for the direction of writing, and one for down the page."""
    return np.array([(np.cos(angle), np.sin(angle)), (-np.sin(angle), np.cos(angle))])
