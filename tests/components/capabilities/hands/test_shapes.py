import numpy as np
import pytest

from noria_components.capabilities.hands.shapes import gesture_of, shape_of

THUMBS = {
    "in": [(-3, -2, 0), (-4, -5, -1), (-3, -7, -3), (-1, -9, -4)],
    "out": [(-3, -2, 0), (-6, -4, 0), (-9, -5, 0), (-12, -6, 0)],
    "touching": [(-3, -2, 0), (-4, -4, -1), (-4, -6, -2), (-3, -7, -3)],
}


def hand(straight: str, thumb: str, degrees: float = 0) -> np.ndarray:
    """Its fingers point up, before it is turned clockwise."""
    points = [(0, 0, 0), *THUMBS[thumb]]
    for x, is_straight in zip((-2, 0, 2, 4), straight, strict=True):
        joints = [(-14, 0), (-17, 0), (-19, 0)] if is_straight == "1" else [(-12, -3), (-9, -4), (-7, -2)]
        points += [(x, -10, 0), *((x, y, z) for y, z in joints)]
    made = np.array(points, float)
    turned = (made[:, 0] + 1j * made[:, 1]) * np.exp(1j * np.radians(degrees))
    return np.c_[turned.real, turned.imag, made[:, 2]]


@pytest.mark.parametrize(
    ("made", "name"),
    [
        (("1111", "out"), "open-palm"),
        (("1111", "out", 180), "open-palm"),
        (("0000", "in"), "fist"),
        (("0000", "out", 80), "thumbs-up"),
        (("0000", "out", -100), "thumbs-down"),
        (("0000", "out"), "other"),
        (("1000", "in"), "pointing"),
        (("1100", "in"), "victory"),
        (("0111", "touching"), "ok"),
        (("0001", "out"), "call-me"),
        (("1001", "in"), "horns"),
        (("1001", "out"), "love-you"),
        (("0110", "in"), "other"),
    ],
)
def test_straight_fingers_name_a_gesture(made, name):
    assert gesture_of(hand(*made)) == name


def test_a_shape_is_that_of_either_hand_at_any_size_but_not_upside_down():
    shape = shape_of(hand("1100", "in"))
    assert shape_of(hand("1100", "in") * (-7, 7, 7) + 50) == pytest.approx(shape, abs=1e-6)
    for other in (hand("1100", "in", 180), hand("1000", "in")):
        assert np.linalg.norm(shape_of(other) - shape) > 0.2
