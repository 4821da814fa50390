"""What the market is asked for, and what it shows about a model."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from noria_components.tables.schema import Column
from noria_core.records import Id, Input, Record
from noria_core.states import ListingState, ListingType, Move
from noria_pipelines.scenes.records import SceneSearch


class Publication(Input):
    version: Id | None = Field(None, description="By default, the champion.")
    type: ListingType | None = Field(None, description="By default as before, or else `api`.")


class ListingSearch(SceneSearch):
    order: Literal["newest", "calls"] = "newest"


class Verification(Record):
    """The outcome of one real call, with the model's own example."""

    passed: bool
    version: int
    at: datetime
    milliseconds: float
    request: dict[str, Any] | None = None
    answer: dict[str, Any] | None = None
    problem: str | None = None


class ListingView(Record):
    model: str = Field(description="The name at the gateway.")
    code: str
    name: str
    kind: str
    description: str
    state: ListingState
    type: ListingType
    version: int = Field(description="The one that answers, or that last did.")
    versions: tuple[int, ...]
    previous_version: int | None = Field(description="The one that rolling back leads to.")
    endpoint: str = Field(description="Where to call it or, for the type `sdk`, to download it.")
    published_at: datetime
    week_calls: int = Field(description="In the last seven days.")
    verification: Verification | None
    moves: tuple[Move, ...] = Field(description="What you may do with it now.")


class Interface(Record):
    """What the live version takes and gives."""

    target: str
    inputs: tuple[Column, ...]
    classes: tuple[str, ...]
    na: tuple[str, ...]
    example: dict[str, float | str | None]


class KeyView(Record):
    id: int
    hint: str = Field(description="The key's last characters.")
    created_by: str
    created_at: datetime


class IssuedKey(Record):
    """The only time that the key is seen: Noria stores its hash."""

    id: int
    api_key: str
