"""What a portal tells a remote site about a listing. The site takes none of it on trust."""

from collections.abc import Collection
from typing import Annotated, Self

from pydantic import ConfigDict, Field, model_validator

from noria_core.model_folders import MANIFEST_FILE
from noria_core.records import Id, Record

FileName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.-]{0,99}$")]


class _Lenient(Record):
    """A portal may be upgraded before its sites."""

    model_config = ConfigDict(extra="ignore")


class ReleasedFile(_Lenient):
    sha256: str = Field(pattern=r"^[0-9a-f]{64}$")
    size: int = Field(ge=0)


class Release(_Lenient):
    live_version: Id
    versions: dict[Id, Annotated[dict[FileName, ReleasedFile], Field(max_length=1000)]] = Field(
        max_length=50, description="The files of each version that a site should hold."
    )
    canary: dict[Id, float] = Field(default_factory=dict)
    aliases: dict[str, Id] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _whole(self) -> Self:
        for number in (self.live_version, *self.canary, *self.aliases.values(), *self.versions):
            if MANIFEST_FILE not in self.versions.get(number, ()):
                raise ValueError(f"version {number} has no {MANIFEST_FILE}")
        return self

    def only(self, numbers: Collection[int]) -> Self:
        """Without the other versions, and whatever leads to them."""
        kept = {
            "versions": {number: files for number, files in self.versions.items() if number in numbers},
            "canary": {number: share for number, share in self.canary.items() if number in numbers},
            "aliases": {alias: number for alias, number in self.aliases.items() if number in numbers},
        }
        return self.model_copy(update=kept)
