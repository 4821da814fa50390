import pytest

from noria_components.tables.schema import ReadOptions
from noria_core.errors import Refusal
from tests.components.labels.formats.samples import PNG, WAV, answers, classes, mark, said


@pytest.mark.parametrize(
    "text",
    [
        "file,label\n1.png,NA\nimage.png,007\n",
        "\ufeffClass;File Name\r\nNA;1.png\r\n\r\n007 ;image.png\r\n",
        "id,breed\n1,NA\nimage,007\n",
        "image,label\n1.png,NA\nimage.png,007\n",
        "1.png,NA\nimage.png,007\n",
    ],
)
def test_tables_of_files_and_classes_are_read(read, text):
    assert classes(read({"1.png": PNG, "image.png": PNG, "a.csv": text})) == {
        "1.png": "NA",
        "image.png": "007",
    }


@pytest.mark.parametrize("text", ['a.wav\t"6, or 7\n', 'a|"6, or 7|six\n', 'file,text\na.wav,"""6, or 7"\n'])
def test_transcripts_keep_their_quotes(read, text):
    assert answers(read({"a.wav": WAV, "a.tsv": text})) == {"a.wav": (mark("text", text='"6, or 7'),)}


def test_rows_with_corners_are_boxes(read):
    text = "filename,class,xmin,ymin,xmax,ymax\n1.png,a,0,0,100,50\n1.png,b,100,50,200,100\n"
    boxes = (mark("box", "a", 0, 0, 0.5, 0.5), mark("box", "b", 0.5, 0.5, 1, 1))
    assert answers(read({"1.png": PNG, "a.csv": text})) == {"1.png": boxes}


def test_a_label_column_of_another_name_must_be_named(read):
    table = {"a.csv": "age,Churn\n3,yes\n4,\n"}
    with pytest.raises(Refusal, match="--target"):
        read(table)
    found = [(one.cells, one.answer) for one in read(table, target="Churn").items]
    assert found == [({"age": "3"}, (mark("class", "yes"),)), ({"age": "4"}, None)]
    assert "--target" in said(read({"1.png": PNG, "a.csv": "file,age,breed\n1.png,3,pug\n"}))


def test_an_encoding_is_never_guessed(read):
    files = {"1.png": PNG, "a.csv": "file,label\n1.png,斑马\n".encode("gb18030")}
    with pytest.raises(Refusal, match="--encoding"):
        read(files)
    assert classes(read(files, options=ReadOptions(encoding="gb18030"))) == {"1.png": "斑马"}


@pytest.mark.parametrize(
    "labels",
    [
        {"label": [[2, 6, "city"]]},
        {"spans": [{"start": 3, "end": 7, "label": "city", "text": "Oslo"}]},
        {"entities": [{"start_offset": 2, "end_offset": 6, "label": "city"}]},
    ],
)
def test_a_span_after_an_emoji_holds_the_same_characters(read, labels):
    (one,) = read({"a.jsonl": {"text": "😀 Oslo!", **labels}}).items
    assert (one.answer, one.text_column) == ((mark("span", "city", 2, 6, text="Oslo"),), "text")


def test_json_classes_keep_their_spelling(read):
    lines = "".join(f'{{"text": "a", "label": {label}}}\n' for label in ("1.10", "true", '["a", "b"]', "[]"))
    found = read({"a.jsonl": lines})
    assert [[one.label for one in item.answer] for item in found.items] == [
        ["1.10"],
        ["true"],
        ["a", "b"],
        [],
    ]


@pytest.mark.parametrize(
    "line",
    [
        "[1]",
        "{",
        '{"text": "a", "label": [[5, 9, "x"]]}',
        '{"noria_item": "a", "noria_marks": [{"shape": "box"}]}',
    ],
)
def test_a_wrong_line_is_named(read, line):
    with pytest.raises(Refusal, match="line 2"):
        read({"a.jsonl": f'{{"text": "a", "label": "b"}}\n{line}'})


@pytest.mark.parametrize(
    ("text", "transcripts"),
    [
        ('a.wav\t"one\ntwo"\n  \nb.wav\tx\n', ["one\ntwo", "x"]),
        ('a.wav\t"one\nb.wav\ttwo"\n', ['"one', 'two"']),
    ],
)
def test_quotes_join_lines_but_never_rows(read, text, transcripts):
    found = read({"a.wav": WAV, "b.wav": WAV, "a.tsv": text})
    assert [one.answer[0].text for one in found.items] == transcripts
    assert len(found.problems) == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("cat,1.png\ndog,2.png\n", "no header"),
        ("1.png,cat,3\n", "no header"),
        ("file,label\n1.png,a\0", "not text"),
    ],
)
def test_a_table_that_would_be_misread_is_refused(read, text, cause):
    with pytest.raises(Refusal, match=cause):
        read({"1.png": PNG, "2.png": PNG, "a.csv": text})
