"""What a listed version takes and gives. This module imports no database, so the client can use it."""

import json
from pathlib import Path
from typing import Any

from pydantic import Field

from noria_components.tables.schema import CLASSIFICATION, REGRESSION, Column, ColumnType
from noria_core.records import Record


class Choices(Record):
    """The categories that are so common in a column that they may be shown."""

    values: tuple[str, ...]
    complete: bool = Field(description="Whether training saw no others.")


class Interface(Record):
    version: int
    target: str
    inputs: tuple[Column, ...] = Field(description="One of the type `id` takes a file, in base64.")
    classes: tuple[str, ...]
    na: tuple[str, ...]
    example: dict[str, float | str | None] = Field(description="A made-up row.")
    choices: dict[str, Choices]
    explains: bool = Field(description="Whether a call may ask for explanations.")

    @property
    def files(self) -> list[str]:
        return [column.name for column in self.inputs if column.type is ColumnType.ID]


def read_manifest(folder: Path) -> dict[str, Any]:
    """As plain JSON, because the runtime would bring NumPy into the portal."""
    return dict(json.loads((folder / "manifest.json").read_bytes()))


def interface_in(manifest: dict[str, Any], version: int) -> Interface:
    levels = {step["column"]: len(step.get("levels", ())) for step in manifest["preprocessing"]}
    return Interface(
        **{field: manifest[field] for field in ("target", "inputs", "classes", "na", "example")},
        version=version,
        choices={
            name: Choices(values=values, complete=len(values) == levels[name])
            for name, values in manifest.get("choices", {}).items()
        },
        explains=manifest["kind"] in (CLASSIFICATION, REGRESSION),
    )
