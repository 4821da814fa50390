from PIL import Image

from tests.components.labels.formats.samples import encoded, mark
from tests.pictures import in_folders, listed, photo, scenery, sound, squares, voc


def test_boxes_are_clipped_and_only_an_image_labelled_as_empty_is_a_negative(take):
    labels = {
        "over": voc(("cat", 24.0, -5, 60, 16), ("cat", 9, 9, 9, 20)),
        "outside": voc(("cat", 50, 0, 60, 9)),
        "empty": voc(),
    }
    files = {f"{name}.PNG": photo(at) for at, name in enumerate((*labels, "unlabelled"))}
    taken = take(files | {f"{name}.xml": text for name, text in labels.items()})
    marks = {name: one.marks for name, one in taken.samples.items()}
    assert marks == {"over.PNG": (mark("box", "cat", 0.5, 0, 1, 0.5),), "empty.PNG": ()}
    assert 'inside the image: "outside.PNG", "over.PNG"' in taken.said("warning")
    assert "without a label: 2" in taken.said("warning")


def test_a_sample_has_the_size_and_the_boxes_of_a_phone_photo_as_displayed(take):
    stored = voc(("cat", 0, 0, 12, 16)).replace(
        "<object>", "<size><width>48</width><height>32</height></size><object>"
    )
    sample = take({"a.jpg": encoded(scenery(0), "JPEG", orientation=6), "a.xml": stored}).samples["a.jpg"]
    assert (sample.size, sample.marks) == ((32, 48), (mark("box", "cat", 0.5, 0, 1, 0.25),))


def test_images_of_every_mode_are_samples_and_the_broken_one_is_named(take):
    files = squares() | {"JPEGImages/9.png": photo(0)[:60], "__MACOSX/._1.png": "x", "Thumbs.db": "x"}
    for at, mode in enumerate(("L", "RGBA", "CMYK", "I;16")):
        files[f"JPEGImages/{at}.png"] = encoded(Image.new(mode, (96, 96)), "TIFF")
    taken = take({f"export/{name}": content for name, content in files.items()})
    assert (len(taken.samples), taken.said("error")) == (19, "")
    assert "JPEGImages/9.png" in taken.said("warning")


def test_a_broken_sound_is_left_out_and_a_long_one_is_kept_for_labelling(take):
    odd = {"cat/cut.wav": sound(0)[:30], "cat/long.wav": sound(0, frames=1000, rate=2)}
    taken = take(in_folders(sound, "wav") | odd)
    assert (taken.check.rows, len(taken.samples)) == (21, 20)
    assert all(text in taken.said("warning") for text in ("cat/cut.wav", 'five minutes: "cat/long.wav"'))


def test_an_image_with_several_classes_is_left_out_and_a_rare_class_is_kept(take):
    odd = {0: '"[""cat"", ""dog""]"', 1: "fox"}
    taken = take(listed("file,label", lambda n: odd.get(n, ("cat", "dog")[n % 2])))
    assert taken.check.classes == {"cat": 9, "dog": 9, "fox": 1}
    assert all(text in taken.said("warning") for text in ('several: "0.png"', 'examples each: "fox"'))


def test_uneven_classes_are_noted(take):
    files = in_folders(seeds=range(0, 120, 2)) | in_folders(seeds=range(1, 10, 2))
    assert '"cat" has 60 examples and "dog" 5' in take(files).said("note")
