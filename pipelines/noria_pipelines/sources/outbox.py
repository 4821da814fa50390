"""Writing rows back to a source, once each.

A delivery is stored before it is sent, so a second try sends the same rows under the same number, which the
sink recognises. Nothing is sent to a push source: its consumers fetch the stored rows.
"""

from datetime import timedelta

from pydantic import Field
from sqlalchemy import delete

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs, transaction
from noria_core.database.base import now
from noria_core.database.tables import Delivery, Source
from noria_core.database.tables.sources import SourceKind
from noria_core.errors import Conflict
from noria_core.records import MAX_ID, Input
from noria_core.settings import Settings
from noria_pipelines.sources.lookup import get_source, spec_of
from noria_pipelines.sources.records import Results, Row

_KEPT = timedelta(days=7)
_DELIVERIES_AT_ONCE = 20


class After(Input):
    after: int = Field(0, ge=0, le=MAX_ID, description="From the last answer.")


def require_writable(source: Source) -> None:
    if source.kind is not SourceKind.PUSH and not spec_of(source).out:
        raise Conflict(f'Nothing may be written to "{source.code}" until a platform admin gives it an "out".')


def has_delivery(context: Context, source: Source, key: str) -> bool:
    return context.first(context.select(Delivery).filter_by(source_id=source.id, key=key)) is not None


def write_back(context: Context, source: Source, key: str, rows: list[Row]) -> None:
    """The same key again writes nothing new. If this raises, a later call sends the rows."""
    require_writable(source)
    # One at a time, so that numbers are committed, and sent, in their order.
    with context.lock(f"sink.{source.id}"):
        is_fetched = source.kind is SourceKind.PUSH
        if rows and not has_delivery(context, source, key):
            context.add(Delivery(source_id=source.id, key=key, rows=rows, sent=is_fetched))
        if not is_fetched:
            _send(context, source)


@needs(Permission.READ)
def read_results(context: Context, name: str, asked: After) -> Results:
    source = get_source(context, name)
    if source.kind is not SourceKind.PUSH:
        raise Conflict(f'"{source.code}" is not a push source. Its results are written to its "out".')
    later = context.select(Delivery).filter_by(source_id=source.id).where(Delivery.id > asked.after)
    found = context.all(later.order_by(Delivery.id).limit(_DELIVERIES_AT_ONCE))
    rows = [row for one in found for row in one.rows or ()]
    return Results(rows=rows, after=found[-1].id if found else asked.after)


def drop_old_deliveries(settings: Settings) -> None:
    with transaction(settings) as session:
        session.execute(delete(Delivery).where(Delivery.sent, Delivery.created_at < now() - _KEPT))


def _send(context: Context, source: Source) -> None:
    from noria_pipelines.sources.connectors import connected
    from noria_pipelines.sources.ledger import Ledger

    ledger = Ledger(context, source)
    waiting = context.select(Delivery).filter_by(source_id=source.id, sent=False).order_by(Delivery.id)
    while delivery := context.first(waiting):
        with connected(ledger) as connector:
            connector.send(ledger, delivery.id, delivery.rows or [])
        context.update(delivery, sent=True, rows=None)
