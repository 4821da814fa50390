"""Bringing a source's records in."""

import hashlib
import json

from noria_components.tables.limits import require_shape
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.base import now
from noria_core.database.tables import Source
from noria_core.database.tables.sources import SourceKind
from noria_core.errors import Conflict, NoriaError, Refusal
from noria_pipelines.apart import apart
from noria_pipelines.sources.lookup import get_source, landings_of, source_lock
from noria_pipelines.sources.records import Pulled, Push, Pushed


@needs(Permission.EDIT)
def pull_source(context: Context, name: str) -> Pulled:
    return pull(context, get_source(context, name))


@apart
def pull(context: Context, source: Source) -> Pulled:
    """Land what is new. If the source fails midway, what has landed stays."""
    from noria_pipelines.sources.connectors import connected
    from noria_pipelines.sources.ledger import Ledger

    if source.kind is SourceKind.PUSH:
        return Pulled(rows=0)
    with source_lock(context, source):
        ledger = Ledger(context, source)
        try:
            with connected(ledger) as connector:
                connector.pull(ledger)
        except NoriaError as error:
            context.update(source, pulled_at=now(), problem=str(error))
            raise
        context.update(source, pulled_at=now(), problem=None)
    return Pulled(rows=ledger.rows, problems=tuple(ledger.problems))


@needs(Permission.EDIT)
def push_records(context: Context, name: str, push: Push) -> Pushed:
    """The records are on disk when this returns."""
    source = get_source(context, name)
    if source.kind is not SourceKind.PUSH:
        raise Conflict(f'"{source.code}" reads its own records. Push to a source that has no address.')
    names = {column for row in push.rows for column in row}
    require_shape("The push", len(push.rows), len(names))
    # Nothing that has landed can be taken back, and a feed reads all columns.
    require_shape(f'With this push, "{source.code}"', 0, len(names.union(source.columns)))
    if not (push.rows and all(push.rows) and all(map(str.strip, names))):
        raise Refusal("A push needs at least one row, and each row needs named cells.")
    return _land(context, source, push)


@apart
def _land(context: Context, source: Source, push: Push) -> Pushed:
    from noria_pipelines.sources.ledger import Ledger, table_of

    digest = hashlib.sha256(json.dumps(push.rows, sort_keys=True).encode()).hexdigest()
    with source_lock(context, source):
        earlier = context.first(landings_of(context, source).filter_by(name=push.key))
        if earlier is None:
            Ledger(context, source).land([table_of(push.rows)], name=push.key, digest=digest)
        elif earlier.digest != digest:
            raise Conflict("This key has been used for other rows. Give each push a key of its own.")
    return Pushed(rows=len(push.rows), repeated=earlier is not None)
