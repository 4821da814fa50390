import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from noria_components.capabilities.image.cards import Logo, Sighting
from noria_components.capabilities.image.logos import Spotter
from noria_components.capabilities.shelves import stock
from noria_components.runtime.values import InputError


def png(picture):
    picture.save(file := io.BytesIO(), "PNG", compress_level=0)
    return file.getvalue()


def logo(word, colour="navy"):
    picture = Image.new("RGB", (200, 80), "white")
    draw = ImageDraw.Draw(picture)
    draw.regular_polygon((32, 40, 26), len(word), fill=colour)
    draw.text((64, 20), word, colour, font_size=36, stroke_width=1)
    return picture


def scene(*marks, size=(420, 260)):
    noise = np.random.default_rng(0).integers(60, 200, (20, 30, 3), np.uint8)
    picture = Image.fromarray(noise).resize(size, Image.Resampling.BICUBIC)
    for mark, place in marks:
        picture.paste(mark, place, mark.convert("RGBA"))
    return Sighting(file=png(picture))


@pytest.fixture(scope="module")
def spotter(tmp_path_factory):
    spotter = Spotter(tmp_path_factory.mktemp("weights"))
    stock(spotter, logos=[Logo(label=word, file=png(logo(word))) for word in ("Kwarg", "Zebu&5")])
    return spotter


def test_each_copy_is_boxed_whatever_its_size_and_angle(spotter):
    turned = logo("Kwarg").resize((150, 60)).rotate(90, expand=True)
    boxes = spotter.answer(scene((logo("Kwarg"), (20, 30)), (turned, (300, 80)))).boxes
    assert [box.label for box in boxes] == ["Kwarg", "Kwarg"]
    places = sorted(box.xyxy for box in boxes)
    assert np.allclose(places, [(20, 30, 220, 110), (300, 80, 360, 230)], atol=5)


def test_two_logos_are_told_apart(spotter):
    boxes = spotter.answer(scene((logo("Zebu&5", "darkred"), (10, 10)), (logo("Kwarg"), (200, 160)))).boxes
    assert {box.label: round(box.xyxy[1], -1) for box in boxes} == {"Zebu&5": 10, "Kwarg": 160}


@pytest.mark.parametrize("other", [logo("gawrK"), ImageOps.mirror(logo("Kwarg"))], ids=["letters", "mirror"])
def test_the_same_shapes_in_another_order_are_no_logo(spotter, other):
    assert spotter.answer(scene((other, (100, 90)))).boxes == []


@pytest.mark.parametrize("size", [(64, 64), (4000, 8)])
def test_a_blank_picture_has_none(spotter, size):
    assert spotter.answer(Sighting(file=png(Image.new("RGB", size, "grey")))).boxes == []


def test_a_plain_example_is_refused(spotter):
    with pytest.raises(InputError, match="too plain"):
        spotter.derive(Logo(label="red", file=png(Image.new("RGB", (100, 100), "red"))))
