import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays

from noria_components.labels.masks import pixels_of, runs_of
from noria_components.labels.results import CONTROL, TYPES, Control, marks_of, results_of
from tests.components.labels.formats.samples import mark


def generated(one):
    return Control(CONTROL, "item", TYPES[one.shape], one.shape, caption="caption")


def result(kind, value, **more):
    return {"id": "a", "from_name": CONTROL, "type": kind, "value": value, **more}


@pytest.mark.parametrize(
    "answer",
    [
        (),
        (mark("class", "007"), mark("class", "NA")),
        (mark("number", None, 2.5),),
        (mark("text", text="a\nb"),),
        (mark("box", "a", 0.1, 0.2, 0.3, 0.7, text="sign"), mark("box", None, 0, 0, 1, 1)),
        (mark("polygon", "a", 0, 0, 1, 0, 0.5, 1),),
        (mark("point", "a", 0.5, 0.25),),
        (mark("span", "a", 2, 6, text="Oslo"),),
        (mark("segment", "a", 0.5, 2, text="hello"),),
        (mark("track", "a", 1, 0, 0, 0.5, 0.5, 1, 9, 0.5, 0.5, 1, 1, 0),),
    ],
)
@pytest.mark.parametrize("text", [None, "😀 Oslo"])
def test_each_shape_comes_back_the_same(answer, text):
    assert marks_of(results_of(answer, generated, (200, 100)), text) == answer


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=12)).filter(np.any))
def test_masks_come_back_the_same(pixels):
    (back,) = marks_of(results_of((mark("mask", "a", *runs_of(pixels)),), generated))
    assert np.array_equal(pixels_of(back.points), pixels)


def test_a_label_from_a_separate_tag_joins_its_region():
    answer = (mark("box", "a", 0, 0, 0.5, 0.5, control="box"),)
    results = results_of(answer, lambda one: Control("box", "item", "rectangle", one.shape, labeller="kind"))
    assert marks_of(results) == answer
    assert marks_of([results[0], result("choices", {"choices": ["a"]}, id=results[0]["id"])]) == answer


@pytest.mark.parametrize(
    ("value", "boxes"),
    [
        ({"x": 50, "y": 10, "width": 20, "height": 20, "rotation": 90}, [(0.4, 0.1, 0.5, 0.5)]),
        ({"x": -10, "y": 90, "width": 30, "height": 30}, [(0, 0.9, 0.2, 1)]),
        ({"x": 110, "y": 0, "width": 5, "height": 5}, []),
    ],
)
def test_a_box_is_upright_and_inside_the_image(value, boxes):
    found = marks_of([result("rectanglelabels", value, original_width=200, original_height=100)])
    assert [one.points for one in found] == boxes


@pytest.mark.parametrize("start", [2, 3])
def test_a_span_after_an_emoji_holds_the_same_characters(start):
    span = result("labels", {"start": start, "end": start + 4, "text": "Oslo", "labels": ["a"]})
    assert marks_of([span], "😀 Oslo!") == (mark("span", "a", 2, 6, text="Oslo"),)


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({}, "form"),
        (result("choices", None), "form"),
        (result("number", {"number": float("inf")}), "finite"),
        (result("labels", {"start": float("nan"), "end": 1}), "finite"),
        (result("ellipselabels", {}), "ellipselabels"),
        (result("brushlabels", {"rle": [255] * 9}, original_width=2, original_height=2), "size"),
    ],
)
def test_what_no_screen_sends_is_a_value_error(wrong, cause):
    with pytest.raises(ValueError, match=cause):
        marks_of([wrong])
