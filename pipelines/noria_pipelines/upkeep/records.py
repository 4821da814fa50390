"""What `noria verify` and `noria gc` report."""

from enum import StrEnum

from pydantic import Field, computed_field

from noria_core.records import Record


class Store(StrEnum):
    DATABASE = "database"
    DVC = "dvc"
    MLFLOW = "mlflow"
    LABEL_STUDIO = "label-studio"
    GATEWAY = "gateway"
    SLOTS = "slots"


class Finding(Record):
    store: Store
    workspace: str | None = Field(description="Null for what belongs to the whole installation.")
    subject: str
    problem: str
    remedy: str = Field(description="What mending does or, if it cannot be mended, what a person can do.")
    mendable: bool = False
    mended: bool = False


class Verification(Record):
    checked: dict[str, int]
    findings: list[Finding]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def sound(self) -> bool:
        return all(finding.mended for finding in self.findings)


class Garbage(Record):
    kind: str
    name: str = Field(description="A path in the home folder, or a run in MLflow.")
    bytes: int


class Collection(Record):
    dry_run: bool
    items: list[Garbage]
    skipped: list[str] = Field(description="What could not be looked at or removed, and why.")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def bytes(self) -> int:
        return sum(item.bytes for item in self.items)
