"""What a folder and S3 share: which files are new, and which of their rows."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import pyarrow as pa
from sqlalchemy import delete, update

from noria_components.tables.sources import is_litter, partition_of
from noria_components.tables.wording import printable
from noria_core.database.tables import Landing
from noria_core.errors import Refusal
from noria_pipelines.datasets.versions import scratch
from noria_pipelines.sources.cells import tables_in
from noria_pipelines.sources.ledger import Ledger, Seen, batches_in
from noria_pipelines.sources.lookup import landings_of
from noria_pipelines.sources.records import Row

_UNFINISHED = (".tmp", ".temp", ".part", ".partial", ".filepart", ".crdownload", ".crc", "~")


@dataclass(frozen=True, order=True)
class File:
    written: float
    path: str
    stamp: str

    @property
    def name(self) -> str:
        return printable(self.path)

    @property
    def is_data(self) -> bool:
        return not (any(map(is_litter, self.path.split("/"))) or self.path.lower().endswith(_UNFINISHED))


Copy = Callable[[File, Path], bool]
"""Copies a file, or says that it is not ready."""


def land_files(ledger: Ledger, listed: Sequence[File], copy: Copy) -> None:
    """The oldest first. A broken file is noted, and read again when it changes."""
    there = {file.name: file.stamp for file in listed}
    landings = ledger.context.all(landings_of(ledger.context, ledger.source).order_by(Landing.number))
    for one in landings:
        if one.problem and there.get(one.name) == one.stamp:
            ledger.problems.append(one.problem)
        elif one.problem:
            with ledger.context.writing() as session:
                session.execute(delete(Landing).filter_by(id=one.id))
    known = {one.name: one.stamp for one in landings}
    latest = {one.name: one for one in landings if not one.problem}
    gone = {one.digest: one for one in latest.values() if there.get(one.name) != one.stamp}
    for file in sorted(one for one in listed if one.is_data and known.get(one.name) != one.stamp):
        try:
            with scratch(ledger.context) as folder:
                if copy(file, local := folder / Path(file.name).name):
                    _land(ledger, file, local, latest.get(file.name), gone)
        except Refusal as refusal:
            problem = str(refusal) if file.name in str(refusal) else f"{file.name}: {refusal}"
            ledger.land([], name=file.name, stamp=file.stamp, problem=problem)


def delivery_file(ledger: Ledger, number: int, rows: list[Row]) -> tuple[str, bytes]:
    """A second try has the same name and content."""
    text = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    return f"noria-{ledger.source.tag}-{number:010}.jsonl", text.encode()


def _land(ledger: Ledger, file: File, local: Path, last: Landing | None, gone: dict[str, Landing]) -> None:
    with local.open("rb") as content:
        folders = json.dumps(partition_of(Path(file.name))).encode()
        digest = hashlib.file_digest(content, lambda: hashlib.sha256(folders)).hexdigest()
    if last and last.digest == digest:
        ledger.context.update(last, stamp=file.stamp)
    elif (moved := gone.pop(digest, None)) and moved.id in [
        one.id for one in _earlier(ledger, moved.name)[-1:]
    ]:
        with ledger.context.writing() as session:
            renaming = update(Landing).filter_by(source_id=ledger.source.id, name=moved.name)
            session.execute(renaming.values(name=file.name, stamp=file.stamp))
    else:
        most_bytes = int(ledger.context.settings.max_upload_gb * 1e9)
        tables = tables_in(local, file.name, ledger.spec.read_options(), most_bytes)
        parts = [ledger.part(one.number) for one in _earlier(ledger, file.name) if one.rows]
        tables, continues = _gained(tables, parts)
        ledger.land(tables, name=file.name, stamp=file.stamp, digest=digest, continues=continues)


def _earlier(ledger: Ledger, name: str) -> list[Landing]:
    """The landings of this name, since it last landed whole."""
    query = landings_of(ledger.context, ledger.source).filter_by(name=name, problem=None)
    found = ledger.context.all(query.order_by(Landing.number))
    return found[max((at for at, one in enumerate(found) if not one.continues), default=0) :]


def _gained(tables: Iterator[pa.Table], parts: list[Path]) -> tuple[Iterator[pa.Table], bool]:
    """A file that begins with the same row has grown or been corrected. Any other is a new one."""
    if not parts or (first := next(tables, None)) is None:
        return tables, bool(parts)
    tables, before = chain([first], tables), next(batches_in(parts[0], 1)).to_pylist()[0]
    after = first.slice(0, 1).to_pylist()[0]
    if any(after.get(name) != cell for name, cell in before.items()):
        return tables, False
    return map(Seen(parts).without, tables), True
