"""The base of every record that crosses a layer."""

import re
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, field_validator

from noria_core.errors import Refusal

MAX_ID = 2**31 - 1
Id = Annotated[int, Field(ge=1, le=MAX_ID)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
Description = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000)]

# PostgreSQL stores no NUL, and UTF-8 has no lone surrogates. JSON can carry both.
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Record(BaseModel):
    """Immutable, and strict about unknown fields so that a misspelt one is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class Input(Record):
    """A record that a user fills in."""

    @field_validator("*", mode="before")
    @classmethod
    def _storable(cls, value: Any) -> Any:
        if not _is_storable(value):
            raise ValueError("it holds a character that is not text")
        return value

    @classmethod
    def parse(cls, values: dict[str, Any]) -> Self:
        """From a form or a command line, where a field that was left alone is null or empty."""
        return cls.checked({name: value for name, value in values.items() if value not in (None, "")})

    @classmethod
    def checked(cls, values: dict[str, Any]) -> Self:
        try:
            return cls(**values)
        except ValidationError as error:
            fault = error.errors()[0]
            raise Refusal(fault_sentence(str(next(iter(fault["loc"]), "")), fault["msg"])) from error


def fault_sentence(field: str, message: str) -> str:
    """From one of Pydantic's errors. Without a field, it is about the record as a whole."""
    cause = message.removeprefix("Value error, ").rstrip(".")
    return f'The value of "{field}" is wrong: {cause}.' if field else f"The request is wrong: {cause}."


def _is_storable(value: object) -> bool:
    if isinstance(value, str):
        return not UNSTORABLE.search(value)
    if isinstance(value, dict):
        return all(map(_is_storable, [*value, *value.values()]))
    if isinstance(value, list | tuple):
        return all(map(_is_storable, value))
    return True
