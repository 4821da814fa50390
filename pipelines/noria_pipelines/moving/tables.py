"""Copies a SQLite database into one on PostgreSQL that the same migrations have made.

PostgreSQL reads SQLite's spelling of times, booleans, UUIDs and JSON, so no value is converted here.
"""

import re
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from psycopg import Connection, Error
from psycopg.sql import SQL, Identifier

from noria_core.database.creation import connect
from noria_core.errors import NoriaError
from noria_core.stores import Database

_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
_COLUMNS = """
SELECT column_name, data_type, is_generated = 'ALWAYS', pg_get_serial_sequence(quote_ident(%s), column_name)
FROM information_schema.columns WHERE table_schema = current_schema() AND table_name = %s
"""
_FOREIGN_KEYS = """
SELECT conrelid::regclass::text, conname, pg_get_constraintdef(oid) FROM pg_constraint
WHERE contype = 'f' AND connamespace = current_schema()::regnamespace
"""
_ESCAPE = re.compile(r"\\(u0000|.)")


@dataclass
class Copied:
    rows: int = 0
    mended: int = 0
    """Values with the character U+0000, which PostgreSQL cannot hold. It has become U+FFFD."""


@dataclass(frozen=True)
class _Column:
    name: str
    type: str
    is_generated: bool
    sequence: str | None


def copy_tables(file: Path, target: Database) -> Copied:
    """In one transaction, in place of the rows that the migrations have put there."""
    with closing(sqlite3.connect(file)) as source, connect(target) as connection:
        copy = _Copy(source, connection)
        try:
            copy.run()
        except (Error, sqlite3.Error) as error:
            why = str(error).partition("\n")[0]
            raise NoriaError(f"{copy.place} of {file} cannot be copied to {target.name}: {why}.") from error
    return copy.done


class _Copy:
    def __init__(self, source: sqlite3.Connection, target: Connection[Any]) -> None:
        self._source, self._target = source, target
        self.done, self.place = Copied(), "The schema"

    def run(self) -> None:
        self._target.execute("SET LOCAL TIME ZONE 'UTC'; SET LOCAL statement_timeout = 0")
        # Some tables refer to each other, and only a superuser may switch the checks off.
        keys = self._target.execute(_FOREIGN_KEYS).fetchall()
        for table, name, _ in keys:
            self._target.execute(
                SQL("ALTER TABLE {} DROP CONSTRAINT {}").format(SQL(table), Identifier(name))
            )
        for (table,) in self._source.execute(_TABLES).fetchall():
            self.place = f"The table {table}"
            self._table(table)
        for table, name, rule in keys:
            self.place = f"The table {table}"
            adding = SQL("ALTER TABLE {} ADD CONSTRAINT {} {}").format(
                SQL(table), Identifier(name), SQL(rule)
            )
            self._target.execute(adding)
        self._target.commit()
        self._target.execute("ANALYZE")

    def _table(self, table: str) -> None:
        """PostgreSQL refuses a table or a column that it lacks, so nothing is left behind."""
        known = {row[0]: _Column(*row) for row in self._target.execute(_COLUMNS, (table, table))}
        found = self._source.execute("SELECT name FROM pragma_table_info(?)", (table,))
        columns = [known.get(name, _Column(name, "", False, None)) for (name,) in found]
        columns = [column for column in columns if not column.is_generated]
        names, named = SQL(", ").join(Identifier(column.name) for column in columns), Identifier(table)
        self._target.execute(SQL("TRUNCATE {}").format(named))
        with self._target.cursor().copy(SQL("COPY {} ({}) FROM STDIN").format(named, names)) as copy:
            for row in self._source.execute(SQL("SELECT {} FROM {}").format(names, named).as_string()):
                copy.write_row([self._held(value, one) for value, one in zip(row, columns, strict=True)])
                self.done.rows += 1
        for column in columns:
            if column.sequence:
                self._continue_ids(table, column)

    def _held(self, value: object, column: _Column) -> object:
        if not isinstance(value, str):
            return value
        if column.type == "bytea":
            return value.encode()
        held = value.replace("\0", "\ufffd")
        if column.type == "jsonb" and r"\u0000" in held:
            held = _ESCAPE.sub(lambda found: r"\ufffd" if found[1] == "u0000" else found[0], held)
        self.done.mended += held != value
        return held

    def _continue_ids(self, table: str, column: _Column) -> None:
        """After those of deleted rows too, since folders and other tools may still hold them."""
        highest = SQL("SELECT max({}) FROM {}").format(Identifier(column.name), Identifier(table))
        used = self._source.execute(highest.as_string()).fetchall()
        if self._source.execute("SELECT 1 FROM sqlite_master WHERE name = 'sqlite_sequence'").fetchone():
            used += self._source.execute("SELECT seq FROM sqlite_sequence WHERE name = ?", (table,))
        following = max(0, *(number or 0 for (number,) in used)) + 1
        self._target.execute("SELECT setval(%s, %s, false)", (column.sequence, following))
