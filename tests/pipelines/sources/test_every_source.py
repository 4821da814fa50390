"""What holds for all five kinds."""

import sys

import pytest

from noria_core.context import Context
from noria_core.errors import Refusal
from noria_pipelines.sources import ledger
from noria_pipelines.sources.outbox import write_back
from noria_pipelines.sources.pulling import pull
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


@pytest.mark.parametrize(
    ("module", "extra", "spec"),
    [
        ("s3fs", "s3", {"address": "s3://noria", "endpoint": "http://127.0.0.1:1", "access_key": "a"}),
        ("redis", "redis", {"address": "redis://127.0.0.1:1", "stream": "a"}),
    ],
)
def test_a_missing_extra_is_named(context, monkeypatch, module, extra, spec):
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.delitem(sys.modules, "noria_pipelines.sources.kinds.redis", raising=False)
    with pytest.raises(Refusal, match=f'"{extra}" extra'):
        pull(context, add(context, secret="b", **spec))
