"""Small sets of files in the layouts that users bring."""

import io
import wave

import numpy as np
from PIL import Image, ImageDraw

from tests.components.labels.formats.samples import encoded


def scenery(seed, size=(48, 32)):
    """Smooth, as a photo is."""
    blots = np.random.default_rng(seed).integers(0, 256, (4, 6, 3), dtype=np.uint8)
    return Image.fromarray(blots).resize(size, Image.Resampling.BICUBIC)


def photo(seed):
    return encoded(scenery(seed))


def sound(seed, frames=80, rate=8000):
    with wave.open(file := io.BytesIO(), "wb") as written:
        written.setparams((1, 2, rate, 0, "NONE", ""))
        written.writeframes(np.random.default_rng(seed).bytes(2 * frames))
    return file.getvalue()


def in_folders(make=photo, suffix="png", seeds=range(20), under=""):
    return {f"{under}{('cat', 'dog')[seed % 2]}/{seed}.{suffix}": make(seed) for seed in seeds}


def listed(header, cells, make=photo, suffix="png"):
    """Twenty files, and a table with `cells(number)` beside each name."""
    files = {f"{seed}.{suffix}": make(seed) for seed in range(20)}
    return files | {"labels.csv": "\n".join([header, *(f"{n},{cells(at)}" for at, n in enumerate(files))])}


def voc(*boxes):
    sides = "<xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax>"
    objects = (
        f"<object><name>{name}</name><bndbox>{sides.format(*box)}</bndbox></object>" for name, *box in boxes
    )
    return f"<annotation>{''.join(objects)}</annotation>"


def squares(count=20):
    """In VOC: a red square somewhere in each image."""
    files = {}
    for seed in range(count):
        left, top = np.random.default_rng(seed).integers(0, 64, 2).tolist()
        image = scenery(seed, (96, 96)).convert("L").convert("RGB")
        ImageDraw.Draw(image).rectangle(box := (left, top, left + 32, top + 32), "red")
        files |= {f"JPEGImages/{seed}.png": encoded(image), f"Annotations/{seed}.xml": voc(("square", *box))}
    return files
