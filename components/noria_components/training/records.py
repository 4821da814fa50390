"""What a training is asked for and what it reports. This module imports no pandas and no learner."""

from collections.abc import Mapping, Sequence
from enum import StrEnum

from pydantic import Field

from noria_components.features.records import Features
from noria_components.training.measure import signed
from noria_components.training.media_records import ClassScore, Shown
from noria_components.training.options import Options
from noria_components.training.region_records import RegionScores
from noria_components.training.unsupervised_records import AlarmReport, ClusterProfile
from noria_core.errors import Refusal
from noria_core.records import Record

Params = dict[str, bool | int | float | str]
_KEPT_TRIALS = 2


class TrainingSpec(Record):
    target: str | None
    kind: str
    inputs: tuple[str, ...]
    budget_s: float = Field(gt=0, allow_inf_nan=False)
    na: tuple[str, ...] = ()
    sensitive: tuple[str, ...] = Field((), description="Inputs that the published example leaves empty.")
    seed: int = Field(0, ge=0, lt=2**30)
    cache: str | None = Field(None, description="Of embeddings. Leave it out of a job that may change nodes.")
    time: str | None = Field(None, description="Folds follow it. It need not be among the inputs.")
    group: str | None = Field(None, description="The items' `group` follows it already. It is no input.")
    series: str | None = None
    options: Options = Options()
    features: Features | None = Field(None, description="The sets whose columns the table has been given.")
    earlier: dict[str, tuple[Params, ...]] = Field(
        {}, description="Settings to try first, by algorithm. The most promising algorithm leads."
    )

    @property
    def needed_target(self) -> str:
        """For the kinds that cannot do without one."""
        if self.target is None:
            raise Refusal(f"{self.kind} needs a target. Name it with --target.")
        return self.target

    def starts(self, algorithm: str, own: Sequence[Mapping[str, object]]) -> list[Mapping[str, object]]:
        """The settings to enqueue: an earlier search's best, and then the algorithm's own."""
        earlier = self.earlier.get(algorithm, ())
        return [*earlier, *(start for start in own if start not in earlier)]


class TrialState(StrEnum):
    COMPLETE = "complete"
    PRUNED = "pruned"
    FAILED = "failed"


class TrialSummary(Record):
    """A trial that has ended. Its score is its validation loss: a pruned one's from a sample of the rows."""

    number: int
    algorithm: str
    params: Params
    score: float | None
    state: TrialState
    seconds: float
    shard: int = Field(0, description="The one that ran it.")


class Progress(Record):
    elapsed_s: float
    budget_s: float
    metric: str
    trials: tuple[TrialSummary, ...] = Field(description="In the order in which they ended.")
    best: float | None


class Scores(Record):
    metric: str = Field(description="The one among `values` that models are compared by.")
    values: dict[str, float]
    rows: int
    positive: str | None = Field(None, description="Without one, a metric is the mean over the classes.")
    top: float | None = Field(None, description="The k of lift and precision: a count, or a share below 1.")

    @property
    def value(self) -> float:
        return self.values[self.metric]

    @property
    def loss(self) -> float:
        """Lower is better."""
        return signed(self.metric, self.value)


class MemberSummary(Record):
    algorithm: str
    weight: float
    trial: int = 0


class TrainingResult(Record):
    kind: str
    validation_loss: float
    test: Scores
    baseline: Scores = Field(description="The training rows' class shares or mean, on the same test rows.")
    pretrained: Scores | None = Field(None, description="OCR's own reader, where --algorithm left it out.")
    members: tuple[MemberSummary, ...]
    trials: tuple[TrialSummary, ...]
    train_rows: int
    test_rows: int
    unlabelled_rows: int
    seconds: float
    warnings: tuple[str, ...] = ()

    def best_settings(self) -> dict[str, tuple[Params, ...]]:
        """For the `earlier` of the next search."""
        best: dict[str, tuple[Params, ...]] = {}
        complete = (trial for trial in self.trials if trial.state is TrialState.COMPLETE)
        for trial in sorted(complete, key=lambda trial: trial.score or 0):
            best[trial.algorithm] = (*best.get(trial.algorithm, ()), trial.params)[:_KEPT_TRIALS]
        return best


class Confusion(Record):
    classes: tuple[str, ...]
    counts: list[list[int]] = Field(description="A row for each true class, a column for each predicted one.")


class Forecasts(Record):
    """A typical forecast among the test rows, and the mean absolute errors at each step. None is a gap."""

    step: str = Field(description='Its length, such as "1 hour".')
    truth: tuple[float | None, ...] = Field(description="Some steps up to the origin, then those forecast.")
    value: tuple[float, ...]
    lower: tuple[float, ...]
    upper: tuple[float, ...]
    errors: tuple[float | None, ...]
    baseline_errors: tuple[float | None, ...]


class Diagnostics(Record):
    importance: dict[str, float] = Field(description="Each input's share, the largest first.")
    confusion: Confusion | None = None
    residuals: tuple[tuple[float, float], ...] = Field((), description="Predicted, and true minus predicted.")
    clusters: tuple[ClusterProfile, ...] = ()
    alarms: AlarmReport | None = None
    forecasts: Forecasts | None = None
    mistakes: tuple[Shown, ...] = Field((), description="Test files, the worst first.")
    class_scores: tuple[ClassScore, ...] = ()
    regions: RegionScores | None = None
