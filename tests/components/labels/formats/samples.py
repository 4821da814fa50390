"""Small media files and marks, and plain views of a set that was read."""

import base64
import io

from PIL import ExifTags, Image

from noria_components.labels.answers import Mark, Shape, only_class
from noria_components.runtime.sounds import EXAMPLE_SOUND

WAV = base64.b64decode(EXAMPLE_SOUND)
MP4 = b"\0\0\0\x18ftypmp42"


def encoded(image, form="PNG", orientation=None, **options):
    if orientation:
        options["exif"] = Image.Exif()
        options["exif"][ExifTags.Base.Orientation] = orientation
    image.save(file := io.BytesIO(), form, **options)
    return file.getvalue()


PNG = encoded(Image.new("RGB", (200, 100), "red"))


def mark(shape, label=None, *points, **more):
    return Mark(shape=Shape(shape), label=label, points=points, **more)


def answers(found):
    return {one.media.name: one.answer for one in found.items}


def classes(found):
    return {one.media.name: only_class(one.answer) for one in found.items}


def said(found):
    return " ".join(problem.message for problem in found.problems)
