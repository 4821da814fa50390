"""The file beside each export, with what other tools' formats have no room for."""

from pathlib import PurePosixPath
from typing import Any

from pydantic import Field, field_validator

from noria_components.labels.exchange import LabelledItem
from noria_components.labels.media import is_litter, media_type
from noria_core.records import Record

# The reader of tables passes over names that start with an underscore.
SIDECAR = "_noria.json"


def is_media_name(name: str) -> bool:
    """Whether it names a media file, and stays below any folder that it is joined to."""
    return bool(media_type(name)) and not (name.startswith("/") or "\0" in name or is_litter(name))


class Identity(Record):
    item: str | None = None
    origin: str | None = None
    confidence: float | None = Field(None, allow_inf_nan=False)


def identity_of(one: LabelledItem) -> dict[str, Any]:
    identity = Identity(item=one.item, origin=one.origin, confidence=one.confidence)
    return identity.model_dump(exclude_none=True)


class Entry(Identity):
    name: str

    @field_validator("name")
    @classmethod
    def _inside(cls, name: str) -> str:
        if not is_media_name(name):
            raise ValueError("a name must be a relative path to a media file")
        return name


class Sidecar(Record):
    """In a `flat` export file names are unique and key `files`, so a file may move to another folder."""

    format: str
    labels: dict[str, str | None] = Field(default_factory=dict)
    flat: bool = False
    files: dict[str, Entry] = Field(default_factory=dict)

    def entry(self, path: str) -> Entry | None:
        return self.files.get(PurePosixPath(path).name if self.flat else path)
