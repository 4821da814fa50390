import pytest

from noria_core.errors import Refusal
from tests.components.labels.formats.samples import MP4, mark
from tests.pictures import in_folders, listed, photo, sound, squares

SOUNDS = in_folders(sound, "wav")
PAGES = {f"img/{n}.png": photo(n) for n in range(20)} | {
    f"box/{n}.csv": "0,0,24,0,24,16,0,16,TOTAL 9,50\n" for n in range(20)
}


@pytest.mark.parametrize(
    ("files", "kind", "classes"),
    [
        (in_folders(), "image-classification", {"cat": 10, "dog": 10}),
        (listed("file,label", lambda n: ("007", "NA")[n % 2]), "image-classification", {"007": 10, "NA": 10}),
        (SOUNDS, "audio-classification", {"cat": 10, "dog": 10}),
        (squares(), "object-detection", {"square": 20}),
        (listed("file,text", lambda n: f"line {n}"), "ocr", {}),
        (PAGES, "ocr", {}),
    ],
)
def test_the_labels_give_the_kind(take, files, kind, classes):
    taken = take(files)
    assert (taken.check.kind, taken.check.rows, taken.check.classes) == (kind, 20, classes)
    assert (taken.said("error"), len(taken.samples)) == ("", 20)


@pytest.mark.parametrize(
    ("files", "kind", "cause"),
    [
        (listed("file,text", lambda n: "one", sound, "wav"), None, "have transcripts"),
        ({"a/1.mp4": MP4, "b/2.mp4": MP4}, None, "holds videos"),
        (listed("file,label", lambda n: '"[""cat"", ""dog""]"'), None, "several classes each"),
        (in_folders() | SOUNDS, None, "labelled images and labelled sounds"),
        ({"a.png": photo(1)}, None, "have them labelled with --label"),
        (
            listed("file,label", lambda n: '"[[0, 1, ""purr""]]"', sound, "wav"),
            None,
            "marks in set.zip: segment",
        ),
        (squares(), "image-classification", "are for object-detection"),
        (SOUNDS, "ocr", "holds no images"),
        (in_folders(seeds=range(9)), None, "too few labelled files"),
        (listed("file,label", lambda n: "cat"), None, 'one class, "cat"'),
        (listed("file,label", str), None, "20 classes in 20 files"),
    ],
)
def test_a_layout_that_does_not_fit_is_refused_with_its_cause(take, files, kind, cause):
    assert cause in take(files, kind=kind).check.problems[0].message


def test_the_kind_chooses_between_images_and_sounds(take):
    taken = take(in_folders() | SOUNDS, kind="audio-classification")
    assert (set(taken.samples), taken.said("error")) == (set(SOUNDS), "")
    assert "cat/0.png" in taken.said("warning")


def test_detection_takes_a_polygon_as_its_box_and_counts_boxes(take):
    rows = "0 0.5 0.1 0.9 0.5 0.1 0.6\n0 0.5 0.5 0.2 0.2\n"
    taken = take({"a.png": photo(0), "a.txt": rows, "classes.txt": "cat"})
    assert taken.samples["a.png"].marks[0] == mark("box", "cat", 0.1, 0.1, 0.9, 0.6)
    assert taken.check.classes == {"cat": 2}


@pytest.mark.parametrize(
    ("goal", "cause"),
    [
        ({"time": "at"}, "Only tables take"),
        ({"group": "speaker"}, 'has a column "speaker"'),
        ({"group": "label"}, "cannot be the group"),
        ({"kind": "ocrr"}, "is not a kind"),
    ],
)
def test_what_files_cannot_take_is_refused(take, goal, cause):
    with pytest.raises(Refusal, match=cause):
        take(in_folders(), **goal)
