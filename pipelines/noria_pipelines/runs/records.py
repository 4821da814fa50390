"""What a run of `data_to_market` is asked for, and what its gate and its failure say."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field

from noria_components.training.options import Options, Word
from noria_components.training.records import Scores
from noria_core.errors import Refusal
from noria_core.outages import reason_of
from noria_core.records import MAX_ID, Input, Record
from noria_pipelines.datasets.records import Aim, Reading, titled

DAG_ID = "data_to_market"
MIGRATION_DAG = "optimise_model"
TRAINING_MODULE = "noria_components.training.job"
DEFAULT_BUDGET_S = 60
MAX_BUDGET_S = 7 * 24 * 3600


class Terms(Input):
    """What any run that makes a version may ask for: its slot, and how the version goes live."""

    publish: bool = titled(True, "Publish", "Put the version on the market if it passes the gate.")
    rollout: bool = titled(False, "Roll out", "Publish in stages, and roll back on errors or worse accuracy.")

    cpus: int | None = titled(
        None, "Cores", "For each shard. By default a node's, up to 8.", ge=1, le=100_000
    )
    gpus: float | None = titled(
        None, "GPUs", "Whole, or a fraction. By default one, if there is any.", ge=0, le=64
    )
    gpu_model: str | None = titled(None, "GPU model", "Part of its name, such as A100.", max_length=100)
    memory_mb: int | None = titled(
        None, "Memory in MB", "By default it follows from the data.", ge=1, le=MAX_ID
    )
    cluster: str | None = titled(None, "Cluster", "By default, training.", max_length=100)
    priority: Literal["low", "normal", "high"] | None = titled(None, "Priority", "By default, normal.")

    @classmethod
    def among(cls, values: Mapping[str, Any]) -> Self:
        return cls(**{name: value for name, value in values.items() if name in cls.model_fields})

    def as_run(self) -> "RunRequest":
        return RunRequest(**dict(self))


class RunRequest(Terms, Reading, Aim, Options):
    """The DAG's parameters, and the body that starts a run through the API. It holds no path or URL."""

    file: str | None = titled(None, "File", "A file or folder in the workspace's inbox.")
    test_file: str | None = titled(
        None, "Test file", "In the inbox too: the test rows, if they are your own."
    )
    dataset: str | None = titled(None, "Dataset", "Or a dataset: the run trains on its latest version.")
    name: str | None = titled(
        None, "Name", "Of the model and its dataset. By default, the file's name.", max_length=100
    )
    budget: float = titled(DEFAULT_BUDGET_S, "Budget", "Seconds for the search.", ge=1, le=MAX_BUDGET_S)
    sensitive: tuple[str, ...] = titled((), "Sensitive columns", "Of the file, to mask. One a line.")
    features: tuple[Word, ...] = titled(
        (), "Feature sets", "To join as of each row's time. One a line: NAME, or NAME@VERSION.", max_length=20
    )

    label: bool = titled(False, "Label", "Have people vote on the rows without a target.")
    votes: int = titled(3, "Votes", "How many people vote on each row.", ge=1, le=50)
    classes: tuple[str, ...] = titled((), "More classes", "Classes to offer beside those in the file.")

    shards: int | None = titled(None, "Shards", "The most slots that the search spreads over.", ge=1, le=64)

    upload: str | None = titled(None, "Upload", "The id of an upload, instead of a file or a dataset.")
    dataset_version: int | None = titled(
        None,
        "Dataset version",
        "The id of a dataset version, instead of a file or a dataset.",
        ge=1,
        le=MAX_ID,
    )

    search_from: int | None = titled(
        None, "Search from", "A version of the scene, whose best settings are tried first.", ge=1, le=MAX_ID
    )

    def require_one_source(self) -> None:
        if sum(map(bool, (self.file, self.dataset, self.upload, self.dataset_version))) != 1:
            raise Refusal("A run needs exactly one of a file from the inbox, a dataset and an upload.")
        if self.test_file and self.test_upload:
            raise Refusal("The test rows are either a file from the inbox or an upload.")
        if (self.test_file or self.test_upload) and not (self.file or self.upload):
            raise Refusal("A stored dataset has its test rows already. For others, give the file again.")


class Verdict(Record):
    """The gate's comparison on the same test rows. `rival` is the champion, or None for the baseline."""

    promoted: bool
    rival: int | None
    metric: str | None = Field(None, description="Null if there were no labelled rows to judge it on.")
    loss: float | None = Field(None, description="The metric's value, negated where higher is better.")
    rival_loss: float | None = None
    reason: str
    held: bool = Field(False, description="It passed, but is yet to go live, or was stopped.")


class Source(Record):
    """What an imported or an optimised version was made from."""

    model: str | None = Field(None, description="A scene's code, or `job.NAME` for a job's model in MLflow.")
    version: int | None = None
    training: int | None = Field(None, description="That version's, until it is deleted.")
    file: str | None = Field(None, description="The name of the imported file or folder.")
    sha256: str | None = Field(None, description="Of that file, or of the names and files in that folder.")
    format: str | None = None
    runs_code: bool = Field(False, description="Whether loading that format can execute code.")


class Failure(Record):
    message: str
    refused: bool


def failure_of(error: Exception) -> dict[str, object]:
    """As a row stores it."""
    return Failure(message=reason_of(error), refused=isinstance(error, Refusal)).model_dump()


class Comparison(Record):
    """A version and an earlier one on the same test rows, less any that the earlier one trained on."""

    version: int
    ours: Scores | None = None
    theirs: Scores | None = None
    problem: str | None = Field(None, description="Why the earlier one cannot be scored on them.")
