"""What the gateway expects a version to take."""

import pytest

from noria_components.runtime.detection.predictor import NETWORK_FILE
from noria_components.runtime.ocr.predictor import FINDER_FILE
from noria_serving.versions import Version


@pytest.mark.parametrize(("file", "memory_mb"), [("trees.txt", 2.5), (NETWORK_FILE, 102), (FINDER_FILE, 642)])
def test_a_model_that_searches_images_is_given_room_to_work(tmp_path, file, memory_mb):
    (tmp_path / file).write_bytes(bytes(2**20))
    assert Version("m", 1, 1, tmp_path).memory_mb == memory_mb
