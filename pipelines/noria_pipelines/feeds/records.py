"""What a feed is, as a record and as text, and what is shown about it."""

import json
from contextlib import suppress
from datetime import datetime
from typing import Any, Literal, Self

import yaml
from pydantic import Field, model_validator

from noria_components.preparation.plan import ColumnName, Columns, Count, Plan, Statistic
from noria_components.tables.schema import Goal
from noria_core.database.tables.feeds import FeedRunState
from noria_core.errors import Refusal, TooLarge
from noria_core.records import MAX_ID, Name, Record
from noria_core.timetables import Cron, TimeZone
from noria_pipelines.runs.records import Failure

RESULT, SUMMARY = "result.parquet", "summary.json"
_LONGEST_TEXT = 100_000


class FeedDefinition(Plan):
    dataset: Name | None = Field(None, description="By default it is named as the feed is.")
    holds: Literal["table", "files"] = Field("table", description="files: one Parquet file of any size.")
    target: ColumnName | None = None
    kind: Name | None = None
    time: ColumnName | None = None
    group: ColumnName | None = None
    series: ColumnName | None = None
    sensitive: Columns = ()
    cron: Cron | None = Field(None, description="Without it, the feed runs only when it is asked to.")
    timezone: TimeZone = "UTC"
    cpus: float = Field(1, ge=0.1, le=1000)
    memory_mb: int | None = Field(None, ge=400, le=MAX_ID, description="By default 2,000.")

    @model_validator(mode="after")
    def _files_are_unread(self) -> Self:
        if self.holds == "files" and (self.sensitive or self.goal() != Goal()):
            raise ValueError("a dataset of files has no columns to predict or to mask")
        return self

    def goal(self) -> Goal:
        return Goal(**self.model_dump(include=set(Goal.model_fields)))

    def given(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)


def fields_in(text: str) -> dict[str, Any]:
    """JSON, or YAML in which every value is text: 007 and no stay as they were typed."""
    if len(text) > _LONGEST_TEXT:
        raise TooLarge(f"A feed's definition has {_LONGEST_TEXT:,} characters at most.")
    with suppress(ValueError, RecursionError):
        if isinstance(fields := json.loads(text), dict):
            return fields
    try:
        # A few aliases can stand for billions of values.
        if any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(text, yaml.BaseLoader)):
            raise Refusal("The definition has a YAML alias. Write the value out.")
        fields = yaml.load(text, yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"{getattr(error, 'problem', '')}, in line {mark.line + 1}" if mark else type(error).__name__
        raise Refusal(f"The definition is neither YAML nor JSON: {cause}.") from None
    if not isinstance(fields, dict):
        raise Refusal('A definition has fields, such as "source: orders" and "steps:".')
    return fields


class _Dumper(yaml.SafeDumper):
    """Lists of names stay on one line. Mappings do not, since a comma would cut SQL short in {...}."""

    def represent_sequence(
        self, tag: str, sequence: Any, flow_style: bool | None = None
    ) -> yaml.SequenceNode:
        return super().represent_sequence(tag, sequence, all(isinstance(one, str) for one in sequence))


def text_of(fields: dict[str, Any]) -> str:
    return yaml.dump(fields, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=110)


class JobSpec(Record):
    definition: FeedDefinition
    frozen: dict[str, Statistic]
    discreet: bool
    memory_mb: int
    read: str


class SourceRead(Record):
    code: str
    kind: str
    parts: int = Field(description="So many of its first parts were read.")


class FeedRunView(Record):
    id: int
    feed: str
    dataset: str
    state: FeedRunState
    sources: tuple[SourceRead, ...]
    counts: tuple[Count, ...] = Field(description="Rows of the source, and after each step.")
    version: int | None = Field(description="The dataset's version that it stored.")
    notes: tuple[str, ...]
    failure: Failure | None
    url: str = Field(description="Its run in Airflow.")
    created_by: str
    created_at: datetime


class FeedView(Record):
    code: str
    dataset: str
    definition: dict[str, Any] = Field(description="Without the fields that have their defaults.")
    statistics: tuple[Statistic, ...] = Field(description="As they were frozen.")
    runs: tuple[FeedRunView, ...] = Field(description="The latest first: 20, or one in a list of feeds.")
    created_by: str
    created_at: datetime
