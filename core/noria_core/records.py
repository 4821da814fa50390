"""The base of every record that crosses a layer."""

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """Immutable, and strict about unknown fields so that a misspelt one is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid")
