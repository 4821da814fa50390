"""What `manifest.json` says about a model folder."""

from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from noria_components.tables.schema import CLASSIFICATION, REGRESSION, Column
from noria_core.records import Record

FORMAT_VERSION = 1
MANIFEST_FILE = "manifest.json"

_REQUIREMENTS = {
    "trees": ("lightgbm",),
    "text-embedding": ("onnxruntime", "tokenizers"),
    "image-embedding": ("onnxruntime", "pillow"),
}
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


class TextStep(Record):
    step: Literal["text"] = "text"
    column: str
    scores: FileName = Field(description="A row per hash bucket: its squared weight, then its linear scores.")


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


EmbeddingStep = TextEmbeddingStep | ImageEmbeddingStep
Step = Annotated[NumberStep | DateStep | CategoryStep | TextStep | EmbeddingStep, Field(discriminator="step")]
Format = Literal["trees", "network", "linear"]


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


class Manifest(Record):
    format_version: int = FORMAT_VERSION
    kind: str
    target: str
    inputs: tuple[Column, ...]
    classes: tuple[str, ...] = Field((), description="Empty when the model predicts a number.")
    na: tuple[str, ...] = ()
    example: Row = Field(description="A made-up row that the model accepts.")
    choices: dict[str, tuple[str, ...]] = Field(
        {}, description="By column, the categories so common that they may be shown."
    )
    background: tuple[Row, ...] = Field(
        (), description="Made-up rows that explanations start from. Without any, they start from the example."
    )
    preprocessing: tuple[Step, ...]
    members: tuple[Member, ...] = Field(min_length=1)
    files: dict[FileName, str] = Field(description="The SHA-256 of every other file in the folder.")

    @property
    def embeds(self) -> bool:
        """Whether it runs a pretrained encoder, which takes milliseconds for each row."""
        return any(isinstance(step, EmbeddingStep) for step in self.preprocessing)

    @property
    def takes_images(self) -> bool:
        return any(isinstance(step, ImageEmbeddingStep) for step in self.preprocessing)

    @property
    def explained_rows(self) -> int:
        """How many rows one call may have explained. 0 if this kind of model has no explanations."""
        if self.kind not in EXPLAINED_KINDS:
            return 0
        scores = 2 * (len(self.background) or 1) * (len(self.preprocessing) + 1)
        return max(1, min(_EXPLAINED_ROWS, _EXPLAINING_SCORES // scores))

    @property
    def requirements(self) -> set[str]:
        """The packages that the runtime needs for this model."""
        parts = [*(step.step for step in self.preprocessing), *(member.format for member in self.members)]
        return {"numpy", "pydantic"}.union(*(_REQUIREMENTS.get(part, ()) for part in parts))
