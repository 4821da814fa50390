"""A loaded model with its shelf. It looks for changes before each answer, and takes new entries."""

import io
import json
import math
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from noria_components.capabilities.progress import is_batch
from noria_components.capabilities.shelves import Derived, Kept, SectionFacts
from noria_components.runtime.guest.side import pack, unpack
from noria_components.runtime.model import Answer, Model, Predictor
from noria_components.runtime.rows import Rows
from noria_components.runtime.values import file_in
from noria_components.shelving.store import MOST_FIELD_BYTES, New, Store, maker_of
from noria_core.errors import NoriaError, NotFound, Refusal, TooLarge

# Both are below the 120 s after which the gateway gives a lane up.
ADDING_S, DERIVING_S = 60, 20


class Keeper(Protocol):
    """A `Stockist`, or what stands for the one in a guest."""

    def derive(self, section: str, cells: Mapping[str, Any]) -> tuple[dict[str, Any], Derived]: ...

    def restock(self, added: Iterable[Kept], removed: Iterable[int], folder: Path | None) -> None: ...


class NotReady(NoriaError):
    retry_after_s = 1


class Stocked:
    """It takes the place of the model's predictor. Answers and changes take turns."""

    def __init__(self, model: Model, folder: Path) -> None:
        assert model.predictor
        self._predictor: Predictor = model.predictor
        self._keeper: Keeper = model.predictor.stockist  # type: ignore[attr-defined]
        self._sections = {section.name: section for section in model.manifest.shelf}
        self._store, self._maker, self._own = Store(folder), maker_of(model.manifest.files), folder / "own"
        self._own.mkdir(exist_ok=True)
        self._known: set[int] = set()
        self._last, self._stamp, self._lock = 0, (-1, 0), threading.Lock()
        model.predictor = self

    def predict(self, rows: Rows, unseen: Counter[str] | None = None) -> list[Answer]:
        with self._lock:
            if self._store.stamp() != self._stamp:
                self._derive_again()
                self._catch_up()
            return self._predictor.predict(rows, unseen)

    def section(self, name: str) -> SectionFacts:
        if name not in self._sections:
            raise NotFound(f'The shelf has no section "{name}". It has: {", ".join(self._sections)}.')
        return self._sections[name]

    def add(self, section: SectionFacts, entries: Sequence[Any], partly: bool) -> dict[str, Any]:
        """The new ids. With `partly`, an entry that is refused is named by its place, and stops no other."""
        taken, refused, deadline = [], {}, time.monotonic() + ADDING_S
        for at, cells in enumerate(entries):
            if time.monotonic() > deadline:
                raise TooLarge(
                    f"Only {at:,} entries were read in {ADDING_S} s, and none was added. Send fewer."
                )
            try:
                taken.append(self._taken(section, cells))
            except Refusal as refusal:
                if not partly:
                    raise type(refusal)(f"Entry {at + 1}: {refusal}") from None
                refused[str(at)] = str(refusal)
        with self._lock:
            return {"ids": self._store.add(section, self._maker, taken), "refused": refused}

    def _taken(self, section: SectionFacts, cells: Any) -> New:
        if not isinstance(cells, dict):
            raise Refusal("It must map the names of fields to values.")
        with self._lock:
            fields, derived = self._keeper.derive(section.name, cells)
        if len(json.dumps(fields, ensure_ascii=False).encode()) > MOST_FIELD_BYTES:
            raise TooLarge(f"Without its files, an entry holds up to {MOST_FIELD_BYTES >> 20} MiB.")
        given = {
            one.name: file_in(cells[one.name]) for one in section.fields if one.medium and cells.get(one.name)
        }
        files = {name: file if isinstance(file, bytes) else file.read_bytes() for name, file in given.items()}
        return New(fields, files, pack(derived) if derived else None)

    def _derive_again(self) -> None:
        """For entries that a version with other weights took. One that these refuse is passed over."""
        deadline = time.monotonic() + (math.inf if is_batch() else DERIVING_S)
        waiting = self._store.underived(self._last, self._maker)
        for done, number in enumerate(waiting):
            if time.monotonic() > deadline:
                left = len(waiting) - done
                raise NotReady(f"This version has yet to read {left:,} entries of the shelf. Try again.")
            for section, cells in self._store.whole(number):
                try:
                    content = pack(self._keeper.derive(section, cells)[1])
                except Refusal:
                    content = None
                self._store.set_derived(number, self._maker, content)

    def _catch_up(self) -> None:
        with self._store.transaction():
            rows, stamp = self._store.after(self._last, self._maker), self._store.stamp()
            # Another version may have added one since a moment ago.
            if self._store.underived(self._last, self._maker):
                raise NotReady("This version has yet to read an entry of the shelf. Try again.")
            self._known.update(row[0] for row in rows)
            is_whole = len(self._known) == sum(self._store.totals().values())
            removed = set() if is_whole else self._known - self._store.ids()
        added = [
            Kept(number, section, json.loads(fields), _unpacked(content), at)
            for number, section, fields, at, derives, content in rows
            if (content or not derives) and section in self._sections
        ]
        if added or removed:
            self._keeper.restock(added, sorted(removed), self._own)
        # Only now, so that an adapter which failed gives no answer from a part of the shelf.
        self._known -= removed
        self._last, self._stamp = rows[-1][0] if rows else self._last, stamp


def _unpacked(content: bytes | None) -> Derived:
    return unpack(io.BytesIO(content).read, sys.maxsize) if content else {}
