"""How a feature set is defined, and how it is shown."""

from datetime import datetime

from pydantic import Field

from noria_components.tables.schema import CLASSIFICATION, REGRESSION
from noria_components.training.options import Word
from noria_core.records import Input, Name, Record
from noria_core.timetables import TimeZone

KINDS = CLASSIFICATION, REGRESSION
MOST_COLUMNS = 500
_CENTURY_HOURS = 876_000


class NewFeatureSet(Input):
    name: Name
    dataset: Word
    key: Word = Field(description="The column that names the entity, here and in the tables that join it.")
    time: Word = Field(description="The column that says from when a row's values were known.")
    columns: tuple[Word, ...] = Field(
        (), max_length=MOST_COLUMNS, description="By default, all others but ids, targets and sensitive ones."
    )
    max_age_hours: float | None = Field(
        None, gt=0, le=_CENTURY_HOURS, description="Older values count as missing."
    )
    timezone: TimeZone = Field("UTC", description="Of the times that have no offset.")


class FeatureSetView(Record):
    code: str
    dataset: str
    version: int = Field(description="Of the dataset: the one that is looked up, and that a run joins.")
    rows: int
    key: str
    time: str
    columns: tuple[str, ...]
    max_age_hours: float | None
    timezone: str
    problem: str | None = Field(description="Why the dataset's latest version is not the one in use.")
    models: tuple[str, ...] = Field(description="The scenes that have learned from it.")
    created_by: str
    created_at: datetime
