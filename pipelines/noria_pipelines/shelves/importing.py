"""Many entries from an upload, a few seconds' worth in each request. Its folder remembers how far that is."""

import hashlib
import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from noria_components.capabilities.forms import read_typed
from noria_components.capabilities.shelves import SectionFacts
from noria_components.shelving.rows import Finder, Found
from noria_components.shelving.store import MOST_AT_ONCE
from noria_components.tables.schema import ReadOptions
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.errors import Refusal, TooLarge
from noria_core.files import write_atomically
from noria_core.records import Record
from noria_core.removal import remove
from noria_pipelines.apart import apart
from noria_pipelines.datasets import uploads
from noria_pipelines.market.listings import get_served
from noria_pipelines.shelves.entries import send
from noria_pipelines.shelves.lookup import get_section, reader_of
from noria_pipelines.shelves.records import Import, Imported

STEP_S = 5.0
# Calls of the model wait while it reads a lot, so lots grow only until one takes about this long.
_LOT_S = 1.0
_NAMED = 100
_PLAN = "entries.jsonl"


class _Place(Record):
    so_far: Imported
    offset: int = 0
    lot: int = 1


@needs(Permission.EDIT)
def import_entries(context: Context, name: str, section: str, asked: Import) -> Imported:
    """An entry that is refused is named and left out. The upload is discarded after the last."""
    listing, facts = get_section(context, name, section)
    get_served(context, name)
    values = read_typed([one for one in facts.fields if not one.medium], asked.values)
    key = hashlib.sha256(f"{listing.scene_id} {section} {asked.model_dump_json()}".encode()).hexdigest()
    with context.lock(f"shelf.{listing.scene_id}"):
        source = uploads.entry_of(context, asked.upload)
        work = _Importer(context, name, facts, values, source.parents[1] / key)
        so_far = work.go_on(source, asked.encoding, reader_of(context, listing, section))
        if so_far.done == so_far.total:
            uploads.discard(context, asked.upload)
    return so_far


class _Importer:
    def __init__(
        self, context: Context, name: str, section: SectionFacts, values: dict[str, Any], folder: Path
    ) -> None:
        self._context, self._name, self._section, self._values = context, name, section, values
        self._folder, self._state = folder, folder / "place.json"
        # It travels on in base64, which takes a third more.
        self._most_bytes = context.settings.gateway_max_body_mb * 750_000

    def go_on(self, source: Path, encoding: str | None, reader: str | None) -> Imported:
        if not self._state.exists():
            options, most = ReadOptions(encoding=encoding), uploads.most_bytes(self._context)
            finder = Finder(self._section.fields, options, self._section.folder, list(self._values), reader)
            total = _plan(finder, source, self._folder, self._section, most)
            self._save(_Place(so_far=Imported(total=total)))
        self._place = before = _Place.model_validate_json(self._state.read_bytes())
        deadline = time.monotonic() + STEP_S
        try:
            with (self._folder / _PLAN).open("rb") as plan:
                while self._place.so_far.done < self._place.so_far.total:
                    self._add_lot(plan)
                    if time.monotonic() > deadline:
                        break
        finally:
            if added := self._place.so_far.added - before.so_far.added:
                self._context.audit("shelf.added", self._name, section=self._section.name, entries=added)
        return self._place.so_far

    def _add_lot(self, plan: IO[bytes]) -> None:
        place, began, faults = self._place, time.monotonic(), list[str]()
        plan.seek(place.offset)
        lot = list(self._lot(plan, place.lot, faults))
        answer = send(self._context, self._name, self._section.name, [cells for _, cells in lot], partly=True)
        added, done = place.so_far.added + len(answer["ids"]), place.so_far.done + len(lot) + len(faults)
        faults += [f"{lot[int(at)][0]}: {why}" for at, why in answer["refused"].items()]
        left_out = (*place.so_far.left_out, *faults)[:_NAMED]
        size = 2 * place.lot if time.monotonic() - began < _LOT_S else place.lot // 2
        so_far = Imported(total=place.so_far.total, done=done, added=added, left_out=left_out)
        self._save(_Place(so_far=so_far, offset=plan.tell(), lot=min(max(size, 1), MOST_AT_ONCE)))

    def _lot(self, plan: IO[bytes], most: int, faults: list[str]) -> Iterator[tuple[str, dict[str, Any]]]:
        """As many as fit in one request."""
        room = self._most_bytes
        for at in range(most):
            if not (line := plan.readline()):
                return
            found = Found(*json.loads(line))
            try:
                cells = found.read(self._section.fields, self._most_bytes) | self._values
                size = _size_of(cells, self._most_bytes)
            except Refusal as refusal:
                faults.append(f"{found.place}: {refusal}")
                continue
            if (room := room - size) < 0 and at:
                plan.seek(-len(line), 1)
                return
            yield found.place, cells

    def _save(self, place: _Place) -> None:
        write_atomically(self._state, place.model_dump_json())
        self._place = place


def _size_of(cells: dict[str, Any], most: int) -> int:
    try:
        text = json.dumps(cells, ensure_ascii=False, allow_nan=False, default=lambda file: 0).encode()
    except ValueError:
        raise Refusal("It holds an infinity, or a character that is not text.") from None
    if (
        size := len(text) + sum(one.stat().st_size for one in cells.values() if isinstance(one, Path))
    ) > most:
        raise TooLarge(f"It is over the limit of {most / 1e6:,.0f} MB.")
    return size


@apart
def _plan(finder: Finder, source: Path, folder: Path, section: SectionFacts, most_bytes: int) -> int:
    remove(folder)
    rows = finder.rows_in(source, folder, most_bytes)
    if len(rows) > section.most:
        raise TooLarge(f'"{section.name}" holds up to {section.most:,} entries, and these are {len(rows):,}.')
    write_atomically(folder / _PLAN, "".join(f"{json.dumps(row)}\n" for row in rows))
    return len(rows)
