"""Where a training stands, as the pages, the API and the CLI show it."""

from datetime import datetime
from typing import ClassVar

from pydantic import Field

from noria_components.optimising.records import MigrationProgress, MigrationReport
from noria_components.tables.schema import Problem
from noria_components.training.options import Options
from noria_components.training.records import Progress, Scores, TrainingResult
from noria_core.jobs.records import JobStatus
from noria_core.records import Record
from noria_core.states import Made, Move, TrainingState
from noria_pipelines.labelling.records import AssignmentView
from noria_pipelines.market.records import ListingView
from noria_pipelines.runs.records import Failure, Source, Verdict

STEPS = ("ingest", "validate", "label", "training_job", "train", "register", "gate", "publish")
MIGRATION_STEPS = ("prepare", "convert", "register", "gate", "publish")


class DataView(Record):
    dataset: str
    version: int
    rows: int
    labelled: int


class TrainingView(Record):
    """Each part is null until the step that makes it has run."""

    FROM_ROW: ClassVar = (
        "id",
        "dag_run_id",
        "made",
        "state",
        "created_by",
        "created_at",
        "ended_at",
        "scores",
        "verdict",
    )

    id: int
    dag_run_id: str
    made: Made
    source: Source | None
    state: TrainingState
    moves: tuple[Move, ...] = Field(description="What you may do with it now.")
    created_by: str
    created_at: datetime
    ended_at: datetime | None
    scene: str | None
    scene_name: str | None
    model: str | None = Field(description="The scene's name at the gateway.")
    data: DataView | None
    searched: float | None = Field(description="The share of the budget or work done, while it runs.")
    version: int | None
    live: bool = Field(description="Whether its version is the published one.")
    scores: Scores | None
    verdict: Verdict | None
    failure: Failure | None


class TrainingStatus(TrainingView):
    url: str | None = Field(description="Its run in Airflow.")
    steps: dict[str, str | None] = Field(description="Each step's state in Airflow.")
    options: Options
    notes: tuple[Problem, ...]
    assignment: AssignmentView | None
    job: JobStatus | None
    progress: Progress | None
    migration: MigrationProgress | None = Field(description="The progress of an import or an optimisation.")
    result: TrainingResult | None
    report: MigrationReport | None
    listing: ListingView | None

    @property
    def ended(self) -> bool:
        return self.state is not TrainingState.TRAINING

    def shown_steps(self) -> dict[str, str | None]:
        """Preparing the job counts as part of training."""
        steps = dict(self.steps)
        if (preparing := steps.pop("training_job", "success")) != "success":
            steps["train"] = preparing
        return steps
