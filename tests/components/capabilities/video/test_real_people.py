import pytest
from PIL import Image

from benchmarks.capabilities.installed import model_of
from benchmarks.capabilities.people_sets import talker, video_of
from noria_components.capabilities.progress import as_batch
from noria_components.capabilities.video.cards import COUNTING, KEY_POINTS

pytestmark = pytest.mark.frameworks


@pytest.fixture(scope="module")
def passing():
    """A real person, whose picture slides to the right."""
    frames = []
    for at, picture in enumerate(talker()[:5]):
        frames.append(frame := Image.new("RGB", (400, 144), "grey"))
        frame.paste(picture, (50 * at, 0))
    return video_of(frames, 3)


def test_a_crossing_is_counted_and_a_batch_hears_the_progress(passing):
    model, shares = model_of(COUNTING), []
    with as_batch(shares.append):
        (answer,) = model.predict([{"file": passing, "line": "[[0.5, 1], [0.5, 0]]"}])
    assert (answer["people"], answer["entered"], answer["exited"]) == (1, 1, 0)
    assert any(0 < share < 1 for share in shares)


def test_a_body_is_followed_by_its_points(passing):
    (answer,) = model_of(KEY_POINTS).predict([{"file": passing}])
    noses = [body["points"][answer["names"].index("nose")][0] for body in answer["bodies"]]
    assert noses == pytest.approx([85 + 50 * at for at in range(5)], abs=12)
    assert answer["people"] == 1
