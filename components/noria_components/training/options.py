"""What a user may ask of a training beyond its goal. Each kind takes some of these. It imports no pandas."""

from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import Field, StringConstraints, field_validator

from noria_core.records import Input

Word = Annotated[str, StringConstraints(min_length=1, max_length=200)]
_MOST_WEIGHT = 1e6


def _option(title: str, description: str, **limits: Any) -> Any:
    return Field(None, title=title, description=description, **limits)


class Options(Input):
    """An option that is left at its default counts as not given."""

    metric: Word | None = _option("Metric", "What the search improves and the gate compares.")
    positive: Word | None = _option("Positive class", "The class that matters. By default, the rarest.")
    top: float | None = _option(
        "Top k", "For lift and precision: a count of rows, or a share below 1.", gt=0, le=1e9
    )
    class_weights: Literal["balanced"] | dict[str, Annotated[float, Field(gt=0, le=_MOST_WEIGHT)]] | None = (
        _option("Class weights", "balanced, or a weight for each class that is to differ from 1.")
    )
    threshold: float | None = _option(
        "Threshold", "The probability from which the positive class is the answer.", gt=0, lt=1
    )
    latency_ms: float | None = _option("Latency in ms", "The most CPU time for one row.", gt=0, le=60_000)
    algorithms: tuple[Word, ...] = Field((), title="Algorithms", description="Search only these.")
    region: Word | None = _option("Region", "A column whose values may each get a model of their own.")
    coverage: float = Field(
        0.8, ge=0.5, lt=1, title="Coverage", description="The share of true values within the interval."
    )
    horizon: int | None = _option("Horizon", "How many steps ahead to forecast.", ge=1, le=10_000)
    known: tuple[Word, ...] = Field(
        (), title="Known inputs", description="Columns whose future values are known, such as holidays."
    )
    timezone: Word | None = _option("Time zone", "Of the times, such as Asia/Shanghai.")
    alarm_rate: float | None = _option(
        "Alarm rate", "The share of normal rows that may raise an alarm.", gt=0, le=0.5
    )
    clusters: int | None = _option("Clusters", "How many. By default, the search decides.", ge=2, le=100)
    user: Word | None = _option("User column", "Who took the item.")
    item: Word | None = _option("Item column", "What was taken.")
    rating: Word | None = _option("Rating column", "A row below its mean is no like.")
    topic: Word | None = _option("Topic column", "The item's topics, with | between them.")

    @field_validator("class_weights", mode="before")
    @classmethod
    def _from_lines(cls, given: Any) -> Any:
        """A form or a command line gives the word balanced, or CLASS=WEIGHT for each class."""
        if isinstance(given, str):
            given = [given]
        if not isinstance(given, list | dict):
            return given
        if not given or given == ["balanced"]:
            return "balanced" if given else None
        lines = [f"{name}={weight}" for name, weight in given.items()] if isinstance(given, dict) else given
        pairs = [str(line).rpartition("=") for line in lines]
        try:
            weights = {name.strip(): float(weight) for name, _, weight in pairs}
        except ValueError:
            weights = {"": 0.0}
        if "" in weights or not all(0 < weight <= _MOST_WEIGHT for weight in weights.values()):
            raise ValueError("it takes balanced, or a class and a weight above 0, such as fraud=5")
        return weights

    @field_validator("timezone")
    @classmethod
    def _exists(cls, name: str | None) -> str | None:
        try:
            return name and ZoneInfo(name).key
        except (ValueError, LookupError, OSError):
            raise ValueError("no time zone has that name. Name one such as Asia/Shanghai or UTC") from None

    def options(self) -> "Options":
        """Alone, from a record that has more fields."""
        return Options(**self.model_dump(include=set(Options.model_fields)))

    def given(self) -> list[str]:
        fields = Options.model_fields
        return [name for name, field in fields.items() if getattr(self, name) != field.default]
