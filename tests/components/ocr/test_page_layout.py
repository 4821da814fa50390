import numpy as np
import pytest
from PIL import Image

from noria_components.labels.answers import Mark, Shape
from noria_components.ocr.truth import true_text, written
from noria_components.runtime.detection.detector import Settings
from noria_components.runtime.ocr.finders import STRIP, grown_cores, join_strips
from noria_components.runtime.ocr.recogniser import decode
from noria_components.runtime.ocr.regions import Region
from tests.writing import drawn, sample


def polygon(text, region, side=1000):
    return Mark(shape=Shape.POLYGON, points=(region.corners / side).ravel().tolist(), text=text)


@pytest.mark.parametrize("angle", [0, 0.1, -0.1])
def test_a_skewed_page_is_read_by_rows(angle):
    places = {"5.00": (700, 232), "Rice": (100, 230), "2.50": (700, 198), "Tea": (100, 200)}
    turn = np.array([(np.cos(angle), np.sin(angle)), (-np.sin(angle), np.cos(angle))])
    marks = [polygon(text, Region(*(place @ turn), 100, 24, angle)) for text, place in places.items()]
    assert true_text(sample("page", *marks, size=(1000, 1000))) == "Tea 2.50\nRice 5.00"


@pytest.mark.parametrize("degrees", [0, 20, -20, -90])
def test_a_turned_line_or_a_column_is_cut_out_level(degrees):
    line, sheet = drawn("Total 420 工"), Image.new("RGB", (300, 300), "white")
    line = line.crop((0, 0, line.width // 2 * 2, line.height))
    sheet.paste(line, (150 - line.width // 2, 134))
    mark = polygon("", Region(150, 150, *line.size, -np.radians(degrees)), 300).model_copy(
        update={"text": "x"}
    )
    ((region, _),) = written(sample("page", mark, size=sheet.size))
    cut = region.cut(sheet.rotate(degrees, Image.Resampling.BICUBIC))
    assert cut.size == line.size
    assert np.abs(np.asarray(cut, float) - np.asarray(line)).mean() < 8


def test_a_core_grows_to_its_line_and_specks_and_doubts_are_dropped():
    heat = np.zeros((64, 128), np.float32)
    heat[10:20, 20:110], heat[40, 5], heat[40:50, 30:90] = 0.9, 0.9, 0.4
    (region,) = grown_cores(heat, (256, 128))
    assert region.xyxy((256, 128)) == pytest.approx([25.6, 5.6, 234.4, 54.4])


def test_strips_join_across_a_space_but_not_across_a_gap_or_into_the_next_line():
    cells = np.zeros((4, 12, 5), np.float32)
    for row, columns in ((1, (0, 1, 3, 4, 9, 10)), (2, (2, 3))):
        for column in columns:
            cells[row, column] = (STRIP * column, 10 * row, STRIP * (column + 1), 10 * row + 9, 0.9)
    boxes = join_strips(cells.reshape(-1, 5), (192, 64), Settings(canvas=(96, 32)))
    assert sorted(boxes.corners.tolist()) == [[0, 20, 80, 38], [32, 40, 64, 58], [144, 20, 176, 38]]


def test_only_a_blank_parts_two_characters_alike():
    steps = 0.8 * np.eye(3, dtype=np.float32)[[1, 1, 0, 1, 2, 2, 0]]
    assert decode(steps, ("7", "口")) == ("77口", pytest.approx(0.8))
