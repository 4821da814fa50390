import pytest

from noria_components.labels.formats.reading import read_set
from noria_components.labels.formats.writing import write_set
from noria_core.errors import Refusal
from tests.components.labels.formats.samples import PNG, answers, mark, said

ROWS = (
    '\ufeff20,10,100,10,100,50,20,50,NO.53, "合计"\r\n\r\n'
    "0,0,200,10,200,50,0,40,007\r\n1,1,9,1,9,9,1,9,###\r\n"
)
MARKS = (
    mark("box", None, 0.1, 0.1, 0.5, 0.5, text='NO.53, "合计"'),
    mark("polygon", None, 0, 0, 1, 0.1, 1, 0.5, 0, 0.4, text="007"),
)


@pytest.mark.parametrize("name", ["box/{}.csv", "gt/gt_{}.txt", "img/{}.txt"])
def test_pages_are_read_with_the_commas_and_quotes_of_their_text_and_written_back(read, tmp_path, name):
    images = {f"img/{number}.png": PNG for number in (20, 21, 22)}
    found = read(images | {"key/20.json": "{}", name.format(20): ROWS, name.format(21): ""})
    assert answers(found) == {"img/20.png": MARKS, "img/21.png": (), "img/22.png": None}
    assert "1 mark left out, having no text" in said(found)
    assert write_set(found, "icdar", tmp_path / "out") == []
    assert answers(read_set(tmp_path / "out", tmp_path / "scratch")) == answers(found)


@pytest.mark.parametrize(("text", "line"), [(ROWS + "1,2,3,4,TOTAL", 5), ("1,2,,4\n" + ROWS, 1)])
def test_a_wrong_row_is_named(read, text, line):
    with pytest.raises(Refusal, match=f"a.csv, line {line} is not an ICDAR label"):
        read({"a.png": PNG, "a.csv": text})


def test_an_export_lists_the_marks_that_are_no_lines_of_text(read, tmp_path):
    found = read({"a.png": PNG, "a.txt": "0 0.5 0.5 0.2 0.2"})
    assert "1 mark other than" in write_set(found, "icdar", tmp_path / "out")[0]
    assert answers(read_set(tmp_path / "out", tmp_path / "scratch")) == {"a.png": None}
