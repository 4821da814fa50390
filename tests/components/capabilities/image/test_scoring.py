"""What is done with the networks' outputs, on numbers that need no network."""

import numpy as np
import pytest
from PIL import Image

from noria_components.capabilities.answers import Box
from noria_components.capabilities.image.detector import boxes_of, scaled
from noria_components.capabilities.image.naming import ranked
from noria_components.capabilities.image.review import marked_lines
from noria_components.capabilities.image.sensitive import Classes
from noria_components.capabilities.language.cards import Hit


def near(*axes, seed=0):
    """A unit vector that lies mostly along these axes."""
    vector = np.random.default_rng(seed).normal(0, 0.02, 384)
    vector[list(axes)] += 1
    return (vector / np.linalg.norm(vector)).astype(np.float32)


def test_guesses_become_boxes_inside_the_picture_and_one_for_each_object():
    guesses = [
        (0.5, 0.5, 0.2, 0.4, 0.8, 0.1),
        (0.5, 0.5, 0.2, 0.38, 0.75, 0.1),
        (0.95, 0.5, 0.2, 0.4, 0.05, 0.9),
        (0.1, 0.1, 0.1, 0.1, 0.4, 0.4),
    ]
    boxes = boxes_of(np.array(guesses, np.float32), (200, 100), threshold=0.7)
    assert boxes.labels.tolist() == [1, 0]
    assert np.allclose(boxes.corners, [(170, 30, 200, 70), (80, 30, 120, 70)])


@pytest.mark.parametrize(
    ("size", "seen"), [((640, 480), (400, 300)), ((30, 30), (300, 300)), ((10_000, 8), (500, 1))]
)
def test_the_detector_s_work_is_bounded_whatever_the_shape(size, seen):
    assert scaled(Image.new("RGB", size), 300).shape == (1, seen[1], seen[0], 3)


def test_labels_share_one_whole_even_where_few_are_given():
    items = ranked(["a", "b", "c"], np.log([1.0, 6.0, 3.0]) + 1000, most=2)
    assert [(one.text, one.score) for one in items] == [("b", 0.6), ("c", 0.3)]


def test_what_is_like_no_example_scores_low_without_safe_ones():
    classes = Classes(np.array([near(0), near(1, seed=1)]), ["fight", "weapon"])
    assert list(scores := classes.scores(near(1, seed=2))) == ["weapon", "fight"]
    assert scores["weapon"] > 0.5 > scores["fight"]
    assert max(classes.scores(near(2, seed=3)).values()) < 0.05


def test_a_safe_example_clears_its_likes_and_no_others():
    fights = [near(0, 1, 2, 3, 4, 5, seed=seed) for seed in range(3)]
    fight, sport = near(0, 1, 2, 3, 4, 5, seed=5), near(0, 1, 2, 3, 4, 6, seed=6)
    assert Classes(np.array(fights), ["fight"] * 3).scores(sport)["fight"] > 0.5
    told = Classes(np.array([*fights, near(0, 1, 2, 3, 4, 6, seed=4)]), ["fight"] * 3 + ["safe"])
    assert told.names == ["fight"]
    assert told.scores(sport)["fight"] < 0.5 < told.scores(fight)["fight"]


def test_a_hit_marks_each_line_that_it_touches():
    lines = [
        Box(label="text", score=0.9, xyxy=(0, 0, 1, 1), text=one) for one in ("win", "free", "cash", "now")
    ]
    hit = Hit(start=4, end=13, text="free\ncash", label="fraud")
    assert [(box.text, box.label) for box in marked_lines(lines, [hit])] == [
        ("free", "fraud"),
        ("cash", "fraud"),
    ]
