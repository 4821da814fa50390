"""What `manifest.json` says about a model folder."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from noria_components.answer_fields import MEDIUM_OF_STEP, AnswerField, Medium, usual_fields
from noria_components.capabilities.facts import Facts
from noria_components.capabilities.shelves import SHELF_NAME, SectionFacts
from noria_components.features.records import Features
from noria_components.tables.schema import CLASSIFICATION, REGRESSION, Column, ColumnType
from noria_core.environments.records import Environment
from noria_core.records import Record

FORMAT_VERSION = 1
ONE_FILE = (Column(name="file", type=ColumnType.ID),)
"""The inputs of a model for images or sound."""

_REQUIREMENTS = {
    "trees": ("lightgbm",),
    "forest": ("lightgbm",),
    "onnx": ("onnxruntime",),
    "text-embedding": ("onnxruntime", "tokenizers"),
    "image-embedding": ("onnxruntime", "pillow"),
}
_DECODERS = {"image": ("pillow",), "audio": ("av",), "video": ("av", "pillow")}
EXPLAINED_KINDS = (CLASSIFICATION, REGRESSION)
# The scores that one call may compute for its explanations.
_EXPLAINING_SCORES = 10_000
_EXPLAINED_ROWS = 100

Row = dict[str, float | str | None]
Matrix = NDArray[np.float64]
FileName = Annotated[str, Field(pattern=r"^\w[\w.-]*$")]


class NumberStep(Record):
    step: Literal["number"] = "number"
    column: str


class DateStep(Record):
    step: Literal["date"] = "date"
    column: str


class CategoryStep(Record):
    """The first `coded` levels get the codes 1, 2, ...; the others share 0 with missing and unseen values."""

    step: Literal["category"] = "category"
    column: str
    levels: tuple[str, ...]
    coded: int
    scores: FileName | None = Field(None, description="Row 0 is for no level, row n for the nth level.")
    from_zero: bool = Field(
        False,
        description="The codes are 0, 1, ..., and NaN for no level, as pandas gives them to a booster.",
        exclude_if=lambda from_zero: not from_zero,
    )


class TextStep(Record):
    step: Literal["text"] = "text"
    column: str
    scores: FileName = Field(description="A row per hash bucket: its squared weight, then its linear scores.")


class NgramStep(Record):
    step: Literal["ngrams"] = "ngrams"
    column: str
    table: FileName = Field(description="The hashes of the known n-grams, their rarity and their scores.")


class TextEmbeddingStep(Record):
    step: Literal["text-embedding"] = "text-embedding"
    column: str
    encoder: str
    network: FileName
    tokenizer: FileName
    tokens: int = Field(description="The rest of a longer text is not read.")


class ImageEmbeddingStep(Record):
    step: Literal["image-embedding"] = "image-embedding"
    column: str
    encoder: str
    network: FileName
    side: int = Field(description="Images are resized to this many pixels each way.")


class SoundEmbeddingStep(Record):
    step: Literal["sound-embedding"] = "sound-embedding"
    column: str
    encoder: str
    network: FileName
    frames: int = Field(gt=1, description="The length of one window of a sound, in steps of 10 ms.")


EmbeddingStep = TextEmbeddingStep | ImageEmbeddingStep | SoundEmbeddingStep
Step = Annotated[
    NumberStep | DateStep | CategoryStep | TextStep | NgramStep | EmbeddingStep, Field(discriminator="step")
]
Format = Literal["trees", "forest", "network", "linear", "kernel", "onnx"]


class Output(Record):
    """Turns what the weights compute into logits, or into the target's own unit."""

    offset: tuple[float, ...]
    scale: float = 1.0
    link: Literal["identity", "exp"] = "identity"

    def apply(self, raw: Matrix) -> Matrix:
        scores: Matrix = raw * self.scale + self.offset
        return np.exp(scores) if self.link == "exp" else scores


class Member(Record):
    algorithm: str
    weight: float
    format: Format
    file: FileName
    output: Output


class RegionalMembers(Record):
    value: str
    code: float = Field(description="The feature that this value gives.")
    members: tuple[Member, ...] = Field(min_length=1)


class Routing(Record):
    """A row of one of these regions is scored by that region's members, in place of the manifest's."""

    column: str
    feature: int = Field(ge=0, description="The place of the column's code among a row's features.")
    regions: tuple[RegionalMembers, ...]


class Calibration(Record):
    """Turns the members' logits into those whose probabilities hold: logit * scale + offset."""

    scale: float = Field(1.0, gt=0)
    offset: tuple[float, ...] = Field((), description="One for each logit, or none. Two classes have one.")


class Decision(Record):
    """Chooses the label where it is not simply the likeliest class. The probabilities stay as they are."""

    weights: dict[str, float] = Field({}, description="By class, 1 if not named. The largest product wins.")
    positive: str | None = None
    threshold: float | None = Field(None, description="The label is `positive` from this probability up.")

    def label(self, probabilities: dict[str, float]) -> str:
        names = list(probabilities)
        if self.positive is not None and self.threshold is not None:
            if probabilities[self.positive] >= self.threshold:
                return self.positive
            names.remove(self.positive)
        return max(names, key=lambda name: probabilities[name] * self.weights.get(name, 1.0))


class Interval(Record):
    """Margins around a value. `edges` cut the values into bands, and each band has its own two margins."""

    coverage: float
    edges: tuple[float, ...] = ()
    below: tuple[Annotated[float, Field(ge=0)], ...]
    above: tuple[Annotated[float, Field(ge=0)], ...]
    least: float | None = Field(None, description="No margin reaches below this.")

    @model_validator(mode="after")
    def _has_margins_for_every_band(self) -> Self:
        if not len(self.below) == len(self.above) == len(self.edges) + 1:
            raise ValueError("every band needs a margin below and one above")
        return self


class TensorType(Record):
    dtype: str = Field(description="As NumPy calls it.")
    shape: tuple[int | None, ...] = Field(description="None for an axis of any length.")


class Head(Record):
    """Stands for the members in a kind that answers in its own way. Its settings are in its own files."""

    predictor: Literal[
        "forecasting",
        "anomalies",
        "clusters",
        "recommendation",
        "detection",
        "ocr",
        "graphs",
        "guest",
        "outside",
        "capability",
    ] = Field(
        description="The package beside this module whose `Predictor` answers, or a capability's adapter."
    )
    takes: Medium | None = Field(None, description="What its one input holds, if that is a file.")
    fields: tuple[AnswerField, ...] = Field(
        min_length=1, description="Every answer has them all, but for `forecast`. Numbers are finite."
    )
    requirements: tuple[str, ...] = Field((), description="Packages beyond NumPy and Pydantic.")
    deep: bool = Field(
        False,
        description="Whether a row takes milliseconds, though it is no file.",
        exclude_if=lambda deep: not deep,
    )
    tensors: dict[str, TensorType] = Field(
        {},
        description="The inputs whose cells are tensors, as one row has them.",
        exclude_if=lambda it: not it,
    )
    outputs: dict[str, TensorType] = Field(
        {}, description="The raw outputs that are tensors.", exclude_if=lambda it: not it
    )
    together: bool = Field(False, description="Whether an answer depends on the other rows of its call.")
    optional: tuple[str, ...] = Field((), description="Inputs that a row may leave out.")
    time: str | None = None
    series: str | None = None
    coverage: float | None = Field(None, description="How often `lower` and `upper` should hold the truth.")
    threshold: float | None = Field(
        None, description="The `score` above which a row is an anomaly, or from which boxes have the best F1."
    )


class Pretrained(Record):
    """Weights that the model started from. Their licence goes with it."""

    name: str
    licence: str | None = None


class Manifest(Record):
    format_version: int = FORMAT_VERSION
    kind: str
    target: str | None = None
    inputs: tuple[Column, ...]
    classes: tuple[str, ...] = Field(
        (), description="The labels it can give. Empty when it predicts a number."
    )
    na: tuple[str, ...] = ()
    example: Row = Field(description="A made-up row that the model accepts.")
    choices: dict[str, tuple[str, ...]] = Field(
        {}, description="By column, the categories so common that they may be shown."
    )
    background: tuple[Row, ...] = Field(
        (), description="Made-up rows that explanations start from. Without any, they start from the example."
    )
    preprocessing: tuple[Step, ...] = ()
    members: tuple[Member, ...] = ()
    routing: Routing | None = None
    recall: FileName | None = Field(None, description="Scores for rows that repeat a training row.")
    calibration: Calibration = Calibration()
    decision: Decision | None = None
    interval: Interval | None = None
    head: Head | None = None
    provider: str | None = Field(None, description="The execution provider that its networks prefer.")
    environment: Environment | None = Field(
        None,
        description="Only a model that is a program has one. A guest runs it there.",
        exclude_if=lambda environment: environment is None,
    )
    capability: Facts | None = Field(None, exclude_if=lambda capability: capability is None)
    pretrained: tuple[Pretrained, ...] = ()
    features: Features | None = Field(None, description="Inputs that Noria looks up by a key.")
    shelf: tuple[SectionFacts, ...] = Field(
        (), description="Its predictor then has a `stockist`.", exclude_if=lambda it: not it
    )
    shelf_name: str | None = Field(
        None,
        pattern=SHELF_NAME,
        description="Models of a workspace that name the same shelf share it.",
        exclude_if=lambda it: not it,
    )
    files: dict[FileName, str] = Field(description="The SHA-256 of every other file in the folder.")

    @model_validator(mode="after")
    def _can_answer(self) -> Self:
        if not self.members and not self.head:
            raise ValueError("a model needs members or a head")
        return self

    def looking_up(self, features: Features) -> Self:
        """The example leaves empty what is looked up: a value that a caller copied from it would win."""
        inputs = {column.name: column for column in self.inputs}
        for column in (*(one.key for one in features.sets), features.time):
            inputs.setdefault(column.name, column)
        example = {name: None if name in features.filled else self.example.get(name) for name in inputs}
        return self.model_copy(
            update={"features": features, "inputs": (*inputs.values(),), "example": example}
        )

    @property
    def fields(self) -> tuple[AnswerField, ...]:
        """What its answers hold. The first is the prediction itself."""
        return self.head.fields if self.head else usual_fields(bool(self.classes), bool(self.interval))

    @property
    def shown_example(self) -> dict[str, Any]:
        """As a caller would write it. In `example`, a capability's lists are JSON, as in a table."""
        return self.capability.example if self.capability else self.example

    @property
    def tensors(self) -> dict[str, TensorType]:
        return self.head.tensors if self.head else {}

    @property
    def together(self) -> bool:
        """If so, the rows of one call are never cut apart, nor joined with those of another."""
        return bool(self.head and self.head.together)

    @property
    def optional(self) -> tuple[str, ...]:
        if self.features:
            return tuple(column.name for column in self.inputs if column.name in self.features.filled)
        return self.head.optional if self.head else ()

    @property
    def lookup_only(self) -> set[str]:
        """Keys and times that find the features, and that the model has not learned from."""
        read = {step.column for step in self.preprocessing}
        return {column.name for column in self.inputs} - read if self.features else set()

    @property
    def optional_columns(self) -> tuple[str, ...]:
        """Inputs that a table may leave out. Without times, it would quietly get the next step each time."""
        return tuple(name for name in self.optional if not self.head or name != self.head.time)

    @property
    def embeds(self) -> bool:
        """Whether it runs a deep network, which takes milliseconds for each row."""
        if self.head and self.head.deep:
            return True
        return bool(self.takes) or any(isinstance(step, EmbeddingStep) for step in self.preprocessing)

    @property
    def takes(self) -> Medium | None:
        """What its one input holds, if that is a file."""
        if self.head:
            return self.head.takes
        return MEDIUM_OF_STEP.get(self.preprocessing[0].step) if self.preprocessing else None

    @property
    def file_inputs(self) -> tuple[str, ...]:
        """The inputs whose cells are files. A capability's row may hold several."""
        if self.capability:
            return tuple(field.name for field in self.capability.files)
        return (self.inputs[0].name,) if self.takes else ()

    @property
    def has_files(self) -> bool:
        return bool(self.file_inputs)

    @property
    def explained_rows(self) -> int:
        """How many rows one call may have explained. 0 if this kind of model has no explanations."""
        if self.kind not in EXPLAINED_KINDS or self.head:
            return 0
        scores = 2 * (len(self.background) or 1) * (len(self.preprocessing) + 1)
        return max(1, min(_EXPLAINED_ROWS, _EXPLAINING_SCORES // scores))

    def unexplained(self, name: str | None = None) -> str:
        """Why a model without `explained_rows` has none. `name` is what the caller calls it."""
        if self.capability:
            return f"{name or 'This'} is a capability, and explains no answers."
        if self.kind in EXPLAINED_KINDS:
            return f"{name or 'This model'} was imported with its own preprocessing, and explains no answers."
        kinds = " and ".join(EXPLAINED_KINDS)
        return f"Only {kinds} explain their answers, and {name or 'this'} is for {self.kind}."

    @property
    def all_members(self) -> list[Member]:
        regions = self.routing.regions if self.routing else ()
        return [*self.members, *(member for region in regions for member in region.members)]

    @property
    def networks(self) -> list[str]:
        """Its ONNX files but those of members, which stay on the CPU and in double precision."""
        members = {member.file for member in self.all_members}
        return [name for name in self.files if name.endswith(".onnx") and name not in members]

    @property
    def requirements(self) -> set[str]:
        """The packages that the runtime needs for this model."""
        formats = (member.format for member in self.all_members)
        parts = [*(step.step for step in self.preprocessing), *formats]
        own = self.head.requirements if self.head else ()
        if self.takes:
            own += ("onnxruntime", *_DECODERS[self.takes])
        if self.environment:
            own += ("packaging", "pip", "platformdirs")
        return {"numpy", "pydantic", *own}.union(*(_REQUIREMENTS.get(part, ()) for part in parts))
