"""An image, or the frames of a video, as a graph's numbers."""

import numpy as np
from PIL import Image, ImageOps

from noria_components.runtime.graphs.ports import Tensor
from noria_components.runtime.images import open_image
from noria_components.runtime.values import file_in
from noria_components.signatures import ImageInput, VideoInput


def read_image(way: ImageInput, cell: object) -> Tensor:
    return pixels_of(way, open_image(file_in(cell)))


def read_video(way: VideoInput, cell: object) -> Tensor:
    from noria_components.runtime.videos import frames_of

    frames = frames_of(file_in(cell, "a video"), way.frames or 1, lambda frame: pixels_of(way, frame))
    return np.stack(frames, axis=1 if way.time == "after-channels" else 0)


def pixels_of(way: ImageInput, image: Image.Image) -> Tensor:
    fitted = _fitted(way, image.convert("L") if way.colours == "grey" else image)
    pixels = np.atleast_3d(np.asarray(fitted, dtype=np.float32))[..., :: -1 if way.colours == "bgr" else 1]
    mean, std = np.array(way.mean, np.float32), np.array(way.std, np.float32)
    scaled: Tensor = (pixels / np.float32(way.divisor or 1) - mean) / std
    return scaled.transpose(2, 0, 1) if way.channels == "first" else scaled


def _fitted(way: ImageInput, image: Image.Image) -> Image.Image:
    size, resample = way.size or image.size, Image.Resampling[way.resample.upper()]
    if way.fit == "stretch":
        return image.resize(size, resample)
    if way.fit == "pad":
        scale = min(size[0] / image.width, size[1] / image.height)
        inner = image.resize([max(1, round(side * scale)) for side in image.size], resample)
        sheet = Image.new(image.mode, size, (way.padding,) * len(image.getbands()))
        sheet.paste(inner, ((size[0] - inner.width) // 2, (size[1] - inner.height) // 2))
        return sheet
    if not way.resize:
        return ImageOps.fit(image, size, resample)
    # Only the centre is resized, with torchvision's rounding: all of a long strip would fill the memory.
    whole = [int(side * way.resize / min(image.size)) for side in image.size]
    left, top = (round((outer - inner) / 2) for outer, inner in zip(whole, size, strict=True))
    across, down = image.width / whole[0], image.height / whole[1]
    right, bottom = min((left + size[0]) * across, image.width), min((top + size[1]) * down, image.height)
    return image.resize(size, resample, (left * across, top * down, right, bottom))
