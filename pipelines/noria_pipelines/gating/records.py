"""A scene's policy, and what people see of decisions and rollouts."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from noria_components.gating.records import SIGNIFICANCE, Floor, FloorCheck, Paired
from noria_core.database.tables.gating import DecisionKind, RolloutState
from noria_core.paging import Paging
from noria_core.records import Description, Id, Input, Record

_YEAR_S = 365 * 24 * 3600


class Policy(Input):
    significance: float = Field(
        SIGNIFICANCE, ge=0.001, le=0.5, description="How often a version that is no better may pass."
    )
    floors: tuple[Floor, ...] = Field((), max_length=50)
    latency_ms: float = Field(0, ge=0, le=60_000, description="The most CPU time for one row, or 0 for any.")
    approval: bool = Field(False, description="Whether a version that passes waits for a person.")
    calls: int = Field(200, ge=0, le=10**9, description="That the new version must get in each stage.")
    truths: int = Field(50, ge=0, le=10**6, description="Logged rows whose truth must come in each stage.")
    canary_percent: float = Field(10, gt=0, le=100)
    errors_percent: float = Field(1, ge=0, lt=100, description="Of its calls, that may fail.")
    stage_s: float = Field(3600, ge=0, le=_YEAR_S, description="The longest wait for a stage's evidence.")
    watch_s: float = Field(86_400, ge=0, le=_YEAR_S, description="How long it is watched once it is live.")
    unproven: Literal["go-on", "roll-back"] = Field(
        "go-on", description="What follows a stage whose calls or truths did not come in time."
    )


class Remark(Input):
    comment: Description = ""


class Count(Record):
    calls: int = 0
    failed: int = 0

    def __sub__(self, earlier: "Count") -> "Count":
        return Count(calls=self.calls - earlier.calls, failed=self.failed - earlier.failed)


class StandIn(Record):
    """An optimised version beside its source."""

    replaces: int | None = Field(description="Its source, if that is the champion or is live.")
    metric: str | None
    lost: float | None = Field(description="In points. Below 0 is a gain.")
    limit: float
    misses: tuple[str, ...] = Field(description="The limits of its request that its report found broken.")


class Evidence(Record):
    """For the gate's and a rollout's decisions. What was not looked at is left out."""

    rival: int | None = Field(None, description="The version that it was compared with.")
    test: Paired | None = None
    level: float | None = Field(None, description="The p-value below which the test decides.")
    logged_rows: int | None = Field(None, description="How many of the test's rows came from the log.")
    floors: tuple[FloorCheck, ...] = ()
    latency_ms: float | None = None
    stand_in: StandIn | None = None
    calls: Count | None = None
    rival_calls: Count | None = None
    truths: int | None = Field(None, description="Logged rows whose truth came during the stage.")
    uncompared: int | None = Field(
        None, description="More such rows, which the versions were not compared on."
    )
    problem: str | None = Field(None, description="Why they were compared on none of the stage's rows.")
    comment: str | None = None
    policy: Policy | None = None


class Progress(Record):
    """What a rollout remembers from one pass of the chore to the next."""

    evidence: Evidence = Evidence()
    tries: int = 0  # At entering the stage.
    calls_before: tuple[Count, Count] = (Count(), Count())
    cursor: int = 0  # The log's, when the shadow began.
    looks: int = 0
    judged: int = 0  # The true answers that had come by the last look.


class DecisionSearch(Paging):
    version: Id | None = None
    kind: DecisionKind | None = None


class DecisionView(Record):
    id: int
    created_at: datetime
    created_by: str
    kind: DecisionKind
    outcome: str
    version: int | None
    reason: str
    evidence: dict[str, Any]


class RolloutView(Record):
    version: int
    previous: int | None = Field(description="The version that was live when it began.")
    state: RolloutState
    reason: str
    evidence: Evidence = Field(description="Of the stage that it is in, so far.")
    created_at: datetime
    ended_at: datetime | None = Field(description="Null until traffic and the champion alias are settled.")


class GateView(Record):
    policy: Policy
    rollout: RolloutView | None = Field(description="The latest.")
