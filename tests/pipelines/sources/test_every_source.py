"""What holds for all five kinds."""

import sys
from datetime import timedelta

import pyarrow.parquet as pq
import pytest

from noria_core.context import Context
from noria_core.database.base import now
from noria_core.errors import NoriaError, Refusal
from noria_pipelines.sources import ledger, packs, upkeep
from noria_pipelines.sources.catalogue import change_source, describe_source
from noria_pipelines.sources.outbox import write_back
from noria_pipelines.sources.records import SourceChange
from tests.sources import S3, Folder, Pushes, Sql, Stream, add, records


class Crash(BaseException):
    """As when the process is killed: no handler notes anything."""


def rows(*ids):
    return [{"id": str(one), "code": f"00{one}"} for one in ids]


@pytest.mark.parametrize("kind", [Folder, S3, Sql, Stream, Pushes])
def test_records_land_once_and_go_out_once_whatever_crashes(kind, context, request, monkeypatch):
    outside, write = kind(context, request), ledger.write_part
    outside.give(*rows(1, 2))
    outside.pull()
    outside.give(*rows(3))

    def write_and_crash(tables, part):
        assert write(tables, part)[0] == 1
        raise Crash

    with monkeypatch.context() as patch:
        patch.setattr(ledger, "write_part", write_and_crash)
        with pytest.raises(Crash):
            outside.pull()
    assert outside.ids() == ["1", "2"]
    outside.give(*rows(4))
    outside.pull()
    outside.pull()
    assert records(context, outside.source) == rows(1, 2, 3, 4)

    def crash(*args, **kwargs):
        raise Crash

    if kind is not Pushes:
        with monkeypatch.context() as patch:
            patch.setattr(Context, "update", crash)
            with pytest.raises(Crash):
                write_back(context, outside.source, "a", rows(5, 6))
        assert outside.written() == rows(5, 6)
    for key, ids in (("a", (5, 6)), ("b", (7,)), ("a", (5, 6))):
        write_back(context, outside.source, key, rows(*ids))
    assert outside.written() == rows(5, 6, 7)
    outside.pull()
    assert outside.ids() == ["1", "2", "3", "4"]


@pytest.mark.parametrize(("kind", "module", "extra"), [(S3, "s3fs", "s3"), (Stream, "redis", "redis")])
def test_a_missing_extra_is_named(context, request, monkeypatch, kind, module, extra):
    outside = kind(context, request)
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.delitem(sys.modules, "noria_pipelines.sources.kinds.redis", raising=False)
    with pytest.raises(Refusal, match=f'"{extra}" extra'):
        outside.pull()


def test_a_source_whose_worker_dies_says_so_and_rests_until_it_is_changed(context, tmp_path, monkeypatch):
    add(context, address=str(tmp_path), every_s=1)
    tries = []

    def die(*args):
        tries.append(args)
        raise NoriaError("The work was cut off.")

    monkeypatch.setattr(upkeep, "pull", die)
    monkeypatch.setattr(upkeep, "_AFTER_FAILURE_S", 86_400)
    upkeep.pull_due(context.settings)
    monkeypatch.setattr(upkeep, "now", lambda: now() + timedelta(seconds=2))
    upkeep.pull_due(context.settings)
    assert (len(tries), describe_source(context, "in").problem) == (1, "The work was cut off.")
    change_source(context, "in", SourceChange())
    upkeep.pull_due(context.settings)
    assert len(tries) == 2


def test_small_parts_are_packed_once_and_keep_their_order(context, request, monkeypatch):
    monkeypatch.setattr(packs, "_PARTS", 2)
    monkeypatch.setattr(packs, "_ROWS", 3)
    outside = Pushes(context, request)
    for given in ([{"id": "1"}], [{"id": "2", "Code": "b"}], rows(3), rows(4, 5, 6, 7), rows(8), rows(9)):
        outside.give(*given)
    outside.pull()
    count, files = packs.packed(context, outside.source)
    assert (count, [pq.read_metadata(file).num_rows for file in files]) == (6, [2, 1, 4, 1, 1])
    written = files[0].stat().st_ino
    outside.give(*rows(10))
    outside.pull()
    _, files = packs.packed(context, outside.source)
    assert (len(files), files[0].stat().st_ino) == (5, written)
    assert outside.ids() == list(map(str, range(1, 11)))
    assert records(context, outside.source)[:2] == [{"id": "1", "Code": None}, {"id": "2", "Code": "b"}]
