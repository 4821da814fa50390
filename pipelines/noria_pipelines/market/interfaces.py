"""What a listed version takes and gives. This module imports no database, so the client can use it."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any, Self

from pydantic import Field

from noria_components.answer_fields import MEDIUM_OF_STEP, AnswerField, Medium, usual_fields
from noria_components.capabilities.facts import Facts
from noria_components.features.records import Features
from noria_components.tables.schema import CLASSIFICATION, REGRESSION, Column, ColumnType
from noria_core.errors import Refusal
from noria_core.model_folders import MANIFEST_FILE
from noria_core.records import Record


class Choices(Record):
    """The categories that are so common in a column that they may be shown."""

    values: tuple[str, ...]
    complete: bool = Field(description="Whether training saw no others.")


class Interface(Record):
    version: int
    kind: str
    target: str | None
    inputs: tuple[Column, ...] = Field(description="One of the type `id` takes a file, in base64.")
    takes: Medium | None = Field(description="What that file holds.")
    classes: tuple[str, ...]
    na: tuple[str, ...]
    example: dict[str, Any] = Field(description="A made-up row.")
    choices: dict[str, Choices]
    explains: bool = Field(description="Whether a call may ask for explanations.")
    fields: tuple[AnswerField, ...] = Field(description="What an answer holds, the prediction first.")
    together: bool = Field(description="Whether an answer depends on the other rows of its call.")
    optional: tuple[str, ...] = Field(description="Inputs that a table may leave out.")
    time: str | None = Field(description="The input that orders a series, or that features are as of.")
    coverage: float | None = Field(description="How often `lower` and `upper` should hold the truth.")
    threshold: float | None = Field(description="The `score` that makes a row an anomaly, or a box sure.")
    capability: Facts | None = Field(None, description="Its card, and the schemas of its rows and answers.")

    @property
    def files(self) -> list[str]:
        return [column.name for column in self.inputs if column.type is ColumnType.ID]

    def in_batches(self, values: Collection[str] = ()) -> Self:
        """Where `values` hold for every row. A capability with any file is then given files, not a table."""
        medium = next((one.medium for one in self.capability.files), None) if self.capability else None
        takes = "image" if medium == "document" else medium or self.takes
        return self.model_copy(update={"takes": takes, "optional": (*self.optional, *values)})

    def require_intervals(self) -> None:
        if "lower" not in self.fields:
            raise Refusal(f"This model for {self.kind} gives no intervals. Ask without them.")


def read_manifest(folder: Path) -> dict[str, Any]:
    """As plain JSON, because the runtime would bring NumPy into the portal."""
    return dict(json.loads((folder / MANIFEST_FILE).read_bytes()))


def interface_in(manifest: dict[str, Any], version: int) -> Interface:
    levels = {step["column"]: len(step.get("levels", ())) for step in manifest["preprocessing"]}
    head, interval = manifest.get("head") or {}, manifest.get("interval")
    media = [head.get("takes"), *(MEDIUM_OF_STEP.get(step["step"]) for step in manifest["preprocessing"])]
    optional, time = [name for name in head.get("optional", ()) if name != head["time"]], head.get("time")
    if manifest.get("features"):
        features = Features(**manifest["features"])
        optional = [one["name"] for one in manifest["inputs"] if one["name"] in features.filled]
        time = features.time.name
    return Interface(
        **{field: manifest[field] for field in ("kind", "target", "inputs", "classes", "na")},
        example=(manifest.get("capability") or manifest)["example"],
        capability=manifest.get("capability"),
        version=version,
        takes=next(filter(None, media), None),
        choices={
            name: Choices(values=values, complete=len(values) == levels.get(name))
            for name, values in manifest.get("choices", {}).items()
        },
        explains=manifest["kind"] in (CLASSIFICATION, REGRESSION) and not head,
        fields=head.get("fields") or usual_fields(bool(manifest["classes"]), bool(interval)),
        together=head.get("together", False),
        optional=tuple(optional),
        time=time,
        coverage=(interval or head).get("coverage"),
        threshold=head.get("threshold"),
    )
