"""What an adapter is given. By then each text is checked and each file is open. This imports no NumPy."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Protocol, Self, TypeVar

from PIL import Image
from pydantic import (
    AfterValidator,
    ConfigDict,
    GetCoreSchemaHandler,
    PlainValidator,
    StringConstraints,
    WithJsonSchema,
)
from pydantic_core import CoreSchema, core_schema

from noria_components.capabilities.answers import Answer
from noria_components.capabilities.forms import MEDIUM
from noria_core.records import Record

if TYPE_CHECKING:
    from pathlib import Path

    from noria_components.runtime.sounds import Samples

__all__ = ["Adapter", "Document", "Picture", "Row", "Sound", "Text", "Video"]

MAX_CHARACTERS = 20_000


class Row(Record):
    """Texts, options with defaults, and files. `Picture | None` and a bounded `list[Picture]` work too."""

    model_config = ConfigDict(extra="ignore", allow_inf_nan=False)


Asked = TypeVar("Asked", bound=Row, contravariant=True)


class Adapter(Protocol[Asked]):
    """It is made as `Adapter(weights)`, with a folder, and fetches nothing. It gets one row at a time."""

    def answer(self, row: Asked) -> Answer:
        """Raises a `Refusal` for a row that it cannot answer, with a sentence that says why."""


def _worded(text: str) -> str:
    if not text or text.isspace():
        raise ValueError("is empty")
    if "\0" in text:
        raise ValueError("holds a character that is not text")
    return text


def _picture(cell: object) -> Image.Image:
    from noria_components.capabilities import opening

    return opening.picture(cell)


def _file_schema(medium: str) -> dict[str, str]:
    return {"type": "string", "contentEncoding": "base64", MEDIUM: medium}


Text = Annotated[str, StringConstraints(strict=True, max_length=MAX_CHARACTERS), AfterValidator(_worded)]
"""As it was sent, so that spans count its characters. `Annotated[Text, Field(max_length=500)]` is shorter."""
Picture = Annotated[Image.Image, PlainValidator(_picture), WithJsonSchema(_file_schema("image"))]
"""Upright and in RGB."""


class _File:
    medium: ClassVar[str]

    def __init__(self, source: Path | bytes) -> None:
        self.source = source

    @classmethod
    def of(cls, cell: object) -> Self:
        """From bytes, a `Path` or base64. Raises ValueError, which says what is wrong."""
        from noria_components.capabilities import opening

        opened: Self = getattr(opening, cls.medium)(cell)
        return opened

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(cls.of)

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: CoreSchema, handler: Any) -> dict[str, str]:
        return _file_schema(cls.medium)


class Document(_File):
    """A PDF or an image. A TIFF may have several pages."""

    medium = "document"
    count: int
    first: Image.Image | None = None
    """The first page, unless it is a PDF."""

    def pages(self) -> Iterator[Image.Image]:
        """One at a time, in RGB, a PDF's at 200 dpi. It reports the progress."""
        from noria_components.capabilities import opening

        return opening.pages(self)


class Sound(_File):
    """It is not silent."""

    medium = "audio"
    samples: Samples
    """Mono, 16,000 in a second, from -1 to 1."""
    seconds: float


class Video(_File):
    medium = "video"
    seconds: float

    def frames(self, per_second: float | None = None) -> Iterator[tuple[float, Image.Image]]:
        """Each frame, or at most so many in a second, upright and with its time. It reports the progress."""
        from noria_components.capabilities import opening

        return opening.frames(self, per_second)
