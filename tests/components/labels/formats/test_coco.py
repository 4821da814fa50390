import numpy as np
import pytest
from PIL import Image

from noria_components.labels.formats import coco_masks
from noria_components.labels.masks import pixels_of
from noria_components.runtime.images import open_image
from noria_core.errors import Refusal
from tests.components.labels.formats.samples import PNG, answers, encoded, mark, said


def coco(*annotations, size=(200, 100)):
    return {
        "images": [{"id": 0, "file_name": "1.png", "width": size[0], "height": size[1]}],
        "categories": [{"id": 0, "name": "cat", "keypoints": ["nose", "tail"]}, {"id": 7, "name": "dog"}],
        "annotations": [{"image_id": 0, "category_id": 0} | one for one in annotations],
    }


@pytest.mark.parametrize(
    ("annotation", "marks"),
    [
        ({"bbox": [20, 10, 80, 40]}, [mark("box", "cat", 0.1, 0.1, 0.5, 0.5)]),
        ({"bbox": [-20, 50, 500, 500], "category_id": 7}, [mark("box", "dog", 0, 0.5, 1, 1)]),
        (
            {"bbox": [60, 40, 80, 20], "attributes": {"rotation": 90}},
            [mark("box", "cat", 0.45, 0.1, 0.55, 0.9)],
        ),
        ({"segmentation": [[0, 0, 100, 0, 0, 50]]}, [mark("polygon", "cat", 0, 0, 0.5, 0, 0, 0.5)]),
        (
            {"bbox": [0, 0, 100, 50], "segmentation": [[0, 0, 100, 0, 100, 50, 0, 50]]},
            [mark("box", "cat", 0, 0, 0.5, 0.5)],
        ),
        ({"keypoints": [0, 0, 0, 100, 50, 2]}, [mark("point", "tail", 0.5, 0.5)]),
        ({"segmentation": {"size": [2, 3], "counts": [1, 1, 4]}}, [mark("mask", "cat", 3, 2, 3, 1, 2)]),
    ],
)
def test_each_kind_of_annotation_is_read(read, annotation, marks):
    found = read({"images/1.png": PNG, "annotations/all.json": coco(annotation)})
    assert found.items[0].answer == tuple(marks)
    assert list(found.labels)[:2] == ["cat", "dog"]


def test_a_listed_image_without_annotations_is_empty_and_an_unlisted_one_unlabelled(read):
    found = read({"1.png": PNG, "2.png": PNG, "a.json": coco({"image_id": 9, "bbox": [0, 0, 1, 1]})})
    assert answers(found) == {"1.png": (), "2.png": None}
    assert "image_id" in said(found)


def test_namesakes_in_two_splits_get_their_own_labels(read):
    files = {"train/1.png": PNG, "val/1.png": PNG, "annotations/instances_val.json": coco()}
    assert answers(read(files)) == {"train/1.png": None, "val/1.png": ()}


def test_packed_runs_are_unpacked():
    # 40 takes two characters, and the last run is written as -2, its difference from 3.
    unpacked = coco_masks.decode({"size": [46, 1], "counts": "X132N"})
    assert np.flatnonzero(unpacked).tolist() == [40, 41, 42, 45]


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
def test_marks_on_the_stored_image_turn_with_it(read, orientation):
    stored = Image.new("L", (40, 20))
    stored.paste(255, (4, 2, 12, 8))
    photo = encoded(stored, orientation=orientation)
    shown = open_image(photo)
    outline = coco_masks.encode(np.asarray(stored) > 0)
    document = coco({"bbox": [4, 2, 8, 6]}, {"segmentation": outline}, size=(40, 20))
    (one,) = read({"1.png": photo, "a.json": document}).items
    box, mask = one.answer
    assert one.media.size == (20, 40)
    assert np.multiply(box.points, (20, 40, 20, 40)) == pytest.approx(shown.getbbox())
    assert (pixels_of(mask.points) == (np.asarray(shown)[..., 0] > 0)).all()


def test_marks_on_the_displayed_image_stay(read):
    photo = encoded(Image.new("L", (40, 20)), orientation=6)
    found = read({"1.png": photo, "a.json": coco({"bbox": [0, 0, 10, 10]}, size=(20, 40))})
    assert found.items[0].answer == (mark("box", "cat", 0, 0, 0.5, 0.25),)


@pytest.mark.parametrize(
    "annotation",
    [
        {"bbox": [1, 2]},
        {"bbox": [float("nan"), 0, 1, 1]},
        {"bbox": [0, 0, 1, 1], "category_id": 3},
        {"segmentation": {"size": [10**6, 10**6], "counts": [10**12]}},
    ],
)
def test_a_malformed_annotation_is_refused(read, annotation):
    with pytest.raises(Refusal, match=r"a\.json is not COCO"):
        read({"1.png": PNG, "a.json": coco(annotation)})
