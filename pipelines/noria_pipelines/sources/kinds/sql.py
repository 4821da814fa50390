"""An SQL query with a cursor column.

Rows may share a cursor's value, and may commit after rows with a higher one. So each pull starts `overlap`
before the highest value so far, and leaves out the rows that have landed.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic.migration import MigrationContext
from alembic.operations import Operations

from noria_components.tables.wording import quoted, require_columns
from noria_core.database.tables import Landing
from noria_core.errors import Refusal
from noria_pipelines.sources.ledger import Ledger, Seen, table_of, text_of
from noria_pipelines.sources.lookup import landings_of
from noria_pipelines.sources.records import Row

_AT_ONCE = 20_000
_KEY = "noria_key"
_READ_ONLY = {
    "postgresql": ("SET TRANSACTION READ ONLY", "SET LOCAL statement_timeout = '10min'"),
    "sqlite": ("PRAGMA query_only = ON",),
}
_CURSORS: dict[str, Callable[[str], Any]] = {
    "int": int,
    "float": float,
    "Decimal": Decimal,
    "datetime": datetime.fromisoformat,
    "date": date.fromisoformat,
    "str": str,
}


def pull(ledger: Ledger) -> None:
    spec, position = ledger.spec, ledger.source.position
    if not spec.query:
        return
    high = _CURSORS[position["type"]](position["value"]) if position else None
    floor = _lowered(high, spec.overlap)
    seen = Seen(_parts_from(ledger, floor), (*spec.key, spec.cursor) if spec.key else ())
    with _connected(ledger) as connection:
        for statement in _READ_ONLY.get(connection.dialect.name, ("SET TRANSACTION READ ONLY",)):
            connection.exec_driver_sql(statement)
        _require_columns(ledger, list(connection.execute(_rows(ledger).limit(0)).keys()))
        cursor: sa.ColumnClause[Any] = sa.column(sa.quoted_name(spec.cursor, True))
        query = _rows(ledger).where(cursor.is_not(None) if high is None else cursor >= floor).order_by(cursor)
        result = connection.execute(query.execution_options(yield_per=_AT_ONCE))
        for rows in result.mappings().partitions(_AT_ONCE):
            high = _higher(high, rows[-1][spec.cursor])
            if table := seen.without(table_of(list(map(dict, rows)))):
                ledger.land([table], {"type": type(high).__name__, "value": str(high)}, stamp=str(high))


def send(ledger: Ledger, number: int, rows: list[Row]) -> None:
    """The table's key tells whether the delivery is there. A column is made once a value shows its type."""
    filled = {name for row in rows for name, cell in row.items() if cell is not None} - {_KEY}
    names = [name for name in dict.fromkeys(chain.from_iterable(rows)) if name in filled]
    columns = [_column(name, f"c{at}", rows) for at, name in enumerate(names)]
    schema, _, name = ledger.spec.out.rpartition(".")
    key = sa.Column(_KEY, sa.String(40), primary_key=True)
    table = sa.Table(name, sa.MetaData(), key, *columns, schema=schema or None)
    keys = [f"{ledger.source.tag}-{number:010}-{at:05}" for at in range(len(rows))]
    with _connected(ledger) as connection:
        _prepare(connection, table)
        if not connection.scalar(sa.select(key).where(key == keys[0])):
            values = [{one.key: _cell(row.get(one.name), one) for one in columns} for row in rows]
            connection.execute(table.insert(), [v | {_KEY: k} for v, k in zip(values, keys, strict=True)])
        connection.commit()


@contextmanager
def _connected(ledger: Ledger) -> Iterator[sa.Connection]:
    url = sa.make_url(ledger.spec.address).set(password=ledger.secret or None)
    if (backend := url.get_backend_name()) == "sqlite" and not Path(url.database or "").is_file():
        raise Refusal(f"{url.database} does not exist. Correct the address.")
    patience = {"connect_timeout": 5} if backend == "postgresql" else {}
    with sa.create_engine(url, poolclass=sa.NullPool, connect_args=patience).connect() as connection:
        yield connection


def _rows(ledger: Ledger) -> sa.Select[Any]:
    # A colon would start a parameter, and a comment at the end would swallow the bracket.
    query = ledger.spec.query.strip().rstrip(";").replace(":", r"\:")
    return sa.select(sa.text("*")).select_from(sa.text(f"({query}\n) noria_query"))


def _require_columns(ledger: Ledger, names: list[str]) -> None:
    if twice := [name for name in names if names.count(name) > 1]:
        raise Refusal(f"The query has two columns named {quoted(twice[0])}. Rename one with AS.")
    require_columns("The query", names, [ledger.spec.cursor, *ledger.spec.key], "Correct the cursor or key.")


def _higher(high: Any, value: Any) -> Any:
    if type(value).__name__ not in _CURSORS:
        raise Refusal("A cursor holds numbers, times or text. Choose a column that grows with each row.")
    # Texts are in the database's order, which need not be Python's.
    return value if high is None or isinstance(value, str) else max(high, value)


def _lowered(high: Any, overlap: int) -> Any:
    if high is None or isinstance(high, str):
        return high
    if isinstance(high, datetime):
        return high - timedelta(seconds=overlap)
    return high - (timedelta(days=-(-overlap // 86_400)) if isinstance(high, date) else overlap)


def _parts_from(ledger: Ledger, floor: Any) -> Iterator[Path]:
    """Each landing's stamp is the highest value until then."""
    if position := ledger.source.position:
        newest = landings_of(ledger.context, ledger.source).order_by(Landing.number.desc())
        with ledger.context.reading() as session:
            for landing in session.scalars(newest.execution_options(yield_per=100)):
                if _CURSORS[position["type"]](landing.stamp) < floor:
                    return
                yield ledger.part(landing.number)


def _column(name: str, key: str, rows: list[Row]) -> sa.Column[Any]:
    kinds = {type(row.get(name)) for row in rows} - {type(None)}
    kind = sa.BigInteger if kinds == {int} else sa.Double if kinds <= {int, float} else sa.Text
    return sa.Column(name, kind, key=key)


def _cell(value: object, column: sa.Column[Any]) -> object:
    """PostgreSQL stores no NUL."""
    if isinstance(column.type, sa.Text) and (text := text_of(value)):
        return text.replace("\0", "\ufffd")
    return value


def _prepare(connection: sa.Connection, table: sa.Table) -> None:
    most = connection.dialect.max_identifier_length
    if long := [one.name for one in table.columns if len(one.name.encode()) > most]:
        raise Refusal(
            f"The name {quoted(long[0])} is longer than this database's {most} bytes. Leave it out."
        )
    table.create(connection, checkfirst=True)
    there = {one["name"] for one in sa.inspect(connection).get_columns(table.name, table.schema)}
    if _KEY not in there:
        raise Refusal(f"The table {quoted(table.name)} is not Noria's. Name a new one to write to.")
    for one in (one for one in table.columns if one.name not in there):
        operations = Operations(MigrationContext.configure(connection))
        operations.add_column(table.name, sa.Column(one.name, one.type), schema=table.schema)
