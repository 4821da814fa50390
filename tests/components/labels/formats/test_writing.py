import csv
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from noria_components.labels.answers import of_class
from noria_components.labels.exchange import LabelledItem, LabelSet, Media
from noria_components.labels.formats.reading import read_set
from noria_components.labels.formats.writing import write_set
from noria_core.errors import Refusal
from tests.components.labels.formats.samples import PNG, answers, classes, mark

WHOLE = ["csv", "jsonl", "label-studio"]
NAMES = ["../x", "a/b", "=1+1", "'=1", "NA", "007", "no", "train", ".", "Thumbs.db", "猫" * 100, '<a & "b">']
BOX = mark("box", "cat", 0.1, 0.2, 0.5, 0.75)
REGIONS = (
    BOX.model_copy(update={"text": "Tom", "control": "pets"}),
    mark("polygon", "dog", 0, 0, 0.5, 0, 0.5, 0.5, 0, 0.5),
    mark("point", "cat", 0.25, 0.5),
    mark("mask", "dog", 200, 100, 210, 30, 19760),
)
OTHERS = (
    mark("class", "cat"),
    mark("number", None, -2.5),
    mark("text", text="=two\nlines"),
    mark("segment", "cat", 0.5, 1.25, text="purr"),
    mark("track", "dog", 1, 0, 0, 0.5, 0.5, 1, 9, 0.25, 0.25, 1, 1, 0),
)


@pytest.fixture
def images(tmp_path):
    """Namesakes in different folders, each with an answer."""
    (path := tmp_path / "blob").write_bytes(PNG)

    def make(*answers, labels=("unused", "dog", "cat")):
        items = [
            LabelledItem(
                answer, f"r{at}", Media(f"{at:02}/=a 1.png", path, "image", (200, 100)), {}, None, "vote", 0.5
            )
            for at, answer in enumerate(answers)
        ]
        return LabelSet(items, {name: f"code{at}" for at, name in enumerate(labels)})

    return make


def facts(found):
    items = [replace(one, media=one.media and replace(one.media, path=None)) for one in found.items]
    return items, list(found.labels.items()), found.problems


def there_and_back(found, form, root, **options):
    lost = write_set(found, form, root / "out", **options)
    return lost, read_set(root / "out", root / "scratch")


@pytest.mark.parametrize(
    ("form", "held"),
    [
        *((form, [REGIONS, OTHERS, *((one,) for one in OTHERS), ()]) for form in WHOLE),
        ("coco", [REGIONS, ()]),
        ("voc", [(BOX, BOX), ()]),
        ("yolo", [(BOX, REGIONS[1]), ()]),
        ("folders", [of_class("cat")]),
    ],
)
def test_what_a_format_holds_comes_back_whole(images, tmp_path, form, held):
    found = images(*held, None)
    lost, back = there_and_back(found, form, tmp_path)
    assert (lost, facts(back)) == ([], facts(found))


@pytest.mark.parametrize("form", [*WHOLE, "coco", "voc", "yolo", "folders"])
def test_awkward_label_names_stay_text(images, tmp_path, form):
    shape = BOX if form in ("coco", "voc", "yolo") else mark("class")
    found = images(*((shape.model_copy(update={"label": name}),) for name in NAMES), labels=NAMES)
    assert facts(there_and_back(found, form, tmp_path)[1]) == facts(found)
    assert {path.name for path in tmp_path.iterdir()} == {"blob", "out"}


@pytest.mark.parametrize("form", WHOLE)
@settings(max_examples=15)
@given(
    text=st.text(" '=-\t\r\n\",;😀a\u2028", min_size=1), cell=st.sampled_from(["NULL", "007", "a.png", ""])
)
def test_rows_come_back_exactly(form, text, cell):
    span = mark("span", "x", len(text) - 1, len(text), text=text[-1])
    cells = {"file": cell, "label": cell, "=body": text}
    items = [
        LabelledItem(answer, "r1", None, cells, "=body") for answer in ((span,), of_class("x"), (), None)
    ]
    found = LabelSet(items, {"x": "code"})
    with tempfile.TemporaryDirectory() as folder:
        assert there_and_back(found, form, Path(folder), target="Churn") == ([], found)


def test_what_is_lost_is_listed_and_makes_no_negative(images, tmp_path):
    lost, back = there_and_back(images(REGIONS, of_class("cat")), "voc", tmp_path)
    for what in ("1 polygon mark", "1 point mark", "1 mask mark", "1 class mark", "1 text", "1 control"):
        assert any(what in sentence for sentence in lost)
    assert list(answers(back).values()) == [(BOX,), None]


def test_folders_hold_one_class_for_each_file(images, tmp_path):
    lost, back = there_and_back(images((), of_class("cat") + of_class("dog")), "folders", tmp_path)
    assert len(lost) == 2
    assert list(answers(back).values()) == [None, None]


@pytest.mark.parametrize("form", ["coco", "voc", "yolo", "folders"])
def test_formats_for_files_refuse_rows(tmp_path, form):
    with pytest.raises(Refusal, match="table rows"):
        write_set(LabelSet([LabelledItem(None, cells={"a": "1"})]), form, tmp_path)


@pytest.mark.parametrize(("form", "file"), [("coco", "annotations.json"), ("voc", "Annotations/=a 1.xml")])
def test_a_class_renamed_in_the_file_keeps_its_code(images, tmp_path, form, file):
    write_set(images((BOX,)), form, out := tmp_path / "out")
    (out / file).write_text((out / file).read_text().replace('"cat"', '"kit"').replace(">cat<", ">kit<"))
    assert read_set(out, tmp_path).labels == {"unused": "code0", "dog": "code1", "kit": "code2"}


def test_classes_in_another_order_keep_their_codes(images, tmp_path):
    write_set(images((BOX,)), "yolo", out := tmp_path / "out")
    (out / "data.yaml").write_text("names: [cat, dog]")
    (out / "labels/=a 1.txt").write_text("0 .5 .5 .1 .1")
    back = read_set(out, tmp_path)
    assert back.labels[back.items[0].answer[0].label] == "code2"


def test_a_file_moved_to_another_folder_keeps_its_id(images, tmp_path):
    write_set(images(of_class("cat"), of_class("dog")), "folders", out := tmp_path / "out")
    (out / "cat/=a 1.png").rename(out / "dog/=a 1.png")
    first = read_set(out, tmp_path).items[0]
    assert (first.item, first.answer) == ("r0", of_class("dog"))


@pytest.mark.parametrize(
    ("form", "file"),
    [
        ("csv", "labels.csv"),
        ("jsonl", "labels.jsonl"),
        ("label-studio", "tasks.json"),
        ("coco", "annotations.json"),
    ],
)
def test_the_label_file_alone_carries_ids_and_codes(images, tmp_path, form, file):
    found = images((BOX,), ())
    write_set(found, form, tmp_path / "out")
    back = read_set(tmp_path / "out" / file, tmp_path, known=[one.media for one in found.items])
    assert (back.items, back.labels["cat"]) == (found.items, "code2")


def test_a_spreadsheet_neither_runs_nor_renames_labels(images, tmp_path):
    write_set(
        images(of_class("=1+1"), of_class("007"), labels=["=1+1", "007"]), "csv", out := tmp_path / "out"
    )
    rows = list(csv.reader((out / "labels.csv").read_text("utf-8-sig").splitlines()))
    assert rows[1][1] == "'=1+1"
    rows[2][1] = "7"
    with (out / "labels.csv").open("w") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    assert list(classes(read_set(out, tmp_path)).values()) == ["=1+1", "007"]


def test_an_object_given_another_class_does_not_take_its_code_along(images, tmp_path):
    write_set(images((BOX, BOX)), "voc", out := tmp_path / "out")
    file = out / "Annotations/=a 1.xml"
    file.write_text(file.read_text().replace(">cat<", ">fox<", 1))
    assert read_set(out, tmp_path).labels == {"unused": "code0", "dog": "code1", "cat": "code2", "fox": None}
