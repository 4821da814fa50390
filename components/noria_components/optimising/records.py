"""What a migration is asked for and what it reports. This module imports no NumPy, pandas, torch or ONNX.

A migration is one job that imports, cuts or optimises a model, or does several of these in that order.

| in the job's folder | holds |
| --- | --- |
| spec.json | a `MigrationSpec` |
| inputs/source/NAME | the file or folder to import, or else a model folder |
| inputs/table.parquet, items.parquet, media/ | the data, if there is any, as a training gets it |
| inputs/trained_items.txt | what the source learned from, if that is known |
| outputs: model/, code.json, migration.json | always. The last is a `MigrationReport`, and is written last |
| outputs: trained_items.txt | always: the source's items, and those that a method learned from |
| outputs: result.json, diagnostics.json | as a training's, if the result could be scored on test rows |
| outputs: leaderboard.json | the candidates, if it optimised |
| the shard's details | a `MigrationProgress` |
"""

from enum import StrEnum
from typing import Any, Literal

from pydantic import Field, field_validator

from noria_components.importing.records import Imported, ImportOptions
from noria_components.training.measure import signed
from noria_components.training.options import Word
from noria_components.training.records import Scores, TrainingSpec
from noria_core.environments.records import Environment
from noria_core.extensions import extension_names
from noria_core.records import Input, Record

MIGRATION_MODULE = "noria_components.optimising.job"
MIGRATION_FILE, TRAINED_ITEMS, SOURCE_FOLDER = "migration.json", "trained_items.txt", "source"
USUAL_LOSS, USUAL_BUDGET_S = 1.0, 300
MB = 1_000_000
AGREEMENT = "agreement"

Preference = Literal["speed", "size", "accuracy"]


def method_names() -> list[str]:
    """An entry point may add a dot and a word to the name, so that several can share it."""
    return list(dict.fromkeys(name.partition(".")[0] for name in extension_names("methods")))


def _limit(title: str, description: str, **bounds: Any) -> Any:
    return Field(None, title=title, description=description, allow_inf_nan=False, **bounds)


class OptimiseOptions(Input):
    """With neither a method nor a limit, every method is tried and one point may be lost."""

    methods: tuple[Word, ...] = Field((), title="Methods", description="By default, all that apply.")
    max_loss: float | None = _limit(
        "Accuracy lost", "In points: of a share such as accuracy, or in percent of an error.", ge=0, le=100
    )
    max_latency_ms: float | None = _limit("Latency in ms", "The most time for one row.", gt=0)
    max_size_mb: float | None = _limit("Size in MB", "Of the model's files together.", gt=0)
    provider: Word | None = Field(None, title="Provider", description="By default, each that is present.")
    metric: Word | None = Field(
        None, title="Metric", description="What the loss is counted in. By default, accuracy for classes."
    )
    prefer: Preference | None = Field(
        None,
        title="Prefer",
        description="Among those that hold. By default speed, or accuracy without a limit on loss.",
    )

    @field_validator("methods")
    @classmethod
    def _exist(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if unknown := [name for name in names if name not in method_names()]:
            raise ValueError(f'"{unknown[0]}" is no method. Choose from: {", ".join(method_names())}')
        return tuple(dict.fromkeys(names))

    @property
    def allowed_loss(self) -> float | None:
        asked = self.methods or self.max_latency_ms or self.max_size_mb
        return USUAL_LOSS if self.max_loss is None and not asked else self.max_loss

    @property
    def preference(self) -> Preference:
        bounded = self.max_loss is None and (self.max_latency_ms or self.max_size_mb)
        return self.prefer or ("accuracy" if bounded else "speed")


class MigrationSpec(Record):
    source: str = Field(pattern=r"^[^/]+$", description="Its name in inputs/source/.")
    importing: ImportOptions | None = Field(None, description="Without it, the source is a model folder.")
    may_run_code: bool = False
    environment: Environment | None = Field(None, description="The one that an import runs in.")
    cut: tuple[str, ...] = Field((), description="The tensors that become the outputs.")
    optimising: OptimiseOptions | None = None
    training: TrainingSpec | None = Field(
        None, description="How the source was trained, if Noria did that. Otherwise its manifest tells."
    )
    target: str | None = Field(None, description="The data's, for a source that Noria did not train.")
    budget_s: float = Field(USUAL_BUDGET_S, gt=0, allow_inf_nan=False)
    seed: int = Field(0, ge=0, lt=2**30)


def points_lost(source: Scores, result: Scores, metric: str) -> float:
    """In the unit of `max_loss`: points of a share, or the percent by which anything else got worse."""
    before, after = source.values[metric], result.values[metric]
    worse, is_share = signed(metric, after - before), signed(metric, 1) < 0 and metric != "lift_at_k"
    # One row in a hundred must be one point, and not a hair more.
    return round(100 * worse / (1 if is_share else max(abs(before), 1e-9)), 4) or 0.0


class Outcome(StrEnum):
    CHOSEN = "chosen"
    HOLDS = "holds"
    MISSES = "misses"  # A limit.
    FAILED = "failed"
    SKIPPED = "skipped"  # It does not apply, or no time was left.


class Candidate(Record):
    """One chain of methods on one provider. Its figures are from validation rows."""

    methods: tuple[str, ...]
    name: str = Field(description='The chain with its settings, such as "prune 50% + int8".')
    provider: str | None = Field(None, description="None for a model without ONNX networks.")
    outcome: Outcome
    reason: str | None = Field(None, description="Why it failed, was skipped or misses.")
    scores: Scores | None = None
    lost: float | None = None
    doubt: float = Field(0, description="The standard error of `lost`, where the answers are labels.")
    agreement: float | None = None
    latency_ms: float | None = None
    size_bytes: int | None = None
    seconds: float = 0

    @property
    def label(self) -> str:
        return f"{self.name} on {self.provider}" if self.provider else self.name


class MigrationProgress(Record):
    elapsed_s: float
    budget_s: float
    doing: str = Field(description='"import", "cut", "report", or the name of a candidate.')
    candidates: tuple[Candidate, ...] = ()


class Figures(Record):
    """One side of the report. None is "not measured"."""

    runs_on: str = Field(description="The provider, or the source's own framework.")
    scores: Scores | None = None
    latency_ms: float | None = Field(None, description="The median time of a call with one row.")
    rows_per_s: float | None = Field(None, description="With the rows in batches.")
    throughput_per_ms: float | None = Field(None, description="Rows a second, over the latency.")
    memory_mb: float | None = Field(None, description="What loading and running it adds to a new process.")
    size_bytes: int
    parameters: int | None = Field(None, description="Weights, or the splits and leaves of trees.")
    joules_per_row: float | None = None


class Ratios(Record):
    """How many times better the result is: above 1, it is faster, smaller or thriftier than its source."""

    latency: float | None = None
    throughput: float | None = None
    memory: float | None = None
    size: float | None = None
    parameters: float | None = None
    energy: float | None = None


class Machine(Record):
    processor: str
    threads: int
    cards: tuple[str, ...] = ()
    meters: tuple[str, ...] = Field((), description='What gave the energy: "RAPL" and "NVML".')


class MigrationReport(Record):
    """A result beside its source, on the same rows and machine."""

    kind: str
    name: str = Field(description='What was done, such as "import" or "prune 50% + int8".')
    methods: tuple[str, ...] = ()
    options: OptimiseOptions | None = None
    imported: Imported | None = Field(None, description="Without the source's answers.")
    cut: tuple[str, ...] = ()
    rows: int
    made_up: bool = Field(description="Whether the rows were made up, for want of data. Else, test rows.")
    agreement: float | None = Field(description="The share of rows with the same answer. None after a cut.")
    largest_difference: float | None = Field(description="Between two probabilities, values or raw outputs.")
    metric: str | None = Field(description='What `lost` is counted in. Without labels, "agreement".')
    lost: float | None = Field(description="In points, as `points_lost` gives them. Below 0 is a gain.")
    misses: tuple[str, ...] = Field((), description="The limits that held when it was chosen, and not here.")
    source: Figures
    result: Figures
    ratios: Ratios
    machine: Machine
    candidates: tuple[Candidate, ...] = ()
    seconds: float
    warnings: tuple[str, ...] = ()
