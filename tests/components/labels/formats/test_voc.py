import pytest

from noria_components.tables.schema import ReadOptions
from noria_core.errors import Refusal
from tests.components.labels.formats.samples import PNG, answers, mark

BOX = "<bndbox><xmin>20.5</xmin><ymin>10</ymin><xmax>250</xmax><ymax>50.25</ymax></bndbox>"


def voc(place=BOX, label="cat"):
    return f"<annotation><filename>2.png</filename><object><name>{label}</name>{place}</object></annotation>"


def test_decimal_corners_are_read_for_the_image_that_the_file_is_named_after(read):
    images = {f"JPEGImages/{number}.png": PNG for number in (1, 2, 3)}
    found = read(images | {"Annotations/1.xml": voc(), "Annotations/3.xml": "<annotation/>"})
    assert list(answers(found).values()) == [(mark("box", "cat", 0.1025, 0.1, 1, 0.5025),), None, ()]


def test_a_rotated_box_becomes_the_upright_box_around_it(read):
    turned = "<robndbox><cx>100</cx><cy>50</cy><w>80</w><h>20</h><angle>1.5707963</angle></robndbox>"
    assert read({"1.png": PNG, "1.xml": voc(turned)}).items[0].answer == (
        mark("box", "cat", 0.45, 0.1, 0.55, 0.9),
    )


def test_an_encoding_is_declared_or_named_and_never_guessed(read):
    files = {"1.png": PNG, "1.xml": voc(label="斑马").encode("gb18030")}
    with pytest.raises(Refusal, match="--encoding"):
        read(files)
    assert list(read(files, options=ReadOptions(encoding="gb18030")).labels) == ["斑马"]
    files["1.xml"] = b'<?xml version="1.0" encoding="GBK"?>' + files["1.xml"]
    assert list(read(files).labels) == ["斑马"]


@pytest.mark.parametrize("text", ['<!DOCTYPE a [<!ENTITY e "x">]>' + voc(label="&e;"), voc()[:-5], voc("")])
def test_entities_and_damage_are_refused(read, text):
    with pytest.raises(Refusal, match=r"1\.xml is not Pascal VOC"):
        read({"1.png": PNG, "1.xml": text})
