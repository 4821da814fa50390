"""What is in an ONNX file or a model folder. This imports no NumPy and no ONNX."""

from pydantic import Field

from noria_core.records import Record


class Value(Record):
    name: str
    type: str | None = Field(description="Such as `float32`. None where ONNX cannot work it out.")
    shape: tuple[int | str | None, ...] | None = Field(description="An open axis has a name, or is None.")

    def __str__(self) -> str:
        sizes = ", ".join("?" if size is None else str(size) for size in self.shape or ())
        return f"{self.type or '?'}{'' if self.shape is None else f' [{sizes}]'}"


class Operator(Record):
    name: str
    type: str = Field(description="With its domain in front, if that is not ONNX's own.")
    inputs: tuple[Value, ...]
    outputs: tuple[Value, ...] = Field(description="A graph can be cut at these.")
    parameters: int


class Network(Record):
    file: str
    bytes: int
    parameters: int = Field(description="The numbers in its weights.")
    producer: str
    opsets: dict[str, int]
    inputs: tuple[Value, ...]
    outputs: tuple[Value, ...]
    counts: dict[str, int] = Field(description="By operator, the commonest first, inner graphs included.")
    operators: tuple[Operator, ...] = Field(description="The first 5,000 of the outer graph, in order.")
    lacking: dict[str, int] = Field(description="By operator, how many the target cannot run.")
    fault: str | None = Field(
        None, description="Why the target does not open it, if no operator is the cause."
    )


class Part(Record):
    """A file of a model folder that is no ONNX network."""

    file: str
    bytes: int
    algorithm: str | None = Field(description="If it is a member of the ensemble.")
    weight: float | None
    parameters: int = Field(description="Stored numbers, or the thresholds and leaves of trees.")
    trees: int | None = None


class Inspection(Record):
    kind: str | None = Field(description="None for an ONNX file.")
    target: str = Field(description="The provider that `lacking` is about.")
    bytes: int
    parameters: int
    networks: tuple[Network, ...]
    parts: tuple[Part, ...] = ()
