import pytest

from noria_components.detection.checking import check
from noria_components.detection.sizing import settings_for, wanted_side
from noria_components.training.options import Options
from tests.objects import sample

BOX = ("red", (10, 10, 50, 50))
SOUND = [sample(str(number), [BOX], is_test=number < 20) for number in range(120)]


def test_a_sound_set_has_no_problems():
    assert check(SOUND, Options()) == []


@pytest.mark.parametrize(
    ("samples", "message"),
    [
        (SOUND[:60], "few boxes to learn from: 40"),
        ([*SOUND, sample("x", [("blue", BOX[1])])], 'mAP leaves them out: "blue"'),
        ([*SOUND, sample("x", [])], "what is no object: 1"),
        ([*SOUND, sample("x", [BOX, BOX])], 'the same box twice: "x"'),
        ([*SOUND, sample("x", [("red", (5, 5, 5.5, 50))])], 'under 1/200 of their side: "x"'),
    ],
)
def test_what_is_odd_is_named(samples, message):
    (problem,) = check(samples, Options())
    assert message in problem.message


@pytest.mark.parametrize(
    ("size", "small", "side"),
    [((2000, 1000), 400, 320), ((2000, 1000), 80, 512), ((2000, 1000), 10, 800), ((200, 100), 4, 224)],
)
def test_the_canvas_follows_the_smallest_class_however_rare(size, small, side):
    large = [("red", (0, 0, size[1], size[1]))] * 20
    assert wanted_side([sample("a", [*large, ("blue", (0, 0, small, small))], size=size)], 800) == side


def test_the_canvas_has_the_shape_of_the_images_and_room_for_a_crowd():
    lying, upright = sample("a", [BOX] * 80, size=(640, 480)), sample("b", [], size=(480, 640))
    assert settings_for([lying], 320).model_dump(include={"canvas", "most"}) == {
        "canvas": (320, 256),
        "most": 160,
    }
    assert settings_for([lying, upright], 320).canvas == (320, 320)
