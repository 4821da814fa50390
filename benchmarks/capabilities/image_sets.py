"""The pictures that the image capabilities are measured on."""

import io
import random
import sysconfig
import tomllib
import zipfile
from collections.abc import Iterator
from pathlib import Path

import av
from PIL import Image, ImageDraw, ImageEnhance

from benchmarks.capabilities.papers import SANS, font_of
from noria_components.runtime.images import open_image

LABELS = tomllib.loads(Path(__file__).with_name("image.toml").read_text(encoding="utf-8"))
PACKAGES = Path(sysconfig.get_path("purelib"))


def photos() -> list[tuple[bytes, dict[str, list[str]]]]:
    return [((PACKAGES / path).read_bytes(), truth) for path, truth in LABELS["photos"].items()]


def land(data: Path, numbers: range) -> list[tuple[bytes, str]]:
    with zipfile.ZipFile(data / "images/eurosat.zip") as archive:
        return [(archive.read(f"{one}/{one}_{n}.jpg"), one) for one in LABELS["land"] for n in numbers]


def blood(data: Path, count: int) -> list[bytes]:
    with zipfile.ZipFile(data / "detection/bccd_voc.zip") as archive:
        return [archive.read(name) for name in sorted(n for n in archive.namelist() if ".jpg" in n)[:count]]


def frames(data: Path) -> Iterator[tuple[bytes, int]]:
    for name, counts in LABELS["people"].items():
        with av.open(data / "people" / name) as video:
            for number, frame in enumerate(video.decode(video=0)):
                if str(number) in counts:
                    yield jpeg(frame.to_image(), 95), counts[str(number)]


def logos() -> dict[str, bytes]:
    return {name: (PACKAGES / path).read_bytes() for name, path in LABELS["logos"].items()}


def jpeg(picture: Image.Image, quality: int = 75) -> bytes:
    picture.save(file := io.BytesIO(), "JPEG", quality=quality)
    return file.getvalue()


def altered(file: bytes, chance: random.Random) -> bytes:
    """Cropped by up to 15% on each side, darker, half the size and strongly compressed."""
    picture = open_image(file)
    left, top, right, bottom = (chance.uniform(0, 0.15) * side for side in picture.size * 2)
    cut = picture.crop((left, top, picture.width - right, picture.height - bottom)).reduce(2)
    return jpeg(ImageEnhance.Brightness(cut).enhance(0.8), 50)


def pasted(file: bytes, logo: bytes, chance: random.Random) -> tuple[bytes, list[int]]:
    """The photo at 800 by 600, with the logo on white: 80 to 250 pixels long, squeezed, turned and dimmed."""
    photo, mark = open_image(file).resize((800, 600)), ImageEnhance.Brightness(open_image(logo)).enhance(0.8)
    scale = chance.uniform(80, 250) / max(mark.size)
    mark = mark.resize((round(mark.width * scale * chance.uniform(0.8, 1)), round(mark.height * scale)))
    mark = mark.convert("RGBA").rotate(chance.uniform(-30, 30), Image.Resampling.BICUBIC, expand=True)
    left, top = chance.randrange(800 - mark.width), chance.randrange(600 - mark.height)
    photo.paste(mark, (left, top), mark)
    return jpeg(photo), [left, top, left + mark.width, top + mark.height]


def captioned(file: bytes, text: str) -> bytes:
    photo = open_image(file).resize((800, 600))
    style = {"font": font_of(SANS, 40), "stroke_width": 3, "stroke_fill": "black"}
    ImageDraw.Draw(photo).text((40, 500), text, "white", **style)
    return jpeg(photo)
