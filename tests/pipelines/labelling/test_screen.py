from xml.etree.ElementTree import fromstring

import pytest

from noria_pipelines.labelling import screen


def test_classes_stay_text_in_the_screen():
    classes = ['"><Style>', "NA", "a & b"]
    choices = fromstring(screen.screen_config(classes)).iter("Choice")
    assert [choice.get("value") for choice in choices] == classes


@pytest.mark.parametrize(
    ("value", "classes", "answer"),
    [
        ({"choices": ["007"]}, ["007", "7"], "007"),
        ({"choices": ["other"]}, ["007", "7"], None),
        ({"choices": ["007", "7"]}, ["007", "7"], None),
        ({"number": 3}, ["007", "7"], None),
        ({"number": 3}, [], "3.0"),
        ({"number": "three"}, [], None),
    ],
)
def test_only_an_answer_that_the_screen_offers_is_a_vote(value, classes, answer):
    assert screen.answer_in([{"from_name": screen.CONTROL, "value": value}], classes) == answer
