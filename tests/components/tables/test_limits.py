import gzip

import openpyxl
import pandas as pd
import pytest

from noria_components.tables import limits
from noria_core.errors import TooLarge

FRAME = pd.DataFrame({"a": range(300), "b": "the same words in every row", "c": 1.5})
WRITERS = {
    "data.csv": lambda file: FRAME.to_csv(file, index=False),
    "data.csv.gz": lambda file: FRAME.to_csv(file, index=False),
    "data.jsonl": lambda file: FRAME.to_json(file, orient="records", lines=True),
    "data.parquet": FRAME.to_parquet,
    "data.xlsx": lambda file: FRAME.to_excel(file, index=False),
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize(
    ("limit", "fits", "word"),
    [("MAX_ROWS", 300, "rows"), ("MAX_COLUMNS", 3, "columns"), ("MAX_CELLS", 900, "cells")],
)
def test_a_table_at_a_limit_is_read_and_one_past_it_is_refused(
    read, tmp_path, monkeypatch, name, limit, fits, word
):
    WRITERS[name](tmp_path / name)
    monkeypatch.setattr(limits, limit, fits)
    assert read(None, name).frame.shape == (300, 3)
    monkeypatch.setattr(limits, limit, fits - 1)
    with pytest.raises(TooLarge, match=f"more than {fits - 1} {word}"):
        read(None, name)


@pytest.mark.parametrize("name", ["data.csv.gz", "data.parquet", "data.xlsx"])
def test_compressed_data_counts_at_its_unpacked_size(read, tmp_path, monkeypatch, name):
    WRITERS[name](tmp_path / name)
    monkeypatch.setattr(limits, "MAX_BYTES", (tmp_path / name).stat().st_size + 1)
    with pytest.raises(TooLarge, match="MB of data"):
        read(None, name)


def test_too_many_rows_are_refused_before_any_is_parsed(read):
    broken_early = b'a,b\n1,"x"\n1,2,3\n' + b'1,"x"\n' * (limits.MAX_ROWS + 1000)
    with pytest.raises(TooLarge, match="2,000,000 rows"):
        read(gzip.compress(broken_early, 1), "data.csv.gz")


def test_lines_inside_a_cell_are_not_rows(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 1)
    assert len(read('a,b\n1,"' + "line\n" * 1000 + '"\n').frame) == 1


def test_a_far_away_cell_in_a_sheet_is_refused_before_it_is_allocated(read, tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["ALL100000"] = "x"
    book.save(tmp_path / "data.xlsx")
    with pytest.raises(TooLarge, match="cells"):
        read(None, "data.xlsx")
