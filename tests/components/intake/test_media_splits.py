import pytest
from PIL import Image, ImageDraw

from tests.components.labels.formats.samples import encoded
from tests.pictures import in_folders, listed, photo, scenery, sound, squares


def test_copies_share_a_group_also_when_saved_again_or_resized(take):
    large = scenery(99, (300, 200))
    copies = {
        "cat/a.png": encoded(large),
        "cat/b.png": encoded(large),
        "cat/c.jpg": encoded(large, "JPEG", quality=60),
        "dog/d.jpg": encoded(large.resize((101, 67)), "JPEG"),
    }
    taken = take(in_folders() | copies)
    assert len({(taken.samples[name].group, taken.samples[name].is_test) for name in copies}) == 1
    assert len({one.group for one in taken.samples.values()}) == 21
    assert all(text in taken.said("note") for text in ('others: "cat/b.png"', '"cat/c.jpg", "dog/d.jpg"'))
    assert 'different labels: "cat/a.png", "cat/b.png", "cat/c.jpg", "dog/d.jpg"' in taken.said("warning")


def test_images_that_are_merely_similar_stay_apart(take):
    images = [scenery(0, (300, 200)) for _ in range(2)] + [
        Image.new("RGB", (200, 16), "white") for _ in range(2)
    ]
    ImageDraw.Draw(images[1]).rectangle((50, 50, 54, 54), "black")
    for image, amount in zip(images[2:], "17", strict=True):
        ImageDraw.Draw(image).text((2, 2), f"TOTAL INCLUDING TAX RM 1{amount}.00", "black")
    images += [Image.new("RGB", (20, 20), colour) for colour in ("red", "green")]
    taken = take({f"{'ab'[at % 2]}/{at}.png": encoded(image) for at, image in enumerate(images)})
    assert len({one.group for one in taken.samples.values()}) == 6


def test_the_frames_of_a_fixed_camera_are_still_split(take):
    frames = in_folders(lambda seed: encoded(scenery(0), "JPEG", quality=80 + seed), "jpg")
    assert len({one.group for one in take(frames).samples.values()}) == 20


def test_the_split_ignores_labels_and_names_and_outlasts_more_files(take):
    first = take(in_folders()).tests
    later = take({f"{'xyz'[seed % 3]}/{seed}.png": photo(seed) for seed in range(40)}).tests
    numbers = [{int(name[:-4].split("/")[1]) for name in names} for names in (first, later)]
    assert numbers[0] == numbers[1] & set(range(20)) != set()


@pytest.mark.parametrize(
    "files",
    [
        listed("file,digit,speaker", lambda n: f"{n % 2},s{n // 2}", sound, "wav"),
        in_folders(sound, "wav")
        | {"who.csv": "file,speaker\n" + "".join(f"{n},s{n // 2}\n" for n in range(20))},
    ],
)
def test_a_column_of_the_label_file_keeps_its_groups_whole(take, files):
    taken = take(files, group="speaker")
    sides = {
        (int(name[:-4].split("/")[-1]) // 2, one.group, one.is_test) for name, one in taken.samples.items()
    }
    assert (len(sides), sorted(taken.check.classes.values())) == (10, [10, 10])
    assert (len(taken.tests) in (2, 4), taken.said("error")) == (True, "")


def test_too_few_groups_are_refused(take):
    assert "too few groups" in take(listed("file,label,by", lambda n: f"{n % 2},{n % 5}"), group="by").said(
        "error"
    )


def test_own_test_files_are_the_test_files_and_their_copies_are_not_learned_from(take):
    held = {"Cat/0.png": photo(50), "dog/1.jpg": encoded(scenery(1), "JPEG", quality=90)}
    taken = take(in_folders(), held)
    assert taken.tests == {"held.zip/Cat/0.png", "held.zip/dog/1.jpg", "dog/1.png"}
    assert taken.check.classes == {"cat": 11, "dog": 11}
    assert 'group of one: "dog/1.png"' in taken.said("warning")


def test_a_test_folder_is_the_test_part_and_a_validation_folder_is_learned_from(take):
    tests = in_folders(seeds=range(30, 34), under="test/")
    taken = take(in_folders(under="train/") | in_folders(seeds=range(20, 24), under="val/") | tests)
    assert (taken.tests, "validation part" in taken.said("note")) == (set(tests), True)


def test_the_test_list_of_voc_is_the_test_part(take):
    lists = {"ImageSets/Main/test.txt": "3\r\n4\r\nlost\r\n", "ImageSets/Main/square_test.txt": "5  1\n"}
    assert take(squares() | lists).tests == {"JPEGImages/3.png", "JPEGImages/4.png"}


def test_neither_a_class_called_test_nor_an_unlabelled_folder_is_the_test_part(take):
    by_hash = take(in_folders()).tests
    as_class = take({name.replace("dog", "test"): content for name, content in in_folders().items()})
    assert as_class.tests == {name.replace("dog", "test") for name in by_hash}
    unlabelled = take(in_folders(under="train/") | {"test/a.png": photo(50)})
    assert unlabelled.tests == {f"train/{name}" for name in by_hash}
    assert "not used as one" in unlabelled.said("note")
