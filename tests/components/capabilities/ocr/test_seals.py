import numpy as np
import pytest
from PIL import Image

from benchmarks.capabilities.papers import BLUE, RED, Placed, drawn, ruled, seal, signature, stamped
from noria_components.capabilities.ocr.imprints import ALIKE, best_match, imprint_of
from noria_components.capabilities.ocr.marks import cropped_mark, lone_mark, marks_of
from tests.papers import page_of

TEXTS = [
    Placed("The parties agree.", 30, 20),
    Placed("For the supplier", 30, 170),
    Placed("Signed:", 330, 170),
]


def marks_on(image):
    return marks_of(page_of(TEXTS, image))


def closest(mark, *references):
    imprints = np.array([imprint_of(cropped_mark(one).ink, mark.sort) for one in references])
    return best_match(imprint_of(mark.ink, mark.sort), imprints, mark.sort)


def test_a_turned_seal_over_print_is_like_its_reference_and_unlike_a_namesakes():
    (mark,) = marks_on(
        stamped(drawn(TEXTS, size=(720, 320)), seal("SAMPLE LTD"), (40, 80), turn=50, zoom=0.85)
    )
    assert (mark.sort, mark.region.x, mark.region.y) == (
        "seal",
        pytest.approx(142, abs=3),
        pytest.approx(182, abs=3),
    )
    place, similarity = closest(mark, seal("SIMPLY LTD"), seal("SAMPLE LTD"))
    assert place == 1
    assert similarity > ALIKE["seal"] > closest(mark, seal("SIMPLY LTD")).similarity


@pytest.mark.parametrize("colour", [BLUE, (25, 25, 25)])
def test_a_signature_on_its_line_is_like_its_writers_and_unlike_anothers(colour):
    form = ruled(drawn(TEXTS, size=(720, 320)), [(420, 200, 700, 200)])
    (mark,) = marks_on(stamped(form, signature(1, take=1, colour=colour), (420, 110)))
    assert mark.sort == "signature"
    assert (
        closest(mark, signature(1, 0)).similarity
        > ALIKE["signature"]
        > closest(mark, signature(2, 0)).similarity
    )


def test_print_and_rules_and_red_patches_are_no_marks():
    form = ruled(drawn(TEXTS, size=(720, 320)), [(420, 200, 700, 200)])
    form.paste(RED, (500, 10, 600, 110))
    assert marks_on(form) == []


def test_a_picture_of_only_a_signature_is_one_and_a_blot_or_print_is_not():
    blot = Image.new("RGB", (200, 200), "white")
    blot.paste("black", (20, 20, 70, 70))
    assert [mark.sort for mark in lone_mark(page_of([], signature(1, 0)))] == ["signature"]
    assert lone_mark(page_of([], blot)) == lone_mark(page_of(TEXTS[:1], drawn(TEXTS[:1]))) == []


def test_a_black_seal_is_known_by_its_border_and_blank_paper_is_nothing():
    assert cropped_mark(seal("SAMPLE LTD").convert("L").convert("RGB")).sort == "seal"
    assert cropped_mark(Image.new("RGB", (80, 80), "white")) is None
