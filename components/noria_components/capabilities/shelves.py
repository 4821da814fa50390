"""A shelf is a workspace's own, changing data for one capability. This is what an adapter knows of it.

A capability declares its sections on its card:

    class Face(Row):
        name: Name
        file: Picture

    shelf=(Section("faces", "Faces", Face, most=10_000, folder="name"),)

Its adapter never opens the shelf, and so works alike in a lane, a batch and a guest:

    def derive(self, entry: Face) -> Derived:
        return {"vector": self._encode(entry.file)}

    def restock(self, shelf: Shelf) -> None:
        self._faces = shelf.entries("faces")
        self._vectors = np.array([face.derived["vector"] for face in self._faces])
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from pydantic import BaseModel, Field, ValidationError

from noria_components.capabilities.forms import FormField, fields_in
from noria_core.errors import Refusal
from noria_core.records import Record, fault_sentence

__all__ = ["Derived", "Kept", "Section", "Shelf"]

SHELF_NAME = r"^[a-z][a-z0-9-]{1,39}$"

Derived = Mapping[str, Any]
"""Arrays of numbers, bytes and JSON's values."""


@dataclass(frozen=True)
class Section:
    """One sort of entry. Its fields are those of a row: texts, numbers, lists, nested records and files."""

    name: str
    title: str
    entry: type[BaseModel]
    most: int = 10_000
    unique: tuple[str, ...] = ()
    """An entry that agrees in these fields replaces the older one. Without any, an equal one does."""
    folder: str | None = None
    """The field that takes the name of the folder in which a file lies, where many are added at once."""
    events: bool = False
    """Entries may be sent with the model's key, equal ones all count, and past `most` the oldest go."""
    reader: str | None = None
    """`module:function` for formats of its own. From a file and `ReadOptions` to entries, or None."""

    def facts(self) -> "SectionFacts":
        same = {name: getattr(self, name) for name in ("name", "title", "most", "unique", "folder", "events")}
        return SectionFacts(**same, fields=fields_in(self.entry.model_json_schema()))


class SectionFacts(Record):
    """A section as a manifest holds it."""

    name: str = Field(pattern=r"^[a-z][a-z0-9_-]{0,39}$")
    title: str
    most: int
    unique: tuple[str, ...]
    folder: str | None
    events: bool
    fields: tuple[FormField, ...]


class Kept(NamedTuple):
    """An entry as an adapter sees it."""

    id: int
    """Later entries have higher ones, and none is used twice."""
    section: str
    fields: dict[str, Any]
    """As JSON has them, without the files. What is needed of those belongs in `derived`."""
    derived: Derived
    added_at: float
    """In seconds since 1970."""


@dataclass
class Shelf:
    """The entries now, and how they differ from those of the last `restock`. In the first, all are added."""

    folder: Path | None = None
    """For files of the adapter's own, which other processes may have open too. A guest has none."""
    added: Sequence[Kept] = ()
    removed: Sequence[Kept] = ()
    _kept: dict[int, Kept] = field(default_factory=dict)

    def entries(self, section: str | None = None) -> list[Kept]:
        """The oldest first."""
        return [kept for kept in self._kept.values() if section in (None, kept.section)]

    def change(self, added: Iterable[Kept], removed: Iterable[int] = ()) -> "Shelf":
        self.removed = [self._kept.pop(number) for number in removed if number in self._kept]
        self.added = list(added)
        self._kept.update((kept.id, kept) for kept in self.added)
        return self


class Shelved(Protocol):
    """The adapter of a capability with a shelf. Nothing else of it runs during `restock`.

    It may also have `derive(entry) -> Derived`, which is called once for each entry as it is added, with
    its files. Raising a `Refusal` there refuses the entry. The result is stored, and must depend on
    nothing but the entry and the weights.
    """

    def restock(self, shelf: Shelf) -> None:
        """Called before the first answer, and before the next after each change. It refuses nothing."""


class Stockist:
    """Stands beside an adapter, in its process. A model's predictor has one, or its like, as `stockist`."""

    def __init__(self, adapter: Shelved, sections: Iterable[Section]) -> None:
        self._adapter, self._shelf = adapter, Shelf()
        self._entries = {section.name: section.entry for section in sections}
        adapter.restock(self._shelf)

    def derive(self, section: str, cells: Mapping[str, Any]) -> tuple[dict[str, Any], Derived]:
        """Check an entry, and return its fields and what is derived from it."""
        try:
            entry = self._entries[section].model_validate(cells)
        except ValidationError as error:
            fault = error.errors()[0]
            name, cause = ".".join(map(str, fault["loc"]))[:100], fault.get("ctx", {}).get("error")
            if cause and name in _files_of(self._entries[section]):
                raise Refusal(f'The file in "{name}" {cause}.') from None
            raise Refusal(fault_sentence(name, fault["msg"].replace("error, is ", "error, it is "))) from None
        return _taken(self._adapter, entry)

    def restock(self, added: Iterable[Sequence[Any]], removed: Iterable[int], folder: Path | None) -> None:
        self._shelf.folder = folder
        self._adapter.restock(self._shelf.change(map(Kept._make, added), removed))


def stock(adapter: Shelved, **sections: Iterable[BaseModel]) -> Shelf:
    """Hand a new adapter these entries, with nothing stored: for tests and benchmarks."""
    pairs = [(name, entry) for name, entries in sections.items() for entry in entries]
    shelf = Shelf().change(
        Kept(number, name, *_taken(adapter, entry), 0.0) for number, (name, entry) in enumerate(pairs, 1)
    )
    adapter.restock(shelf)
    return shelf


def _taken(adapter: object, entry: BaseModel) -> tuple[dict[str, Any], Derived]:
    fields = entry.model_dump(mode="json", exclude=_files_of(type(entry)))
    return fields, adapter.derive(entry) if hasattr(adapter, "derive") else {}


@cache
def _files_of(entry: type[BaseModel]) -> set[str]:
    return {one.name for one in fields_in(entry.model_json_schema()) if one.medium}
