"""What is shown about labelling."""

from datetime import datetime

from pydantic import Field

from noria_components.labels.answers import Answer
from noria_core.records import Record
from noria_core.states import AssignmentState, HandoutState, ItemState
from noria_pipelines.labelling.plans import Plan


class ProjectView(Record):
    code: str
    name: str
    business: str
    description: str
    assignments: int
    created_by: str
    created_at: datetime


class AssignmentView(Record):
    id: int
    name: str
    project: str
    project_name: str
    dataset: str
    state: AssignmentState
    url: str = Field(description="Its page in the portal.")
    items: int = Field(description="Those that are asked for. Known answers and unpicked ones are not.")
    items_done: int
    counts: dict[ItemState, int]
    answers: int = Field(description="Votes and reviews so far.")
    copies: int
    ends_at: datetime | None
    created_by: str
    created_at: datetime


class BatchView(Record):
    items: int
    sampled: int
    accepted: int
    passed: bool


class RoundView(Record):
    number: int
    level: int | None = Field(description="Of review, from 1. A round of votes has none.")
    created_at: datetime
    closed_at: datetime | None
    total: int
    answered: int
    batches: dict[str, BatchView]
    version: int | None = Field(description="The dataset version that its accepted labels made.")


class SelectionView(Record):
    trained_on: int
    accuracy: float | None
    test_items: int
    picked: int
    accepted: int
    stop: str | None


class PersonView(Record):
    person: str
    waiting: int
    done: int
    skipped: int
    reviewed: int
    checked: int = Field(description="Votes that met a known answer or a review.")
    accuracy: float | None = Field(description="On those.")
    agreement: float | None = Field(description="With the label that the election settled.")
    seconds_each: float | None


class AssignmentDetail(AssignmentView):
    plan: Plan
    category: str | None
    labels: dict[str, str] = Field(description="Names by code.")
    failure: str | None
    airflow_url: str | None
    alpha: float | None = Field(description="Krippendorff's.")
    gaps: dict[str, int] = Field(description="The items without a label, by cause.")
    rounds: tuple[RoundView, ...]
    selections: tuple[SelectionView, ...]
    people: tuple[PersonView, ...]

    @property
    def open_round(self) -> RoundView | None:
        return next((one for one in self.rounds if one.closed_at is None), None)


class ItemView(Record):
    item: str
    assignment: int
    state: ItemState
    gap: str | None
    answer: Answer | None
    suggestion: Answer | None
    confidence: float | None
    origin: str | None
    version: int | None


class HandoutView(Record):
    id: int
    item: str
    round: int
    person: str | None = Field(description="Hidden from a reviewer until the assignment has finished.")
    review: bool
    state: HandoutState
    answer: Answer | None
    verdict: str | None
    comment: str
    reply: str | None
    counts: bool
    seconds: float
    answered_at: datetime | None


class ItemHistory(ItemView):
    assignment_name: str
    handouts: tuple[HandoutView, ...]


class WorkView(Record):
    """A round in which the caller has items, or can take some."""

    assignment: int
    name: str
    instructions: str
    round: int
    review: bool
    total: int
    done: int
    to_take: int
    ends_at: datetime | None
    studio_project: int | None
    url: str | None


class NoticeView(Record):
    assignment: str
    message: str
    created_at: datetime


class Candidate(Record):
    username: str
    name: str
    reviews: bool


class Count(Record):
    items: int
