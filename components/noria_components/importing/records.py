"""What an import is asked for and what it reports. This module imports no pandas, torch or ONNX."""

from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints, field_validator

from noria_components.signatures import Signature
from noria_core.records import Input, Record

Word = Annotated[str, StringConstraints(min_length=1, max_length=200)]
ServedAs = Literal["onnx", "native", "guest"]


class ImportOptions(Input):
    """What a model's file leaves open. Whatever is not given is read from the file, or from the data."""

    format: Word | None = Field(None, title="Format", description="By default, the content tells.")
    kind: Word | None = Field(None, title="Kind", description="The type of problem that the model solves.")
    target: Word | None = Field(None, title="Target", description="The column that the model predicts.")
    classes: tuple[Word, ...] = Field((), title="Classes", description="In the order of the model's scores.")
    columns: tuple[Word, ...] = Field((), title="Columns", description="In the order that the model reads.")
    signature: Signature | None = Field(
        None, title="Signature", description="How a network's inputs are prepared, and what it gives."
    )

    @field_validator("classes", "columns")
    @classmethod
    def _distinct(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if len(set(names)) < len(names):
            raise ValueError("it holds a name twice")
        return names


class Identity(Record):
    """What a file or a folder is, told without loading it."""

    format: str = Field(description="The name of its importer.")
    runs_code: bool = Field(description="Whether loading it can execute code that came with it.")


class SourceRun(Record):
    """The model in its own framework, on the rows of the proof."""

    answers: tuple[dict[str, Any], ...] = Field(description="One for each row, as Noria words answers.")
    latency_ms: float | None = Field(None, description="The median time of a call with one row.")
    rows_per_s: float | None = Field(None, description="With the rows in batches.")
    memory_mb: float | None = Field(None, description="What loading and running it added to its process.")
    parameters: int | None = None


class Proof(Record):
    """The imported model's answers beside the source's."""

    rows: int
    made_up: bool = Field(description="Whether the rows were made up, for want of data.")
    agreeing: int = Field(description="Rows with the same class, or with numbers equal but for rounding.")
    largest_difference: float = Field(description="Between two probabilities, values or raw outputs.")


class Imported(Record):
    format: str
    runs_code: bool
    framework: str = Field(description='What read the source, such as "scikit-learn 1.9.1".')
    kind: str
    served_as: ServedAs
    source_bytes: int
    source: SourceRun | None = Field(None, description="None where the file itself is served, unconverted.")
    proof: Proof | None = None
    warnings: tuple[str, ...] = ()
