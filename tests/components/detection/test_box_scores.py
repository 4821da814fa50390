import numpy as np
import pytest

from noria_components.detection.evaluation import Comparison, usual_places
from noria_components.detection.scoring import balanced_threshold, lossless_threshold
from noria_components.runtime.detection.boxes import Boxes
from noria_core.errors import Refusal
from tests.objects import sample

HERE, THERE, NOWHERE = (0, 0, 64, 48), (64, 96, 128, 192), (0, 150, 20, 170)


def box(label, corners, score=0.9):
    return {"label": label, "score": score, "xyxy": corners}


def boxes(*found):
    corners, scores = zip(*found, strict=True)
    return Boxes(np.float32(corners), np.zeros(len(found), np.int64), np.float32(scores))


def test_a_false_box_on_a_negative_and_an_unknown_class_both_cost():
    samples = [sample("a", [("red", HERE)]), sample("b", []), sample("c", [("new", THERE)])]
    compared = Comparison(samples, [[box("red", (0, 0, 64, 30), 0.5)], [box("red", THERE, 0.8)], []])
    # Red is found second, and overlaps by 0.625: enough at three of COCO's ten levels.
    expected = {"map50": 0.25, "map": 0.075, "precision": 0.5, "recall": 0.5}
    assert compared.scores("map50").values == pytest.approx(expected)
    found = compared.diagnostics()
    assert [(one.label, one.boxes, one.ap50) for one in found.class_scores] == [
        ("new", 1, 0),
        ("red", 1, pytest.approx(0.5)),
    ]
    assert [one.file for one in found.mistakes] == ["b", "c"]
    assert found.mistakes[1].true_boxes[0].corners == found.mistakes[0].boxes[0].corners == (0.5, 0.5, 1, 1)
    assert [(one.file, one.boxes) for one in compared.diagnostics(0.9).mistakes] == [("a", ()), ("c", ())]


def test_a_second_box_on_one_object_is_false():
    compared = Comparison([sample("a", [("red", HERE)])], [[box("red", HERE), box("red", HERE, 0.3)]])
    assert compared.scores("map").values["precision"] == 0.5


def test_every_box_of_a_crowd_counts():
    crowd = [("red", (x, y, x + 8, y + 8)) for x in range(0, 120, 10) for y in range(0, 120, 10)]
    assert Comparison([sample("a", crowd)], [[box(*one) for one in crowd]]).scores(
        "map"
    ).value == pytest.approx(1)


def test_no_answers_score_nothing_and_no_true_boxes_are_refused():
    assert set(Comparison([sample("a", [("red", HERE)])], [[]]).scores("map").values.values()) == {0}
    with pytest.raises(Refusal, match="No test image has a box"):
        Comparison([sample("a", [])], [[box("red", HERE)]])


def test_the_baseline_finds_only_what_never_moves():
    known = [sample("a", [("red", HERE), ("blue", THERE)])]
    tested = [sample("b", [("red", HERE), ("blue", NOWHERE)])]
    assert usual_places(known, tested).scores("map50").value == pytest.approx(0.5)


def test_one_threshold_keeps_the_precision_and_the_other_balances():
    truths = [boxes((HERE, 1), (THERE, 1))]
    found = [boxes((HERE, 0.75), *[(NOWHERE, 0.4)] * 4, (THERE, 0.15), (NOWHERE, 0.03))]
    assert lossless_threshold(truths, found, "map50") == 0.1
    assert balanced_threshold(truths, found) == 0.75
