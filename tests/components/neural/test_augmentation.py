import numpy as np
import pytest
from optuna.trial import FixedTrial
from PIL import Image

from noria_components.neural.augmentation import Augmentation
from noria_components.neural.pictures import Pictures
from noria_components.runtime.images import squeezed

BOX = np.array([[0.1, 0.25, 0.4, 0.5]], np.float32)
STRONG = {"zoom": 1.0, "stretch": 0.4, "shift": 0.3, "colour": 0.3}


@pytest.fixture
def picture():
    picture = Image.new("RGB", (200, 120), "blue")
    picture.paste("red", (20, 30, 80, 60))
    return picture


@pytest.mark.parametrize("size", [(96, 96), (128, 64)])
@pytest.mark.parametrize("more", [{"mirror": True}, {"turns": True}, {"inside": True}])
def test_a_box_stays_on_its_object(picture, size, more):
    places = set()
    for seed in range(40):
        pixels, boxes, kept = Augmentation(**STRONG, **more).with_boxes(
            picture, BOX, size, np.random.default_rng(seed)
        )
        assert pixels.shape == (size[1], size[0], 3)
        assert len(boxes) == kept.sum()
        for box in boxes:
            rows, columns = np.nonzero(pixels[..., 0] > pixels[..., 2].astype(int) + 20)
            assert box == pytest.approx(
                [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1], abs=1.5
            )
            places.add(tuple(box))
    assert len(places) > 20


def test_a_box_that_leaves_the_view_is_dropped(picture):
    corner, zooming = (
        np.array([[0, 0, 0.05, 0.05], [0.45, 0.45, 0.55, 0.55]]),
        Augmentation(zoom=0.8, inside=True),
    )
    seen = {
        tuple(zooming.with_boxes(picture, corner, (64, 64), np.random.default_rng(n))[2]) for n in range(40)
    }
    assert seen == {(True, True), (False, True)}


def test_crops_show_nothing_beyond_the_edge_and_a_seed_gives_one_view():
    white, crops = (
        Image.new("RGB", (31, 17), "white"),
        Augmentation(zoom=1, stretch=0.5, shift=0.5, inside=True),
    )
    assert all(crops.image(white, (24, 24), np.random.default_rng(n)).min() == 255 for n in range(100))
    first, again = (Augmentation(**STRONG).image(white, (24, 24), np.random.default_rng(1)) for _ in range(2))
    assert np.array_equal(first, again)


def test_at_strength_0_an_image_is_only_resized_and_flips_are_searched_only_where_allowed(picture):
    trial = FixedTrial({"augmentation": 0.0, "mirror": False})
    none = Augmentation(**STRONG, mirror=True).suggested(trial, search_flips=True)
    resized = picture.resize((50, 40), Image.Resampling.BILINEAR)
    assert np.array_equal(none.image(picture, (50, 40), np.random.default_rng(0)), resized)
    assert set(trial.params) == {"augmentation", "mirror"}


def test_no_more_pictures_are_kept_than_fit(picture, tmp_path):
    paths, pictures = [tmp_path / str(n) for n in range(4)], Pictures(side=60, most_bytes=60_000)
    for path in paths:
        picture.save(path, "PNG")
    assert [pictures[path] is pictures[path] for path in paths] == [True, True, False, False]
    assert pictures[paths[3]].size == (100, 60)


def test_a_plain_view_is_what_the_runtime_gives_a_classifier(picture):
    view = Augmentation(resampling=Image.Resampling.BICUBIC).image(
        picture, (96, 96), np.random.default_rng(0)
    )
    assert (view == squeezed(picture, 96)).all()


def test_an_image_that_was_shrunk_for_the_cache_is_about_as_sharp_as_in_serving(tmp_path):
    grain = Image.fromarray(np.random.default_rng(0).integers(0, 256, (240, 240, 3), np.uint8))
    grain.save(file := tmp_path / "grain.png")
    assert squeezed(Pictures(side=78)[file], 60).std() > 0.9 * squeezed(grain, 60).std()
