import math

import pytest

from noria_components.runtime.answers import answering
from noria_components.runtime.manifest import Manifest

_MEMBER = {"algorithm": "a", "weight": 1, "format": "linear", "file": "a", "output": {"offset": [0]}}


def answers(scores, **parts):
    return answering(Manifest(kind="k", inputs=(), example={}, members=[_MEMBER], files={}, **parts))(scores)


def test_each_band_of_values_has_its_margins_and_none_passes_the_floor():
    interval = {"coverage": 0.8, "edges": [10], "below": [2, 5], "above": [1, 7], "least": 0}
    found = [(one["lower"], one["upper"]) for one in answers([-1.0, 1.0, 9.0, 10.0], interval=interval)]
    assert found == [(-1, 0), (0, 2), (7, 10), (5, 17)]


def test_calibration_moves_the_probabilities_and_the_label_with_them():
    (two,) = answers([1.0], classes=("a", "b"), calibration={"scale": 2, "offset": [-2 - math.log(3)]})
    assert two == {"label": "a", "probabilities": pytest.approx({"a": 0.75, "b": 0.25})}
    (three,) = answers([0.0, math.log(4), 0.0], classes=("a", "b", "c"), calibration={"scale": 0.5})
    assert three == {"label": "b", "probabilities": pytest.approx({"a": 0.25, "b": 0.5, "c": 0.25})}


@pytest.mark.parametrize(
    ("decision", "label"),
    [
        ({"weights": {"c": 3}}, "c"),
        ({"positive": "b", "threshold": 0.25}, "b"),
        ({"positive": "a", "threshold": 0.6}, "b"),
        ({"positive": "a", "threshold": 0.6, "weights": {"c": 2}}, "c"),
    ],
)
def test_a_decision_chooses_the_label_and_leaves_the_probabilities(decision, label):
    shares = {"a": 0.5, "b": 0.3, "c": 0.2}
    (found,) = answers(list(map(math.log, shares.values())), classes=tuple(shares), decision=decision)
    assert found == {"label": label, "probabilities": pytest.approx(shares)}
