import pytest

from noria_core.errors import Refusal
from tests.components.labels.formats.samples import PNG, answers, mark, said


def test_an_empty_file_is_a_negative_and_a_missing_one_no_label(read):
    files = dict.fromkeys(("images/train/1.png", "images/val/1.png", "images/val/2.png"), PNG)
    files |= {"labels/train/1.txt": "1 .5 .5 .2 1.2\r\n0 0 0 1 0 0 1\r\n", "labels/val/1.txt": ""}
    found = read(files | {"data.yaml": "names: [no, 007]"})
    marks = (mark("box", "007", 0.4, 0, 0.6, 1), mark("polygon", "no", 0, 0, 1, 0, 0, 1))
    assert list(answers(found).values()) == [marks, (), None]
    assert "1 image with no label file" in said(found)


@pytest.mark.parametrize(
    ("names", "label"),
    [({"classes.txt": "a\nb c\n"}, "b c"), ({"x.yml": "names:\n  1: b\n  0: a"}, "b"), ({}, "1")],
)
def test_classes_are_named_by_a_list_or_else_by_number(read, names, label):
    assert read({"1.png": PNG, "1.txt": "1 .5 .5 .2 .2 .97", **names}).items[0].answer[0].label == label


def test_a_rotated_box_becomes_the_upright_box_around_it(read):
    found = read({"1.png": PNG, "1.txt": "0 .5 .1 .9 .5 .5 .9 .1 .5"})
    assert found.items[0].answer == (mark("box", "0", 0.1, 0.1, 0.9, 0.9),)


@pytest.mark.parametrize(("line", "cause"), [("0 50 50 9 9", "pixels"), ("4 .5 .5 .1 .1", "no number 4")])
def test_a_wrong_line_is_named(read, line, cause):
    with pytest.raises(Refusal, match=f"line 2 .*{cause}"):
        read({"1.png": PNG, "1.txt": f"0 .5 .5 .1 .1\n{line}", "classes.txt": "a"})
