"""Made-up photos of red and blue tiles, stored on their side as a phone does."""

from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageDraw

from noria_components.labels.answers import Mark, Shape
from noria_components.neural.samples import Sample

COLOURS = {"blue": (20, 40, 230), "red": (230, 30, 20)}
SIZE = (128, 192)


def sample(name, boxes, path=None, is_test=False, size=SIZE):
    """Each box is a label, and corners in pixels."""
    marks = tuple(
        Mark(shape=Shape.BOX, label=label, points=np.divide(corners, size * 2).tolist())
        for label, corners in boxes
    )
    return Sample(name, name, path or Path(name), size, marks, name, is_test)


def photo(file, boxes, is_test=False):
    upright, exif = Image.new("RGB", SIZE, (235, 235, 225)), Image.Exif()
    for label, (left, top, right, bottom) in boxes:
        ImageDraw.Draw(upright).rectangle((left, top, right - 1, bottom - 1), COLOURS[label])
    exif[ExifTags.Base.Orientation] = 6
    upright.transpose(Image.Transpose.ROTATE_90).save(file, "JPEG", exif=exif, quality=95, subsampling=0)
    return sample(file.name, boxes, file, is_test)


def photos(folder, count, tested=0):
    """The first holds nothing. Each other has a tile of each colour, one in each half."""
    rng, made = np.random.default_rng(0), []
    for number in range(count):
        boxes = []
        for label, half in zip(rng.permutation(list(COLOURS)).tolist(), (0, 96), strict=True):
            left, top, width, height = rng.integers((0, 0, 44, 44), (64, 32, 64, 64)).tolist()
            boxes.append((label, (left, half + top, left + width, half + top + height)))
        made.append(photo(folder / f"{number}.jpg", boxes if number else [], number >= count - tested))
    return made
