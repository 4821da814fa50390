"""Any table comes back as it was written, and any other file is read or refused."""

import csv
import gzip
import io
import json
from contextlib import suppress

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from noria_components.tables.checking import check_table
from noria_components.tables.formats import splitting
from noria_components.tables.reading import read_cells, read_table
from noria_components.tables.schema import Goal, ReadOptions
from noria_core.errors import Refusal
from tests.damage import DAMAGE, damaged

NAMES = ["number", "first name", "备注"]
CELLS = st.text("a1 .,;|\t\n\"'\\#é猫😀", max_size=6).map(str.strip)
ROWS = st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=6).map(
    lambda rows: [[str(7 * at), *row] for at, row in enumerate(rows)]
)
SCRAPS = [
    "a",
    "b",
    "1",
    "1,5",
    "2.5",
    "1e999",
    "2024-01-31",
    "31/12/24",
    "Total",
    "NULL",
    "---",
    "sep=;",
    "\ufeff",
]
MARKS = [",", ",", ";", "\t", "\n", "\n", "\r\n", "\r", '"', " ", "\0"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tables")


def written(rows, name, sep=",", quoting=csv.QUOTE_MINIMAL, newline="\n"):
    if name.endswith(".gz"):
        return gzip.compress(written(rows, name.removesuffix(".gz"), sep, quoting, newline), mtime=0)
    if name.endswith(".csv"):
        csv.writer(text := io.StringIO(), delimiter=sep, quoting=quoting, lineterminator=newline).writerows(
            [NAMES, *rows]
        )
        return text.getvalue().encode()
    if name.endswith(".jsonl"):
        return "".join(json.dumps(dict(zip(NAMES, row, strict=True))) + newline for row in rows).encode()
    frame, file = pd.DataFrame(rows, columns=NAMES), io.BytesIO()
    (frame.to_parquet if name.endswith(".parquet") else frame.to_excel)(file, index=False)
    return file.getvalue()


def cells_in(file, **options):
    columns = read_cells(file, ReadOptions(**options)).columns
    cells = [column.spread(column.values).fillna("") for column in columns]
    return [[column.name for column in columns], *map(list, zip(*cells, strict=True))]


def read_or_refused(file):
    with suppress(Refusal):
        table = read_table(file)
        assert check_table(table, Goal()).rows == len(table.frame)
        assert [column.missing for column in table.columns] == table.frame.isna().sum().tolist()


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.parquet"])
@settings(max_examples=30)
@given(
    rows=ROWS,
    sep=st.sampled_from(",;|\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    newline=st.sampled_from(["\n", "\r\n"]),
)
def test_every_cell_comes_back_as_it_was_written(folder, name, rows, sep, quoting, newline):
    (folder / name).write_bytes(written(rows, name, sep, quoting, newline))
    assert cells_in(folder / name, sep=sep) == [NAMES, *rows]


@settings(max_examples=60)
@given(
    st.lists(
        st.lists(st.sampled_from([*SCRAPS, ",", ",", '"', '"', " "]), max_size=6).map("".join), max_size=10
    )
)
def test_the_fast_parser_reads_the_middle_of_a_file_as_the_exact_one_would(lines):
    def rows(stretch):
        found = []
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(splitting, "STRETCH_LINES", stretch)
            try:
                for first, part in splitting.split_lines(
                    "a", (f"{line}\n" for line in ["a,b", "c,d", *lines]), ","
                ):
                    some = [part] if isinstance(part, list) else [row.values() for row in part.to_pylist()]
                    found += [(first + at, [cell.strip() for cell in row]) for at, row in enumerate(some)]
            except Refusal as refusal:
                return str(refusal)
        return found

    assert rows(1) == rows(2) == rows(1000)


@given(st.lists(st.sampled_from(SCRAPS) | st.sampled_from(MARKS), max_size=40).map("".join))
def test_any_text_is_read_or_refused(folder, text):
    (folder / "a.csv").write_bytes(text.encode())
    read_or_refused(folder / "a.csv")


@pytest.mark.parametrize("name", ["a.csv.gz", "a.jsonl", "a.parquet", "a.xlsx"])
def test_a_damaged_file_is_read_or_refused(folder, name):
    whole = written([[at, f"name {at % 2}", 0.5 * at] for at in range(5)], name)

    @settings(max_examples=30)
    @given(DAMAGE)
    def harmed(damage):
        (folder / name).write_bytes(damaged(whole, damage))
        read_or_refused(folder / name)

    harmed()
