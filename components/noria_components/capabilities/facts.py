"""What a manifest and a page know of a capability. It is plain data, and brings in no card."""

from functools import cached_property
from typing import Any, Literal

from pydantic import Field

from noria_components.capabilities.forms import FormField, fields_in
from noria_core.records import Record

Group = Literal["ocr", "language", "speech", "image", "face", "video", "recommendation", "knowledge"]
FILE = "file"


class Quality(Record):
    """A figure that was measured, and on what."""

    measure: str
    value: float
    data: str
    size: int = Field(gt=0, description="How many examples it was measured on.")

    def __str__(self) -> str:
        return f"{self.measure} {self.value:g} ({self.data}, n = {self.size:,})"


class Card(Record):
    name: str = Field(pattern=r"^[a-z][a-z0-9-]{1,39}$", description="Its entry point's, and its model's.")
    title: str
    summary: str
    group: Group
    languages: tuple[str, ...] = Field((), description="Such as en and zh. None where no language matters.")


class Claims(Card):
    subcategory: str = Field("", description="Its place in the market, where its group is the category.")
    model: str
    licence: str
    quality: tuple[Quality, ...] = Field(min_length=1)
    rules: str = Field("", description="What rules or the workspace's lists decide, and not the model.")
    limits: str = Field("", description="What it is known to do badly, or cannot know.")


class Facts(Claims):
    row: dict[str, Any] = Field(description="Its JSON schema. A file has `x-medium`.")
    answer: dict[str, Any] = Field(description="Its JSON schema. A part that pages draw has `x-part`.")
    example: dict[str, Any] = Field(description="A row that it answers.")

    @cached_property
    def fields(self) -> tuple[FormField, ...]:
        return fields_in(self.row)

    @property
    def files(self) -> list[FormField]:
        return [field for field in self.fields if field.medium]

    @property
    def only_input(self) -> FormField | None:
        """The one field that a row must have, if the others have defaults."""
        required = [field for field in self.fields if field.required]
        return required[0] if len(required) == 1 else None
