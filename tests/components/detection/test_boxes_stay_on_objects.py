import numpy as np
import pytest
import torch

from noria_components.detection.learner import BoxLearner, Material
from noria_components.neural.augmentation import Augmentation
from noria_components.neural.export import to_onnx
from noria_components.neural.pictures import Pictures
from noria_components.runtime import Manifest, Model
from noria_components.runtime.detection.detector import Settings, letterbox, pick
from noria_components.runtime.detection.predictor import NETWORK_FILE, SETTINGS_FILE
from noria_components.runtime.images import open_image
from noria_components.runtime.values import InputError
from tests.objects import photo

SQUARE = Settings(canvas=(96, 96))
TILE = (20, 110, 80, 150)


class RedFinder(torch.nn.Module):
    def forward(self, pixels):
        red = ((pixels[0, :, :, 0].float() - pixels[0, :, :, 2].float()) > 110).float()
        across, down = red.amax(dim=0), red.amax(dim=1)
        left, top = across.argmax().float(), down.argmax().float()
        return torch.stack([left, top, left + across.sum(), top + down.sum(), red.max()])[None, None]


@pytest.fixture(scope="module")
def turned(tmp_path_factory):
    return photo(tmp_path_factory.mktemp("photo") / "turned.jpg", [("red", TILE)])


@pytest.fixture(scope="module")
def model():
    example = torch.zeros(1, 96, 96, 3, dtype=torch.uint8)
    network = to_onnx(RedFinder(), (example,), {"input": ()}, {"candidates": ()})
    head = {"predictor": "detection", "takes": "image", "fields": ["boxes"]}
    inputs = [{"name": "file", "type": "id"}]
    manifest = Manifest(
        kind="object-detection", inputs=inputs, classes=["007"], example={}, head=head, files={}
    )
    return Model(manifest, {NETWORK_FILE: network, SETTINGS_FILE: SQUARE.model_dump_json().encode()})


def views(sample, augmentation, count):
    material = Material([sample], [], ("red",), Pictures())
    learner = BoxLearner(None, material, SQUARE, augmentation, lr=1, batch=1)
    return learner.load([0] * count, np.random.default_rng(0))


def test_a_turned_photo_keeps_its_box_in_every_view_of_training(turned):
    varied = Augmentation(zoom=0.5, stretch=0.2, shift=0.1, turns=True)
    shown = [
        (view, truth) for view, truth in zip(*views(turned, varied, 30), strict=True) if len(truth["boxes"])
    ]
    assert len(shown) > 20
    for view, truth in shown:
        assert truth["boxes"][0].tolist() == pytest.approx(
            RedFinder()(view[None])[0, 0, :4].tolist(), abs=1.1
        )


def test_training_without_augmentation_sees_what_serving_sees(turned):
    served = letterbox(open_image(turned.path), SQUARE.canvas)
    assert np.array_equal(views(turned, Augmentation(), 1)[0][0], served)


def test_a_turned_photo_is_answered_in_the_pixels_that_people_see(turned, model, tmp_path):
    blank = photo(tmp_path / "blank.jpg", [])
    assert model.predict([{"file": turned.path.read_bytes()}, {"file": blank.path}]) == [
        {"boxes": [{"label": "007", "score": 1.0, "xyxy": pytest.approx(TILE, abs=0.01)}]},
        {"boxes": []},
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({}, 'Row 2 has no column "file"'),
        ({"file": b"text"}, 'Row 2, column "file": the file is not a whole'),
    ],
)
def test_a_row_without_an_image_is_named(turned, model, row, message):
    with pytest.raises(InputError, match=message):
        model.predict([{"file": turned.path}, row])


def test_one_box_of_each_class_stays_on_an_object_and_none_in_the_padding():
    candidates = [
        [0, 0, 20, 20, 0.6, 0.0],
        [1, 1, 21, 21, 0.9, 0.7],
        [40, 80, 70, 99, 0.5, 0.0],
        [70, 0, 90, 20, 1.0, 0.0],
        [30, 30, 40, 40, 0.1, 0.1],
    ]
    boxes = pick(np.float32(candidates), (128, 192), Settings(canvas=(96, 96), threshold=0.2))
    assert boxes.labels.tolist() == [0, 1, 0]
    assert boxes.corners.tolist() == [[2, 2, 42, 42], [2, 2, 42, 42], [80, 160, 128, 192]]
