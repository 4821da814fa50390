"""What a shelf is asked for, and what it shows."""

from datetime import datetime
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from noria_components.capabilities.shelves import SectionFacts
from noria_components.shelving.store import MOST_AT_ONCE
from noria_core.records import Input, Record

EntryId = Annotated[int, Field(ge=1, lt=2**63)]


class SectionView(SectionFacts):
    entries: int


class ShelfView(Record):
    sections: tuple[SectionView, ...]
    bytes: int = Field(description="On disk.")


class EntryView(Record):
    id: int
    added_at: datetime
    fields: dict[str, Any]
    files: dict[str, int] = Field(description="The size of each, by its field.")


class NewEntries(Record):
    entries: list[dict[str, Any]] = Field(max_length=MOST_AT_ONCE, description="A file goes in base64.")


class Added(Record):
    ids: list[int]


class Import(Input):
    upload: str = Field(description="A table, a file, a folder or an archive.")
    values: dict[str, Any] = Field({}, description="They hold for every entry.")
    encoding: str | None = Field(None, max_length=40, description="Of a text that is not UTF-8.")


class Imported(Record):
    """So far. The same request goes on from here, until `done` is `total`."""

    total: int
    done: int = 0
    added: int = 0
    left_out: tuple[str, ...] = Field((), description="The first 100, each with its reason.")


class Deletion(Input):
    ids: tuple[EntryId, ...] = Field((), max_length=100_000)
    where: dict[str, str] = Field({}, max_length=20, description="Values that the entries must have.")
    everything: bool = Field(False, description="The whole section.")

    @model_validator(mode="after")
    def _names_some(self) -> Self:
        if self.everything == bool(self.ids or self.where):
            raise ValueError("name the entries by their ids or values, or else ask for everything")
        return self


class Deleted(Record):
    deleted: int


class FaceSwitch(Input):
    enabled: bool
