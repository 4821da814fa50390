"""What a version's job left. Only the model is always there: one that came without data has no scores."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from noria_components.optimising.records import MIGRATION_FILE, TRAINED_ITEMS, MigrationReport, MigrationSpec
from noria_components.training.records import Diagnostics, TrainingResult, TrainingSpec
from noria_core.context import Context
from noria_core.database.tables import Training
from noria_core.model_folders import MANIFEST_FILE
from noria_core.records import Record
from noria_core.states import Made
from noria_pipelines.runs import ledger

if TYPE_CHECKING:
    from noria_components.runtime import Manifest

Output = TypeVar("Output", bound=Record)


@dataclass(frozen=True)
class Outputs:
    folder: Path

    @property
    def model(self) -> Path:
        return self.folder / "model"

    @property
    def manifest(self) -> "Manifest":
        # Late, since the runtime would bring NumPy into the portal.
        from noria_components.runtime.manifest import Manifest
        from noria_core.model_folders import MANIFEST_FILE

        return Manifest.model_validate_json((self.model / MANIFEST_FILE).read_bytes())

    @property
    def environment(self) -> str | None:
        file = self.model / MANIFEST_FILE
        found = json.loads(file.read_bytes()).get("environment") if file.exists() else None
        return found["name"] if found else None

    @property
    def result(self) -> TrainingResult | None:
        return self._read("result.json", TrainingResult)

    @property
    def diagnostics(self) -> Diagnostics:
        return self._read("diagnostics.json", Diagnostics) or Diagnostics(importance={})

    @property
    def report(self) -> MigrationReport | None:
        return self._read(MIGRATION_FILE, MigrationReport)

    @property
    def trained_items(self) -> list[str]:
        file = self.folder / TRAINED_ITEMS
        return file.read_text(encoding="utf-8").split() if file.exists() else []

    def _read(self, name: str, record: type[Output]) -> Output | None:
        file = self.folder / name
        return record.model_validate_json(file.read_bytes()) if file.exists() else None


def outputs_of(context: Context, training: Training) -> Outputs:
    return Outputs(ledger.job_shard(context, training).outputs)


def training_spec(context: Context, training: Training) -> TrainingSpec | None:
    """How Noria trained the version, or the one that it was optimised from."""
    if training.made is Made.INSTALLED:
        return None
    spec = ledger.job_shard(context, training).spec()
    return TrainingSpec(**spec) if training.made is Made.TRAINED else MigrationSpec(**spec).training
