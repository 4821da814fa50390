"""What a model remembers of the feature sets that it learned from. This module imports no NumPy."""

from pydantic import Field

from noria_components.tables.schema import Column
from noria_core.records import Record

SET_NAME = r"[a-z0-9][a-z0-9_-]{0,99}"


class Lookup(Record):
    name: str = Field(pattern=f"^{SET_NAME}$")
    key: Column
    columns: tuple[str, ...] = Field(description="All of the set's, in the order of its store.")
    max_age_hours: float | None = None

    @property
    def file(self) -> str:
        return store_name(self.name)

    @property
    def max_age_us(self) -> int:
        return round(self.max_age_hours * 3.6e9) if self.max_age_hours else 2**62


class Features(Record):
    time: Column = Field(description="Of the model's rows.")
    timezone: str = Field(description="Of a row's time that has no offset.")
    sets: tuple[Lookup, ...]
    daily: bool = Field(False, description="Whether training's times were days. If so, now means today.")

    @property
    def filled(self) -> tuple[str, ...]:
        """The columns that a caller may leave to the lookup."""
        return (self.time.name, *(name for one in self.sets for name in one.columns))


def store_name(name: str) -> str:
    return f"{name}.sqlite"
