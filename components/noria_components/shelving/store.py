"""A shelf on disk: one SQLite file, which the portal, lanes and batches open. This imports no NumPy.

It keeps no write-ahead log and overwrites what it deletes, so a deleted entry is in no file afterwards.
"""

import hashlib
import json
import re
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from noria_components.capabilities.shelves import SHELF_NAME, SectionFacts
from noria_core.errors import TooLarge
from noria_core.model_folders import CAPABILITY_FILE

MOST_AT_ONCE = 1000
MOST_BYTES = 20 * 10**9
MOST_FIELD_BYTES = 1 << 20
"""Of one entry, without its files."""
# Events leave in lots, since whoever has the shelf open then compares all its ids.
_KEPT_SHARE = 0.99

_SCHEMA = """
PRAGMA auto_vacuum = FULL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT, section TEXT, identity BLOB, added_at REAL, derives INTEGER,
    fields TEXT, UNIQUE (section, identity));
CREATE INDEX IF NOT EXISTS entries_section ON entries (section);
CREATE TABLE IF NOT EXISTS files (
    entry INTEGER REFERENCES entries ON DELETE CASCADE, name TEXT, content BLOB, PRIMARY KEY (entry, name));
CREATE TABLE IF NOT EXISTS derived (
    entry INTEGER REFERENCES entries ON DELETE CASCADE, maker TEXT, content BLOB, PRIMARY KEY (entry, maker));
CREATE TABLE IF NOT EXISTS totals (section TEXT PRIMARY KEY, entries INTEGER);
CREATE TRIGGER IF NOT EXISTS added AFTER INSERT ON entries BEGIN
    INSERT INTO totals VALUES (new.section, 1) ON CONFLICT (section) DO UPDATE SET entries = entries + 1; END;
CREATE TRIGGER IF NOT EXISTS removed AFTER DELETE ON entries BEGIN
    UPDATE totals SET entries = entries - 1 WHERE section = old.section; END;
PRAGMA user_version = 1;
COMMIT;
"""
_UNDERIVED = "derives AND NOT EXISTS (SELECT 1 FROM derived WHERE entry = entries.id AND maker = :maker)"
_HOLDING = "(:text = '' OR EXISTS (SELECT 1 FROM json_tree(fields) WHERE instr(lower(atom), lower(:text))))"


class New(NamedTuple):
    fields: Mapping[str, Any]
    files: Mapping[str, bytes]
    derived: bytes | None


class Stored(NamedTuple):
    id: int
    added_at: float
    fields: dict[str, Any]
    files: dict[str, int]
    """Their sizes."""


def shelf_folder(shelves: Path, name: str | None, scene_id: int) -> Path:
    """A capability's shelf has its name, and that of a trained model its scene's number."""
    return shelves / (name if name and re.fullmatch(SHELF_NAME, name) else str(scene_id))


def maker_of(digests: Mapping[str, str]) -> str:
    """Names the weights that something was derived with, by a manifest's files."""
    # That file holds the memory that was measured, which is another at each installation.
    weights = {name: digest for name, digest in digests.items() if name != CAPABILITY_FILE}
    return hashlib.sha256(json.dumps(weights, sort_keys=True).encode()).hexdigest()[:16]


class Store:
    """For one thread at a time."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._file = folder / "shelf.db"
        self._db = sqlite3.connect(self._file, 60, isolation_level=None, check_same_thread=False)
        self._db.executescript("PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON;")
        if not self._one("PRAGMA user_version"):
            self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    def stamp(self) -> tuple[int, int]:
        """It is another after each change, by anyone, and takes microseconds to read."""
        return self._one("PRAGMA data_version"), self._db.total_changes

    def size(self) -> int:
        return self._file.stat().st_size

    def totals(self) -> dict[str, int]:
        return dict(self._db.execute("SELECT * FROM totals"))

    def add(self, section: SectionFacts, maker: str, entries: Sequence[New]) -> list[int]:
        """All or none."""
        if (
            entries
            and self.size() + sum(len(file) for one in entries for file in one.files.values()) > MOST_BYTES
        ):
            raise TooLarge(f"A shelf holds up to {MOST_BYTES // 10**9} GB. Delete some entries first.")
        with self.transaction("IMMEDIATE"):
            ids = [self._insert(section, maker, entry) for entry in entries]
            if (count := self.totals().get(section.name, 0)) > section.most:
                self._make_room(section, count)
        return ids

    def page(self, section: str, text: str, skip: int, most: int) -> tuple[list[Stored], int]:
        """The newest first, and how many there are that hold the text."""
        among = f"FROM entries WHERE section = :section AND {_HOLDING}"
        values = {"section": section, "text": text, "skip": skip, "most": most}
        with self.transaction():
            query = f"SELECT id, added_at, fields {among} ORDER BY id DESC LIMIT :most OFFSET :skip"
            found = [
                Stored(number, at, json.loads(fields), self._of_files("length(content)", number))
                for number, at, fields in self._db.execute(query, values).fetchall()
            ]
            return found, self._one(f"SELECT count(*) {among}", values)

    def file(self, section: str, number: int, name: str) -> bytes | None:
        query = "SELECT content FROM files JOIN entries ON id = entry WHERE (section, id, name) = (?, ?, ?)"
        return next((content for (content,) in self._db.execute(query, (section, number, name))), None)

    def delete(self, section: str, ids: Sequence[int], where: Mapping[str, str]) -> int:
        """Those with one of the ids, if any are given, and with all the values. Returns how many."""
        query, values = "DELETE FROM entries WHERE section = ?", [section]
        if ids:
            query += " AND id IN (SELECT value FROM json_each(?))"
            values.append(json.dumps(list(ids)))
        for pair in where.items():
            query += " AND EXISTS (SELECT 1 FROM json_each(fields) WHERE key = ? AND CAST(atom AS TEXT) = ?)"
            values += pair
        return self._db.execute(query, values).rowcount

    def ids(self) -> set[int]:
        return {number for (number,) in self._db.execute("SELECT id FROM entries")}

    def after(self, last: int, maker: str) -> list[tuple[int, str, str, float, int, bytes | None]]:
        """Id, section, fields as JSON, time, whether anything is derived from it, and what."""
        query = "SELECT id, section, fields, added_at, derives, content FROM entries"
        query += " LEFT JOIN derived ON entry = id AND maker = ? WHERE id > ? ORDER BY id"
        return self._db.execute(query, (maker, last)).fetchall()

    def underived(self, last: int, maker: str) -> list[int]:
        """The later entries that were added with other weights."""
        query = f"SELECT id FROM entries WHERE id > :last AND {_UNDERIVED}"
        return [number for (number,) in self._db.execute(query, {"last": last, "maker": maker})]

    def whole(self, number: int) -> list[tuple[str, dict[str, Any]]]:
        """The entry's section and its cells, with the files, unless it is gone."""
        found = self._db.execute("SELECT section, fields FROM entries WHERE id = ?", (number,)).fetchall()
        return [(section, json.loads(text) | self._of_files("content", number)) for section, text in found]

    def set_derived(self, number: int, maker: str, content: bytes | None) -> None:
        query = "INSERT OR REPLACE INTO derived SELECT id, ?, ? FROM entries WHERE id = ?"
        self._db.execute(query, (maker, content, number))

    def copy_to(self, folder: Path, maker: str) -> None:
        """For a model with those weights, which needs a file only if it has derived nothing from it."""
        Store(folder).close()
        self._db.execute("ATTACH ? AS copy", (str(folder / self._file.name),))
        with self.transaction():
            for query in (
                "entries SELECT * FROM main.entries",
                "derived SELECT * FROM main.derived WHERE maker = :maker",
                f"files SELECT * FROM main.files WHERE entry IN (SELECT id FROM entries WHERE {_UNDERIVED})",
            ):
                self._db.execute(f"INSERT INTO copy.{query}", {"maker": maker})
        self._db.execute("DETACH copy")

    @contextmanager
    def transaction(self, lock: str = "") -> Iterator[None]:
        with self._db:
            self._db.execute(f"BEGIN {lock}")
            yield

    def _insert(self, section: SectionFacts, maker: str, entry: New) -> int:
        identity, text = _identity(section, entry), json.dumps(entry.fields, ensure_ascii=False)
        self._db.execute("DELETE FROM entries WHERE section = ? AND identity = ?", (section.name, identity))
        values = section.name, identity, time.time(), entry.derived is not None, text
        number = self._db.execute("INSERT INTO entries VALUES (NULL, ?, ?, ?, ?, ?)", values).lastrowid or 0
        self._db.executemany(f"INSERT INTO files VALUES ({number}, ?, ?)", entry.files.items())
        if entry.derived is not None:
            self.set_derived(number, maker, entry.derived)
        return number

    def _make_room(self, section: SectionFacts, count: int) -> None:
        if not section.events:
            raise TooLarge(f'"{section.name}" holds up to {section.most:,} entries. Delete some first.')
        oldest = "SELECT id FROM entries WHERE section = ? ORDER BY id LIMIT ?"
        too_many = count - round(_KEPT_SHARE * section.most)
        self._db.execute(f"DELETE FROM entries WHERE id IN ({oldest})", (section.name, too_many))

    def _of_files(self, what: str, number: int) -> dict[str, Any]:
        return dict(self._db.execute(f"SELECT name, {what} FROM files WHERE entry = ?", (number,)))

    def _one(self, query: str, values: Mapping[str, Any] | tuple[()] = ()) -> int:
        return int(self._db.execute(query, values).fetchall()[0][0])


def opened(folder: Path) -> closing[Store]:
    return closing(Store(folder))


def _identity(section: SectionFacts, entry: New) -> bytes | None:
    if section.events and not section.unique:
        return None
    cells = {**entry.fields, **{name: hashlib.sha256(file).hexdigest() for name, file in entry.files.items()}}
    chosen = [cells.get(name) for name in section.unique] if section.unique else cells
    return hashlib.sha256(json.dumps(chosen, sort_keys=True).encode()).digest()[:16]
