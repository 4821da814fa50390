"""A Redis stream. Reading changes nothing there: Noria keeps its own position, and uses no group."""

from typing import Any

from redis import Redis

from noria_components.tables.wording import counted
from noria_core.errors import Conflict
from noria_pipelines.sources.ledger import Ledger, table_of, text_of
from noria_pipelines.sources.records import Row

_AT_ONCE = 10_000


def pull(ledger: Ledger) -> None:
    with _opened(ledger) as client:
        while ledger.spec.stream and client.exists(ledger.spec.stream) and _land_next(ledger, client):
            pass


def send(ledger: Ledger, number: int, rows: list[Row]) -> None:
    """The entries and the number of their delivery are written in one transaction."""
    stream = ledger.spec.out
    mark = f"{stream}:noria-{ledger.source.tag}"

    def add(pipe: Any) -> None:
        if int(pipe.get(mark) or 0) >= number:
            return
        # A transaction goes on after an error, and would set the mark.
        if pipe.type(stream) not in ("stream", "none"):
            raise Conflict(f'The key "{stream}" in Redis is not a stream. Name another to write to.')
        pipe.multi()
        for row in rows:
            pipe.xadd(stream, {name: text_of(cell) or "" for name, cell in row.items()})
        pipe.set(mark, number)

    with _opened(ledger) as client:
        client.transaction(add, mark)


def _land_next(ledger: Ledger, client: Any) -> bool:
    stream, position = ledger.spec.stream, ledger.source.position or {}
    after = position.get("id", "0-0")
    about, entries = (
        client.pipeline().xinfo_stream(stream).xrange(stream, f"({after}", count=_AT_ONCE).execute()
    )
    if not entries:
        return False
    # Redis 7 counts all entries that were ever added. Those that are gone, and were not read, are lost.
    gone = about.get("entries-added", 0) - about["length"]
    passed = position.get("passed", gone)
    lost = max(gone - passed, 0) if entries[0][0] == about["first-entry"][0] else 0
    last = entries[-1][0]
    ledger.land(
        [table_of([{name: cell or None for name, cell in fields.items()} for _, fields in entries])],
        {"id": last, "passed": passed + lost + len(entries)},
        stamp=last,
        note=f"{counted(lost, 'record')} left the stream before Noria came to read." if lost else None,
    )
    return len(entries) == _AT_ONCE


def _opened(ledger: Ledger) -> Any:
    return Redis.from_url(
        ledger.spec.address,
        password=ledger.secret or None,
        socket_connect_timeout=5,
        socket_timeout=30,
        decode_responses=True,
        encoding_errors="backslashreplace",
    )
