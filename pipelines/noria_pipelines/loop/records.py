"""What a loop is asked for, and what is shown of it and of its cycles."""

from datetime import datetime
from enum import StrEnum
from typing import Literal

from pydantic import Field

from noria_core.database.tables.loops import CycleState, Trigger
from noria_core.records import Input, Record
from noria_core.timetables import Cron, TimeZone
from noria_pipelines.labelling.plans import MAX_COPIES
from noria_pipelines.runs.records import MAX_BUDGET_S

# No user name holds a colon, so the loop knows its own dataset versions by this.
ACTOR = "noria:loop"
ALARMS = (Trigger.DRIFT, Trigger.ACCURACY)
_HOURS_A_YEAR = 8760

_ENDINGS = (CycleState.STOPPED, CycleState.FAILED)
MOVES: dict[CycleState, tuple[CycleState, ...]] = {
    CycleState.ASKING: (CycleState.GATHERING, *_ENDINGS),
    CycleState.GATHERING: (CycleState.LABELLING, CycleState.TRAINING, CycleState.SKIPPED, *_ENDINGS),
    CycleState.LABELLING: (CycleState.TRAINING, CycleState.SKIPPED, *_ENDINGS),
    CycleState.TRAINING: (CycleState.ROLLING_OUT, CycleState.NOT_PROMOTED, *_ENDINGS),
    CycleState.ROLLING_OUT: (CycleState.PROMOTED, CycleState.NOT_PROMOTED, CycleState.ROLLED_BACK, *_ENDINGS),
}


class Mode(StrEnum):
    OFF = "off"
    ASK = "ask"
    AUTOMATIC = "automatic"


class LoopSettings(Input):
    mode: Mode = Mode.OFF
    on: tuple[Literal["drift", "accuracy", "data"], ...] = Field(
        ("drift", "accuracy", "data"), max_length=3, description="What starts a cycle, beside the timetable."
    )
    cron: Cron | None = Field(None, description="The timetable, such as 0 3 * * 1.")
    timezone: TimeZone = Field("UTC", description="Of the timetable.")
    cool_down_hours: float = Field(
        24, ge=0, le=_HOURS_A_YEAR, description="From one cycle's end to the next."
    )
    labels: int = Field(100, ge=0, le=5000, description="The most logged inputs that a cycle has labelled.")
    votes: int = Field(1, ge=1, le=MAX_COPIES, description="How many people vote on each.")
    label_hours: float = Field(72, gt=0, le=_HOURS_A_YEAR, description="How long a cycle waits for votes.")
    budget: float | None = Field(None, ge=1, le=MAX_BUDGET_S, description="By default, the live version's.")


class Gathered(Record):
    """What a cycle has made of the log. It is a decision's evidence, so it holds no cell."""

    data: int = Field(description="The id of the dataset version to go on with.")
    with_truth: int = Field(0, description="Logged rows whose truth was added or corrected.")
    asked: int = Field(0, description="Logged rows for people to label.")
    left_out: int = Field(0, description="Logged rows that break a critical rule of the contract.")
    unsent: tuple[str, ...] = Field((), description="Columns that callers do not send.")


class CycleView(Record):
    id: int
    trigger: Trigger
    state: CycleState
    reason: str = Field(description="Why it is in this state.")
    assignment: int | None
    training: int | None
    version: int | None = Field(description="The model version that it made.")
    created_at: datetime
    ended_at: datetime | None


class LoopView(Record):
    settings: LoopSettings
    dataset: str | None = Field(description="That of the live version.")
    cycle: CycleView | None = Field(description="The latest.")
    woken_by: Trigger | None = Field(description="What is waiting to start the next cycle.")
    resting_until: datetime | None = Field(description="The end of the cool-down, while it lasts.")
    url: str | None = Field(description="Its DAG in Airflow, if it has one.")
