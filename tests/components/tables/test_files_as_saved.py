import gzip
import io
import json
import random

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from noria_components.tables.formats import splitting
from noria_components.tables.table import load_table, save_table
from noria_core.errors import Refusal

CLEAN = """\
name,zip,amount,day,member,churn
"Lee, Ann",01234,1234.5,2024-01-31,true,Yes
Zoë,99999,-2.25,2024-02-01,false,No
王芳,00501,,2024-03-04,true,No
Bo,10001,3,2024-12-25,false,Yes
"""
HEADER, *LINES = CLEAN.splitlines()
FRAME = pd.DataFrame(
    {
        "name": ["Lee, Ann", "Zoë", "王芳", "Bo"],
        "zip": ["01234", "99999", "00501", "10001"],
        "amount": [1234.5, -2.25, None, 3],
        "day": pd.to_datetime(["2024-01-31", "2024-02-01", "2024-03-04", "2024-12-25"]).as_unit("us"),
        "member": [True, False, True, False],
        "churn": ["Yes", "No", "No", "Yes"],
    }
)
SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": FRAME.to_csv(index=False, sep=";", decimal=",", date_format="%d.%m.%Y"),
    "tabs": FRAME.to_csv(index=False, sep="\t"),
    "pipes and NULL": FRAME.to_csv(index=False, sep="|", na_rep="NULL", date_format="%Y%m%d"),
    "backslash N": FRAME.to_csv(index=False, na_rep="\\N"),
    "all quoted": FRAME.to_csv(index=False, quoting=1),
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "title": "Customers, by region\n\n" + CLEAN,
    "padded title": "Customers,,,,,\nExported by,billing,,,,\n,,,,,\n" + CLEAN,
    "two-row header": "Who,,What,,,\n" + CLEAN,
    "sep line": "sep=;\n" + FRAME.to_csv(index=False, sep=";"),
    "empty rows": "\n".join([HEADER, "", LINES[0], ",,,,,", "  ", *LINES[1:], "", ""]),
    "rule and row count": "\n".join([HEADER, ",".join(["----"] * 6), *LINES, "(4 rows)"]),
    "units": "\n".join([HEADER, ",,EUR,,,", *LINES]),
    "total": CLEAN + "Total,,1235.25,,,\n",
    "header repeated": "\n".join([HEADER, *LINES[:2], HEADER, *LINES[2:]]),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "spaces": CLEAN.replace(",", " , ").replace("Lee ,  Ann", "Lee, Ann"),
    "decomposed accents": CLEAN.replace("ë", "e\u0308"),
}


def assert_is_clean(table):
    expected = FRAME.assign(member=["true", "false", "true", "false"])
    pd.testing.assert_frame_equal(table.frame, expected)
    types = [column.type for column in table.columns]
    assert types == ["category", "category", "number", "datetime", "category", "category"]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


ROWS = [list(FRAME.columns), *FRAME.astype(object).where(FRAME.notna(), None).to_numpy().tolist()]
OTHER_FORMATS = {
    "data.xlsx": workbook(Data=ROWS),
    "titled.XLSX": workbook(About=[["Exported on Monday"]], Data=[[], ["Customers"], [], *ROWS]),
    "data.parquet": FRAME.to_parquet(),
    "filtered.parquet": FRAME.set_axis([7, 3, 9, 1]).to_parquet(),
    "data.jsonl": FRAME.to_json(orient="records", lines=True, date_format="iso"),
    "array.json": FRAME.to_json(orient="records", indent=2, date_format="iso"),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_csv_file_reads_the_same_however_it_was_saved(read, way):
    assert_is_clean(read(SAVED[way]))


@pytest.mark.parametrize("name", OTHER_FORMATS)
def test_other_formats_read_the_same_whatever_a_csv_left_remembered(read, name):
    assert_is_clean(read(OTHER_FORMATS[name], name))
    remembered = {"sep": ";", "decimal": ",", "encoding": "gb18030", "header": tuple(FRAME.columns)}
    table = read(OTHER_FORMATS[name], name, **remembered)
    assert_is_clean(table)
    assert table.digest() == read(CLEAN).digest()


def test_a_folder_of_parts_is_one_table(read, tmp_path):
    folder = tmp_path / "export"
    folder.mkdir()
    (folder / "part-00000.gz").write_bytes(gzip.compress("\n".join([HEADER, *LINES[:3]]).encode()))
    (folder / "part-00001").write_text("")
    (folder / "part-00002.csv").write_text(f"{HEADER}\n{LINES[3]}\n")
    for litter in ("_SUCCESS", ".part-00000.crc", "part-00001.crc", ".DS_Store"):
        (folder / litter).write_bytes(b"\0\xff")
    assert_is_clean(read(None, "export"))

    (folder / "part-00003.csv").write_text("other,columns\n1,2\n")
    with pytest.raises(Refusal, match=r"export/part-00003\.csv and export/part-00000\.gz differ"):
        read(None, "export")


def test_partition_folders_become_a_column(read, tmp_path):
    pq.write_to_dataset(pa.table({"x": [1.5, 2.5], "land": ["DE", "NA"]}), tmp_path / "export", ["land"])
    assert read(None, "export").frame.to_dict("list") == {"x": [1.5, 2.5], "land": ["DE", "NA"]}


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(LINES),
        "a|\\N|1.5\nb|7|2.5\nc|8|3.5",
        "red,big\nred,small\nblue,big",
        "1,2.5",
        "a,?,1.5\nb,7,2\nc,8,3",
        "1,2,3\n4,5,6",
    ],
)
def test_a_file_without_a_header_is_refused(read, text):
    with pytest.raises(Refusal, match=r"seems to have no header.*--header"):
        read(text)


def test_header_names_the_columns_of_a_file_with_or_without_one(read):
    assert_is_clean(read("\n".join(LINES), header=tuple(FRAME.columns)))
    assert_is_clean(read(CLEAN, header=tuple(FRAME.columns)))
    with pytest.raises(Refusal, match="has 6 columns, but --header names 2"):
        read("\n".join(LINES), header=("a", "b"))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ('年龄,"size, [cm]","the ""best""", a b \n1,2,3,4\n', ["年龄", "size, [cm]", 'the "best"', "a b"]),
        ("land,2023,2024\nDE,1,2\nFR,3,4\n", ["land", "2023", "2024"]),
        ("0,1,2\n0.5,1.5,2.5\n", ["0", "1", "2"]),
        (";x;y\n0;a;b\n", ["unnamed_1", "x", "y"]),
        (",x\n0,5\n1,6\n", ["unnamed_1", "x"]),
        (",,x,y,z\n0,a,5,6,7\n1,b,6,7,8\n", ["unnamed_1", "unnamed_2", "x", "y", "z"]),
        ("Report\nx,y\n", ["x", "y"]),
        ("review\ngood; cheap\nbad\nfine\n", ["review"]),
        ("shop,2024-01,2024-02\na,5,7\nb,6,2\n", ["shop", "2024-01", "2024-02"]),
    ],
)
def test_headers_keep_the_users_names(read, text, names):
    assert list(read(text).frame.columns) == names


def test_chinese_excel_needs_its_encoding_named(read):
    content = CLEAN.encode("gb18030")
    assert_is_clean(read(content, encoding="gb18030"))
    with pytest.raises(Refusal, match="--encoding"):
        read(content)


def test_several_sheets_need_a_choice(read):
    content = workbook(Old=[["a", "b"], [1, 2]], New=ROWS)
    assert_is_clean(read(content, "data.xlsx", sheet="New"))
    for sheet in (None, "Newest"):
        with pytest.raises(Refusal, match=r'"Old", "New".*--sheet'):
            read(content, "data.xlsx", sheet=sheet)


def test_a_number_typed_as_text_in_a_sheet_names_its_row_if_ambiguous(read):
    content = workbook(Data=[[], ["Title"], ["x", "y"], [682, "a"], ["3.682", "b"]])
    with pytest.raises(Refusal, match=r'row 5: "3\.682".*--decimal'):
        read(content, "data.xlsx")
    assert read(content, "data.xlsx", decimal=",").frame["x"].tolist() == [682, 3682]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("data.csv", "a,b,a \n1,2,3\n", 'two columns named "a"'),
        ("data.csv", "", "is empty"),
        ("data.csv", "\n\n", "is empty"),
        ("data.csv", 'a,b\n1,"x\ny"\n2,Lee, Ann\n3,z\n', 'line 4 has 3 cells.*"Ann"'),
        ("data.csv", 'a,b\n1,"open\n2,x\n3,"y"\n', "line 2 cannot be read.*quote"),
        ("data.csv", 'a,b\n1,x\n2,"open\n', "line 3 cannot be read.*quote"),
        ("data.csv", CLEAN.encode("utf-16"), "--encoding"),
        ("data.csv", CLEAN.encode("utf-16-le"), "--encoding"),
        ("data.csv.gz", gzip.compress(CLEAN.encode())[:-9], "not a whole gzip file"),
        ("data.xlsx", CLEAN, "cannot be opened as an Excel workbook"),
        ("data.parquet", CLEAN, "cannot be read as Parquet"),
        ("data.jsonl", '{"a": 1}\n\n{"a": }\n', "line 3 is not valid JSON"),
        ("data.jsonl", '{"a": 1}\n7\n', "line 2 must hold an object"),
        ("data.json", '[\n{"a": 1},\n{"a": 2}\n', "is not valid JSON"),
        ("absent.csv", None, "does not exist"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_broken_file_gets_a_message_that_names_the_cause(read, name, content, message):
    with pytest.raises(Refusal, match=message):
        read(content, name)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sep": ";"}, "Try --sep ,"),
        ({"sep": "||"}, "--sep takes one character"),
        ({"encoding": "utf-9"}, "not a known encoding"),
        ({"target": "Churned"}, 'no column "Churned". Closest: "churn". Name the target with --target.'),
        ({"drop": ("amont",)}, 'Closest: "amount".*--drop'),
        ({"types": {"ZIP": "id"}}, 'Closest: "zip".*--type'),
        ({"target": "churn", "drop": ("churn",)}, "is the target"),
        ({"target": "churn", "kind": "ranking"}, "not a kind.*table-regression"),
    ],
)
def test_a_wrong_option_gets_a_message_that_names_it(read, options, message):
    with pytest.raises(Refusal, match=message):
        read(CLEAN, **options)


def test_short_rows_are_padded_with_a_warning(read):
    table = read("a,b,c\n1,2,3\n4,5\n6,7,8\n")
    assert table.frame["c"].isna().tolist() == [False, True, False]
    assert "line 3 has fewer cells" in table.problems[0].message


def test_quotes_inside_cells_are_kept(read):
    table = read('a,b\n1,5" disk\n2,"say ""hi""\r\n\r\nagain"\n')
    assert table.frame["b"].tolist() == ['5" disk', 'say "hi"\n\nagain']


@pytest.mark.parametrize("seed", range(4))
def test_the_quick_parser_agrees_with_the_exact_one(read, monkeypatch, seed):
    plain = ["1.5,x,y", '-2,"a,b","say ""hi"""', ",,z", '3,5" disk,Total']
    odd = ["", ",,", "---,---,---", "a,b,c", '4, "x, y",z', '5,"two\nlines",z', '6,"x"y,z', "7,short"]
    lines = random.Random(seed).choices(plain * 15 + odd, k=600)
    text = "\n".join(["a,b,c", *lines, "Total,1,2"])
    exact = read(text)
    monkeypatch.setattr(splitting, "STRETCH_LINES", 3)
    quick = read(text)
    pd.testing.assert_frame_equal(quick.frame, exact.frame)
    assert quick.problems == exact.problems
    with pytest.raises(Refusal, match=f"line {text.count(chr(10)) + 2} has 4 cells"):
        read(text + "\n1,2,3,4" * 10)


def test_json_keeps_classes_as_typed_and_fills_absent_keys(read):
    rows = '{"y": 1.0, "tags": ["a"]}\n{"y": true, "late": 12345678901234567890}\n'
    frame = read(rows, "data.jsonl", target="y").frame.fillna("")
    assert frame.to_dict("list") == {
        "y": ["1.0", "true"],
        "tags": [json.dumps(["a"]), ""],
        "late": ["", "12345678901234567890"],
    }


@pytest.mark.parametrize("text", [SAVED["title"], HEADER])
def test_a_saved_table_loads_unchanged(read, tmp_path, text):
    table = read(text)
    save_table(table, tmp_path / "stored" / "table.parquet")
    loaded = load_table(tmp_path / "stored" / "table.parquet")
    pd.testing.assert_frame_equal(loaded.frame, table.frame)
    assert (loaded.columns, loaded.problems, loaded.name) == (table.columns, table.problems, "data.csv")
    assert loaded.digest() == table.digest()


def test_the_digest_follows_cells_names_and_types(read):
    changed = [CLEAN, CLEAN.replace("1234.5", "1234.5000000001"), CLEAN.replace("zip", "post")]
    digests = {read(text).digest() for text in changed} | {read(CLEAN, types={"zip": "id"}).digest()}
    assert len(digests) == 4
