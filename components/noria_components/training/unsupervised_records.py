"""What the diagnostics say of clusters and of alarms. This module imports no pandas."""

from pydantic import Field

from noria_core.records import Record


class Trait(Record):
    """A column's mean, or with a `level` that level's share: in the cluster, and in all rows."""

    column: str
    level: str | None = None
    inside: float | str
    overall: float | str

    @property
    def spelt(self) -> str:
        if self.level is not None:
            return f"{self.column} = {self.level}: {self.inside:.0%} ({self.overall:.0%})"
        inside, overall = (str(one).removesuffix(".0") for one in (self.inside, self.overall))
        return f"{self.column}: {inside} ({overall})"


class ClusterProfile(Record):
    label: str
    rows: int = Field(description="Of the training rows. In a large table it is reckoned from a sample.")
    share: float
    traits: tuple[Trait, ...] = Field(description="What sets it apart, the strongest first.")

    @property
    def spelt(self) -> str:
        traits = "; ".join(trait.spelt for trait in self.traits)
        return f"{self.label}: {self.rows:,} rows ({self.share:.0%}). {traits}"


class AlarmReport(Record):
    threshold: float
    step: float
    counts: list[int] = Field(
        description="Test rows by score, a `step` at a time. The last has no upper end."
    )
    recall: dict[str, float] = Field(
        description="By kind of planted anomaly, the share that raised an alarm."
    )
