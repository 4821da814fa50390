import pytest
from PIL import Image

from noria_components.labels.exchange import Media
from noria_components.labels.formats.reading import read_set
from noria_core.errors import Refusal, TooLarge
from tests.components.labels.formats.samples import MP4, PNG, WAV, answers, classes, encoded, said


def test_a_messy_zip_is_read_and_its_broken_files_are_named(read):
    found = read(
        {
            "__MACOSX/set/cat/._a.PNG": b"x",
            "set/.DS_Store": b"x",
            "set/cat/Thumbs.db": b"x",
            "set/cat/._a.PNG": b"x",
            "set/cat/a.PNG": encoded(Image.new("L", (4, 4))),
            "set/cat/_b.png": encoded(Image.new("RGBA", (4, 4))),
            "set/dog/c.JPG": encoded(Image.new("CMYK", (4, 4)), "JPEG"),
            "set/dog/d.png": encoded(Image.new("I;16", (4, 4))),
            "set/dog/cut.png": PNG[:90],
            "set/dog/page.wav": b"<html>",
        }
    )
    assert list(classes(found).items()) == [
        ("cat/_b.png", "cat"),
        ("cat/a.PNG", "cat"),
        ("dog/c.JPG", "dog"),
        ("dog/d.png", "dog"),
    ]
    assert all(name in said(found) for name in ("dog/cut.png", "dog/page.wav"))
    assert len(found.problems) == 2


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        (["test/cat/1", "train/cat/1", "val/dog/1"], ["cat", "cat", "dog"]),
        (["test/1", "train/cat/1", "train/dog/1"], [None, "cat", "dog"]),
        (["seg_test/cat/1", "seg_train/dog/1"], ["cat", "dog"]),
        (["bus/1", "train/1"], ["bus", "train"]),
        (["test/1", "train/1"], [None, None]),
        (["007/1", "NA/day/1", "unlabelled/1"], ["007", "NA", None]),
        (["photos/1", "photos/2"], [None, None]),
    ],
)
def test_folders_name_classes_unless_they_only_wrap(read, names, labels):
    assert list(classes(read({f"{name}.png": PNG for name in names})).values()) == labels


def test_a_lone_folder_is_a_class_only_when_asked(read):
    assert "--format folders" in said(read({"cat/1.png": PNG}))
    assert classes(read({"cat/1.png": PNG}, format="folders")) == {"1.png": "cat"}


def test_names_that_differ_in_case_or_spacing_are_one_label(read):
    found = read({"Cat/1.png": PNG, "Cat/2.png": PNG, "c at/1.png": PNG, "dog/1.png": PNG})
    assert found.labels == {"Cat": None, "dog": None}
    assert classes(found)["c at/1.png"] == "Cat"
    assert "one label" in said(found)


def test_sound_and_video_are_items(read):
    assert [one.media.type for one in read({"a.WAV": WAV, "b.mp4": MP4}).items] == ["audio", "video"]


def test_a_label_file_wins_over_folders(read):
    found = read({"x/1.png": PNG, "y/2.png": PNG, "labels.csv": "file,label\n1.png,cat\n"})
    assert classes(found) == {"x/1.png": "cat", "y/2.png": None}


def test_two_formats_are_refused_only_if_they_differ(read):
    files = {"1.png": PNG, "a.csv": "file,label\n1.png,cat\n"}
    assert classes(read(files | {"a.jsonl": {"file": "1.png", "label": "cat"}})) == {"1.png": "cat"}
    files["a.jsonl"] = {"file": "1.png", "label": "dog"}
    with pytest.raises(Refusal, match=r"csv and jsonl.*--format"):
        read(files)
    assert classes(read(files, format="jsonl")) == {"1.png": "dog"}


def test_labels_alone_find_known_media_by_path_name_or_stem(read, tmp_path):
    known = [Media(name, tmp_path, "image", (9, 9)) for name in ("a/1.png", "b/1.png", "a/2.png", "a/3.png")]
    rows = "file,label\nb/1.png,p\nC:\\photos\\2.PNG,q\n3,r\n1.png,s\ngone.png,t\n"
    found = read({"labels.csv": rows}, known=known)
    assert classes(found) == {"a/2.png": "q", "a/3.png": "r", "b/1.png": "p"}
    assert "2 labelled names" in said(found)
    assert "gone.png" in said(found)


def test_the_labels_of_a_broken_image_do_not_go_to_its_namesake(read):
    found = read({"a/1.png": b"x", "b/1.png": PNG, "labels.csv": "file,label\na/1.png,cat\n"})
    assert answers(found) == {"b/1.png": None}


def test_neither_paths_nor_links_lead_out_of_the_upload(tmp_path):
    (outside := tmp_path / "outside.png").write_bytes(PNG)
    (folder := tmp_path / "set").mkdir()
    (folder / "1.png").write_bytes(PNG)
    (folder / "link.png").symlink_to(outside)
    (folder / "labels.csv").write_text(f"file,label\n../outside.png,a\n{outside},b\nlink.png,c\n")
    found = read_set(folder, tmp_path / "scratch")
    assert answers(found) == {"1.png": None}
    assert "link.png" in said(found)


def test_a_sidecar_cannot_name_a_file_outside(read):
    with pytest.raises(Refusal, match="relative path"):
        read({"1.png": PNG, "_noria.json": {"format": "folders", "files": {"1.png": {"name": "../1.png"}}}})


def test_refusals_say_what_is_wrong(read, tmp_path):
    with pytest.raises(Refusal, match=r"1\.png"):
        read({"1.png": b"x"})
    with pytest.raises(Refusal, match="no labels in the format coco"):
        read({"1.png": PNG}, format="coco")
    with pytest.raises(Refusal, match="Choose from coco"):
        read({"1.png": PNG}, format="kitti")
    with pytest.raises(Refusal, match="not a file"):
        read_set(tmp_path / "gone", tmp_path)
    with pytest.raises(TooLarge):
        read_set(tmp_path, tmp_path, most_bytes=10)
