import re

import pytest

from noria.portal import drawings
from noria.portal.templating import environment_of

HOSTILE = '"><script>'


def drawn(answer, text=""):
    source = '{% import "services/drawings.html" as draw with context %}{{ draw.drawn(answer, "y", text) }}'
    page = environment_of("en").from_string(source).render(answer=answer, text=text, drawings=drawings)
    assert "<script>" not in page
    return page


def bars_in(page):
    return re.findall(r'">([^<]*)</span><svg[^>]*><rect x="(.*?)%" width="(.*?)%".*?<b>(.*?)</b>', page)


def test_the_likeliest_classes_come_first():
    shares = {f"class {number}": 0.01 for number in range(20)} | {HOSTILE: 0.2, "007": 0.6}
    page = drawn({"label": "007", "probabilities": shares})
    assert bars_in(page)[0] == ("007", "0", "60.0", "60.0%")
    assert "The likeliest 12 of 22 classes." in page


def test_contributions_go_each_way_from_the_middle_and_still_add_up():
    shares = {"up": 2.0, "down": -4.0} | {f"small {number}": 0.125 for number in range(19)}
    page = drawn({"value": 0, "explanation": {"baseline": 0.1, "contributions": shares}})
    assert "<b>0</b>" in page
    assert bars_in(page)[:2] == [("down", "0.0", "50.0", "−4.000"), ("up", "50.0", "25.0", "+2.000")]
    assert bars_in(page)[-1] == ("All other inputs", "50.0", "15.62", "+1.250")
    still = drawn({"value": 1, "explanation": {"baseline": 1, "contributions": {"a": 0.0}}})
    assert bars_in(still) == [("a", "50.0", "0.0", "0")]


def test_boxes_are_placed_in_the_images_own_pixels():
    page = drawn({"boxes": [{"label": HOSTILE, "score": 0.5, "xyxy": [10, 20.5, 110, 70]}]})
    assert '<rect x="10" y="20.5" width="100" height="49.5"/>' in page
    assert "It found nothing." in drawn({"boxes": []})


def test_spans_hold_the_same_characters_after_an_emoji():
    text = "👩‍🔬 <script> met 𠮷田 in Paris"
    spans = [
        {"start": (at := text.index(one)), "end": at + len(one), "label": HOSTILE}
        for one in ("Paris", "𠮷田")
    ]
    assert re.findall(r">([^<]*)</mark>", drawn({"spans": spans}, text)) == ["𠮷田", "Paris"]


def test_spans_that_overlap_or_overshoot_lose_no_text():
    spans = [(0, 13, "org"), (8, 13, "place"), (14, 99, "rest"), (3, 3, "empty"), (50, 60, "outside")]
    pieces = drawings.pieces_of(
        "Bank of China is", [dict(zip(("start", "end", "label"), one, strict=True)) for one in spans]
    )
    assert [(one.text, one.labels, one.ending) for one in pieces] == [
        ("Bank of ", ("org",), ()),
        ("China", ("org", "place"), ("place", "org")),
        (" ", (), ()),
        ("is", ("rest",), ("rest",)),
    ]


@pytest.mark.parametrize(
    ("steps", "line", "band"),
    [
        ([(10, 5, 15), (15, 5, 25)], "0.0,75.0 100.0,50.0", "0.0,50.0 100.0,0.0 100.0,100.0 0.0,100.0"),
        ([(-1, -2, 0)], "0.0,50.0 100.0,50.0", "0.0,0.0 100.0,0.0 100.0,100.0 0.0,100.0"),
        ([(3, None, None), (3,)], "0.0,50 100.0,50", "0.0,50 100.0,50 100.0,50 0.0,50"),
    ],
)
def test_a_forecast_is_a_line_inside_its_interval(steps, line, band):
    forecast = [dict(zip(("value", "lower", "upper"), step, strict=False), time=HOSTILE) for step in steps]
    assert f'<polygon points="{band}"/><polyline points="{line}"/>' in drawn({"forecast": forecast})


def test_text_stays_text():
    assert "line 1\n&lt;script&gt;" in drawn({"text": "line 1\n<script>"})
