"""Where a run stands, as the API and the CLI show it."""

from typing import Literal

from noria_components.tables.schema import Problem
from noria_components.training.records import Progress, TrainingResult
from noria_core.jobs.records import JobStatus
from noria_core.records import Record
from noria_pipelines.labelling.records import RoundStatus
from noria_pipelines.market.records import ListingView
from noria_pipelines.runs.records import Failure, Verdict

STEPS = ("ingest", "validate", "label", "training_job", "train", "register", "gate", "publish")
RunState = Literal["queued", "running", "success", "failed"]


class DataView(Record):
    dataset: str
    version: int
    rows: int
    labelled: int


class RunStatus(Record):
    """Each part is null until the step that makes it has run."""

    dag_run_id: str
    url: str
    state: RunState
    steps: dict[str, str | None]
    notes: tuple[Problem, ...] = ()
    model: str | None = None
    ingested: DataView | None = None
    round: RoundStatus | None = None
    job: JobStatus | None = None
    progress: Progress | None = None
    result: TrainingResult | None = None
    version: int | None = None
    verdict: Verdict | None = None
    listing: ListingView | None = None
    failure: Failure | None = None

    @property
    def ended(self) -> bool:
        return self.state in ("success", "failed")
