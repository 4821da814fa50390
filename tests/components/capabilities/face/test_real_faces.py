import numpy as np
import pytest
from PIL import Image, ImageOps

from benchmarks.capabilities.installed import folder_of, model_of, stock
from benchmarks.capabilities.people_sets import (
    framed,
    performance,
    png,
    portraits,
    resnet_folder,
    talker,
    video_of,
)
from noria_components.capabilities.checks import check
from noria_components.capabilities.face.cards import (
    COMPARISON,
    DETECTION,
    LANDMARKS,
    LIVENESS,
    NETWORK,
    SEARCH,
)
from noria_components.capabilities.face.resnet import prepare
from noria_components.runtime import InputError
from noria_components.runtime.sessions import open_file

pytestmark = pytest.mark.frameworks


@pytest.fixture(scope="module")
def faces():
    return {key: framed(picture) for key, picture in portraits().items()}


def side_by_side(one: Image.Image, other: Image.Image) -> bytes:
    """The second is the larger."""
    both = Image.new("RGB", (400, 240), "grey")
    both.paste(one, (0, 40))
    both.paste(other.resize((240, 240)), (160, 0))
    return png(both)


def test_zoom_finds_a_small_face_where_it_is(faces):
    (wall := Image.new("RGB", (2400, 1600), "grey")).paste(faces[1, 1], (1500, 900))
    (box,) = model_of(DETECTION).predict([{"file": png(wall), "zoom": 4}])[0]["boxes"]
    assert box["xyxy"] == pytest.approx((1540, 955, 1620, 1035), abs=20)


def test_each_face_gets_its_own_points(faces):
    found = model_of(LANDMARKS).predict([{"file": side_by_side(faces[1, 1], faces[10, 1])}])[0]["faces"]
    assert [len(face["points"]) for face in found] == [478, 478]
    assert [face["points"][1][0] for face in found] == pytest.approx([280, 80], abs=15)


def test_a_huge_face_and_a_thin_strip_are_answered(faces):
    huge, strip = faces[1, 1].resize((3200, 3200)), Image.new("RGB", (20_000, 8))
    found, none = model_of(LANDMARKS).predict([{"file": png(huge)}, {"file": png(strip), "zoom": 6}])
    assert found["faces"][0]["points"][1] == pytest.approx((1600, 1900), abs=200)
    assert none["count"] == 0


def test_the_converted_network_gives_dlibs_numbers(tmp_path):
    """These are from dlib 20.0.1's `compute_face_descriptor`."""
    prepare(resnet_folder().parent, tmp_path)
    stripes = (np.arange(67500, dtype=np.float32) % 251).reshape(1, 150, 150, 3)
    (vectors,) = open_file(tmp_path / NETWORK).run(None, {"faces": stripes})
    assert vectors[0, ::32] == pytest.approx([-0.091644, -0.194652, 0.22167, -0.044633], abs=1e-5)


@pytest.mark.parametrize("card", [COMPARISON, SEARCH], ids=lambda card: card.name)
def test_those_with_supplied_weights_pass_the_shared_checks(card):
    check(card, folder_of(card, resnet_folder()))


def test_people_are_told_apart(faces):
    others = (faces[1, 3].rotate(20), faces[12, 1], Image.new("RGB", (99, 99)))
    rows = [{"file": png(faces[1, 1]), "other": png(other)} for other in others]
    answers = model_of(COMPARISON, resnet_folder()).predict(rows)
    assert [answer["label"] for answer in answers] == ["same", "different", "no face"]


def test_a_person_is_found_until_deleted(faces):
    model, row = model_of(SEARCH, resnet_folder()), {"file": side_by_side(faces[12, 1], faces[1, 3])}
    stock(model, faces=[{"name": f"s{person}", "file": png(faces[person, 1])} for person in (1, 10)])
    assert [face["label"] for face in model.predict([row])[0]["faces"]] == ["s1", "unknown"]
    model.predictor.stockist.restock([], [1], None)
    assert "name" not in model.predict([row])[0]
    with pytest.raises(InputError, match="2 faces"):
        model.predictor.stockist.derive("faces", {"name": "two", **row})


def test_a_real_blink_passes_once_and_a_photo_never():
    model, frames = model_of(LIVENESS), talker()
    first, second = model.predict([{"actions": "blinks", "steps": 1}] * 2)
    live = {"challenge": first["challenge"], "file": performance(first["steps"], frames[40], frames[42])}
    still = {"challenge": second["challenge"], "file": video_of([frames[40]] * 50)}
    answers = model.predict([live, live, still])
    failed = [[one["name"] for one in answer["checks"] if one["result"] == "failed"] for answer in answers]
    assert failed == [[], ["challenge"], ["step 1"]]
    assert [answer["label"] for answer in answers] == ["passed", "failed", "failed"]


def test_a_turn_is_to_the_persons_own_side(faces):
    rest, left = faces[4, 4], faces[4, 10]
    recording = video_of([rest] * 12 + [left] * 5 + [rest] * 5 + [ImageOps.mirror(left)] * 5 + [rest] * 5)
    answers = model_of(LIVENESS).predict([{"file": recording, "mirrored": one} for one in (False, True)])
    turns = [[one["label"] for one in answer["seen"] if one["label"] != "blink"] for answer in answers]
    assert turns == [["turn-left", "turn-right"], ["turn-right", "turn-left"]]
