import numpy as np
import pytest
from PIL import Image, ImageDraw

from noria_components.capabilities.face.aligning import aligned
from noria_components.capabilities.face.cards import RESNET
from noria_components.capabilities.face.gallery import Gallery
from noria_components.capabilities.face.resnet import prepare
from noria_components.capabilities.landmarks import distinct, parts_of
from noria_components.capabilities.shelves import Kept
from noria_core.errors import Refusal


def test_a_gallery_gives_each_person_once_by_their_nearest_picture():
    entries = [("a", 0.4), ("b", 0.3), ("a", 0.1), ("c", 0.7)]
    gallery = Gallery(
        [
            Kept(at, "faces", {"name": name}, {"vector": np.eye(128)[at] * far}, 0)
            for at, (name, far) in enumerate(entries)
        ]
    )
    found = gallery.matches(face := np.zeros(128, np.float32), 0.5, 5)
    assert [(one.text, one.id, one.distance) for one in found] == [("a", "2", 0.1), ("b", "1", 0.3)]
    assert gallery.matches(face, 0.5, 1) == found[:1]
    assert Gallery().matches(face, 1, 5) == []


@pytest.mark.parametrize("factor", [0.8, 3j, -2 + 1j])
def test_a_face_of_any_size_and_angle_is_put_upright(factor):
    upright = np.array([111 + 46.3j, 89.6 + 47.9j, 37.1 + 46.4j, 58.4 + 47.9j, 74 + 87.8j])
    places, mesh = (upright - 75 - 75j) * factor + 300 + 300j, np.zeros((478, 3))
    mesh[[263, 362, 33, 133, 2], :2] = np.c_[places.real, places.imag]
    ImageDraw.Draw(picture := Image.new("RGB", (600, 600))).circle(
        mesh[263, :2].tolist(), 5 * abs(factor), "red"
    )
    rows, columns = np.nonzero(np.asarray(aligned(picture, mesh))[..., 0] > 127)
    assert (columns.mean(), rows.mean()) == pytest.approx((111, 46.3), abs=1.5)


def test_another_file_is_not_taken_for_dlibs(tmp_path):
    (tmp_path / RESNET.folder).mkdir()
    (tmp_path / RESNET.folder / RESNET.files[0]).write_bytes(b"BZh9")
    with pytest.raises(Refusal, match="not the file that dlib publishes"):
        prepare(tmp_path, tmp_path)


def test_zooming_covers_the_picture_with_squares_that_overlap():
    parts = [part for part, _ in parts_of(Image.new("RGB", (400, 150)), 2)]
    assert parts == [(0, 0, 400, 150), (0, 0, 200, 150), (100, 0, 300, 150), (200, 0, 400, 150)]


def test_half_a_face_yields_to_the_whole():
    assert distinct([(0, 0, 4, 10), (0, 0, 10, 10), (9, 0, 19, 10)], [0.6, 0.9, 0.7]) == [1, 2]
