import gzip
import shutil
import time
from types import SimpleNamespace

import pandas as pd
import pytest

from noria_core.errors import NoriaError
from noria_pipelines.sources.catalogue import change_source, describe_source
from noria_pipelines.sources.kinds import folder as watching
from noria_pipelines.sources.records import SourceChange
from tests.furniture import zipped
from tests.sources import S3, Folder, records

CLEAN = "id,price,day\n007,1234.5,2024-01-31\n008,,2024-02-01\n"
ROWS = [
    {"id": "007", "price": "1234.5", "day": "2024-01-31"},
    {"id": "008", "price": None, "day": "2024-02-01"},
]


@pytest.fixture
def watched(context, request):
    return Folder(context, request)


def test_every_format_and_notation_gives_the_same_records(watched, context, tmp_path):
    frame = pd.DataFrame(ROWS).astype({"price": float})
    (tmp_path / "a.csv").write_text(CLEAN)
    german = "\ufeffOrders\r\n\r\nid;price;day\r\n007;1.234,5;31.01.2024\r\n008;;01.02.2024\r\n"
    (tmp_path / "b.csv").write_text(german, encoding="utf-8")
    (tmp_path / "c.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    zipped(tmp_path / "d.zip", {"part-0": CLEAN})
    frame.to_parquet(tmp_path / "e.parquet")
    frame.to_excel(tmp_path / "f.xlsx", index=False)
    frame.to_json(tmp_path / "g.jsonl", orient="records", lines=True)
    assert watched.pull().problems == ()
    assert records(context, watched.source) == ROWS * 7


def test_a_broken_file_is_named_blocks_nothing_and_lands_once_it_can_be_read(watched, context, tmp_path):
    (tmp_path / "a.parquet").write_text("PAR1 cut off")
    (tmp_path / "b.csv").write_text("id,city\n1,北京\n", encoding="gb18030")
    (tmp_path / "c.csv").write_text("id,city\n2,Bonn\n")
    problems = sorted(watched.pull().problems)
    assert ("a.parquet cannot" in problems[0], "--encoding" in problems[1], watched.ids()) == (
        True,
        True,
        ["2"],
    )
    change_source(context, "in", SourceChange(encoding="gb18030"))
    watched.pull()
    assert [one.name for one in describe_source(context, "in").broken] == ["a.parquet"]
    pd.DataFrame({"id": [3]}).to_parquet(tmp_path / "a.parquet")
    watched.pull()
    assert (watched.ids(), describe_source(context, "in").broken) == (["2", "1", "3"], ())


def test_a_file_waits_until_it_has_settled(watched, context, tmp_path, monkeypatch):
    change_source(context, "in", SourceChange(settle_s=1000))
    for name, text in {"a.csv": "1,a\n", "b.csv": "2,b", "c.csv.part": "3,c\n", ".d.csv": "4,d\n"}.items():
        (tmp_path / name).write_text(f"id,code\n{text}")
    (tmp_path / "link.csv").symlink_to(tmp_path / ".d.csv")
    for later_s, ids in ((0, []), (1001, ["1"]), (6001, ["1", "2"])):
        monkeypatch.setattr(watching, "time", SimpleNamespace(time=lambda s=later_s: time.time() + s))
        watched.pull()
        assert watched.ids() == ids


def test_a_file_that_is_written_to_while_it_is_copied_waits(watched, tmp_path, monkeypatch):
    (file := tmp_path / "a.csv").write_text("id,code\n1,a")

    def copy_and_grow(*files):
        shutil.copyfileobj(*files)
        file.write_text("id,code\n1,abc\n")

    with monkeypatch.context() as patch:
        patch.setattr(watching, "shutil", SimpleNamespace(copyfileobj=copy_and_grow))
        assert watched.pull().rows == 0
    watched.pull()
    assert records(watched.context, watched.source) == [{"id": "1", "code": "abc"}]


def test_a_file_that_grows_or_moves_doubles_nothing_and_one_that_is_replaced_is_new(watched, tmp_path):
    def after(name, ids):
        (tmp_path / name).write_text("id,code\n" + "".join(f"{one},a\n" for one in ids))
        watched.pull()
        return "".join(watched.ids())

    assert after("a.csv", "12") == after("a.csv", "12") == "12"
    assert after("a.csv", "1223") == "1223"
    (tmp_path / "done").mkdir()
    (tmp_path / "a.csv").rename(tmp_path / "done" / "b.csv")
    assert watched.pull().rows == 0
    assert after("done/b.csv", "12234") == "12234"
    assert after("done/b.csv", "52") == "1223452"
    assert after("copy.csv", "52") == "122345252"


def test_folders_stand_for_columns(watched, context, tmp_path):
    for day in ("1", "2"):
        (tmp_path / f"day={day}").mkdir()
        (tmp_path / f"day={day}" / "part.csv").write_text("id,code\n1,a\n")
        watched.pull()
        shutil.rmtree(tmp_path / f"day={day}")
    assert [row["day"] for row in records(context, watched.source)] == ["1", "2"]


def test_s3_names_a_broken_object_a_wrong_key_and_a_missing_bucket(context, request):
    outside = S3(context, request)
    outside.s3.pipe_file(f"{outside.url}/bad.xlsx", b"no workbook")
    outside.s3.pipe_file(f"{outside.url}/订单 [1].csv", CLEAN.encode())
    (problem,) = outside.pull().problems
    assert ("bad.xlsx" in problem, records(context, outside.source)) == (True, ROWS)
    for change, cause in (({"address": "s3://absent"}, "bucket"), ({"secret": "wrong"}, "signature")):
        change_source(context, "in", SourceChange(**change))
        with pytest.raises(NoriaError, match=cause):
            outside.pull()
        assert cause in describe_source(context, "in").problem
