"""What a run of `data_to_market` is asked for, and what its gate and its failure say."""

from typing import Any, Literal, Self

from pydantic import Field, ValidationError

from noria_components.tables.schema import ColumnType, Goal, ReadOptions
from noria_core.errors import Refusal
from noria_core.records import Record

DAG_ID = "data_to_market"
TRAINING_MODULE = "noria_components.training.job"
DEFAULT_BUDGET_S = 60
MAX_BUDGET_S = 7 * 24 * 3600
MAX_ID = 2**31 - 1


def _field(default: Any, title: str, description: str, **limits: Any) -> Any:
    return Field(default, title=title, description=description, **limits)


class RunRequest(Record):
    """The DAG's parameters, and the body that starts a run through the API. It holds no path or URL."""

    file: str | None = _field(None, "File", "A file or folder in the workspace's inbox.")
    dataset: str | None = _field(None, "Dataset", "Or a dataset: the run trains on its latest version.")
    target: str | None = _field(None, "Target", "The column to predict. The dataset remembers it.")
    name: str | None = _field(None, "Name", "Of the model and its dataset. By default, the file's name.")
    kind: str | None = _field(None, "Kind", "By default it follows from the target's values.")
    drop: tuple[str, ...] = _field((), "Columns to leave out", "One a line. The dataset remembers them.")
    budget: float = _field(DEFAULT_BUDGET_S, "Budget", "Seconds for the search.", ge=1, le=MAX_BUDGET_S)
    publish: bool = _field(True, "Publish", "Put the version on the market if it passes the gate.")

    label: bool = _field(False, "Label", "Have people vote on the rows without a target.")
    votes: int = _field(3, "Votes", "How many people vote on each row.", ge=1, le=50)
    classes: tuple[str, ...] = _field((), "More classes", "Classes to offer beside those in the file.")

    encoding: str | None = _field(None, "Encoding", "Of a CSV file that is not UTF-8, such as gb18030.")
    sep: str | None = _field(None, "Separator", "One character. By default it is detected.")
    na: tuple[str, ...] = _field((), "Missing values", "Cells that mean a missing value, one a line.")
    types: dict[str, ColumnType] = _field({}, "Column types", 'Such as {"zip": "category"}.')
    header: tuple[str, ...] = _field((), "Header", "The column names of a file that has none, one a line.")
    decimal: Literal[".", ","] | None = _field(None, "Decimal mark", "Where 1,234 could be either.")
    date_order: Literal["dmy", "mdy"] | None = _field(None, "Date order", "Where 03/04/2024 could be either.")
    sheet: str | None = _field(None, "Sheet", "The sheet of an Excel workbook.")

    cpus: int | None = _field(None, "Cores", "By default the machine's, up to 8.", ge=1)
    gpus: int | None = _field(None, "GPUs", "By default one, if the machine has any.", ge=0)
    memory_mb: int | None = _field(None, "Memory in MB", "By default it follows from the table.", ge=1)

    upload: str | None = _field(None, "Upload", "The id of an upload, instead of a file or a dataset.")
    dataset_version: int | None = _field(
        None,
        "Dataset version",
        "The id of a dataset version, instead of a file or a dataset.",
        ge=1,
        le=MAX_ID,
    )

    @classmethod
    def parse(cls, values: dict[str, Any]) -> Self:
        """From a form or a command line, where a field that was left alone is null or empty."""
        try:
            return cls(**{name: value for name, value in values.items() if value not in (None, "")})
        except ValidationError as error:
            fault = error.errors()[0]
            raise Refusal(f'The option "{fault["loc"][0]}" is wrong: {fault["msg"]}.') from error

    def require_one_source(self) -> None:
        if sum(map(bool, (self.file, self.dataset, self.upload, self.dataset_version))) != 1:
            raise Refusal("A run needs exactly one of a file from the inbox, a dataset and an upload.")

    def goal(self) -> Goal:
        return Goal(target=self.target, kind=self.kind, drop=self.drop)

    def read_options(self) -> ReadOptions:
        return ReadOptions(**self.model_dump(include=set(ReadOptions.model_fields)))


class Verdict(Record):
    """The gate's comparison on the same test rows. `rival` is the champion, or None for the baseline."""

    promoted: bool
    rival: int | None
    metric: str
    loss: float
    rival_loss: float | None
    reason: str


class Failure(Record):
    message: str
    refused: bool
