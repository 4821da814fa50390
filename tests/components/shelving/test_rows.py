import pytest

from noria_components.capabilities.forms import FormField
from noria_components.shelving.rows import Finder
from noria_components.tables.schema import ReadOptions
from noria_core.errors import Refusal
from tests.furniture import zipped

WORDS = [
    FormField(name="word", shape="text", required=True),
    FormField(name="weight", shape="number", required=False),
    FormField(name="tags", shape="texts", required=False),
]
FACES = [
    FormField(name="who", shape="text", required=True),
    FormField(name="file", shape="file", required=True, medium="image"),
]


def read(source, fields=WORDS, **options):
    finder = Finder(fields, ReadOptions(**options), "who" if fields is FACES else None)
    return [
        found.problem or found.read(fields) for found in finder.rows_in(source, source.parent / "s", 10**6)
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", '\ufeffword;weight;tags;note\r\n007;2;"[""a""]";x\r\nNA;;;y\r\n'),
        ("a.jsonl", '{"word": "007", "weight": 2, "tags": ["a"]}\n\n{"word": "NA", "note": 1}\n'),
        ("a.JSON", '[{"word": "007", "weight": "2", "tags": "a"}, {"word": "NA", "weight": null}]'),
    ],
)
def test_each_form_of_a_table_gives_the_same_entries(tmp_path, name, text):
    (file := tmp_path / name).write_bytes(text.encode())
    assert read(file) == [{"word": "007", "weight": 2, "tags": ["a"]}, {"word": "NA"}]


def test_a_text_has_an_entry_a_line_and_its_encoding_is_never_guessed(tmp_path):
    (file := tmp_path / "a.txt").write_bytes("赌博\r\n\r\n 诈骗 \r\n".encode("gb18030"))
    with pytest.raises(Refusal, match="--encoding"):
        read(file)
    assert read(file, encoding="gb18030") == [{"word": "赌博"}, {"word": "诈骗"}]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "words,weight\na,1\n", 'has no column "word"'),
        ("a.jsonl", '{"word": "a"}\n{"word"\n', "a.jsonl, line 2 is not JSON"),
        ("a.txt", "\n", "holds nothing to read"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_whole(tmp_path, name, text, message):
    (file := tmp_path / name).write_text(text)
    with pytest.raises(Refusal, match=message):
        read(file)


def test_a_file_is_named_by_its_folder_or_else_by_itself(tmp_path):
    files = ["all/north/_DSC1.JPG", "all/south.png", "all/.DS_Store", "__MACOSX/all/._south.png"]
    found = read(zipped(tmp_path / "a.zip", dict.fromkeys(files, "x")), FACES)
    assert [(one["who"], one["file"].name) for one in found] == [
        ("north", "_DSC1.JPG"),
        ("south", "south.png"),
    ]


def test_a_table_names_only_files_beside_it(tmp_path):
    (secret := tmp_path / "secret.png").write_text("x")
    (folder := tmp_path / "sent/in").mkdir(parents=True)
    (folder / "a.png").write_text("x")
    (folder / "link.png").symlink_to(secret)
    cells = ["in\\a.png", "../secret.png", secret, "in/link.png", "absent.png"]
    (folder.parent / "list.csv").write_text("who,file\n" + "".join(f"w,{cell}\n" for cell in cells))
    first, *others = read(folder.parent, FACES)
    assert first == {"who": "w", "file": folder / "a.png"}
    assert [problem[:16] for problem in others] == ["There is no file"] * 4
