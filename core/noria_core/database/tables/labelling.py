"""Projects and assignments, their items and rounds, and every vote and review. Answers are JSON text."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from noria_core.database.base import Owned, table_args
from noria_core.database.tables.datasets import Dataset
from noria_core.states import AssignmentState, HandoutState, ItemState


class Project(Owned):
    __tablename__ = "projects"
    __table_args__ = table_args(UniqueConstraint("workspace", "code"))

    code: Mapped[str]
    name: Mapped[str]
    business: Mapped[str] = mapped_column(default="")
    description: Mapped[str] = mapped_column(default="")
    created_by: Mapped[str]


class Assignment(Owned):
    __tablename__ = "assignments"
    __table_args__ = table_args()

    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), index=True)
    dataset_id: Mapped[int] = mapped_column(ForeignKey("datasets.id"), index=True)
    # The number of the dataset version that its items came from last.
    version: Mapped[int]
    category_id: Mapped[int | None] = mapped_column(ForeignKey("catalogue.id"))
    plan: Mapped[dict[str, Any]]
    state: Mapped[AssignmentState] = mapped_column(default=AssignmentState.PENDING)
    ending: Mapped[bool] = mapped_column(default=False)
    reminded_at: Mapped[datetime | None]
    # The run that takes it from round to round: of `annotation_rounds`, or a training's.
    dag_id: Mapped[str | None]
    dag_run_id: Mapped[str | None]
    failure: Mapped[str | None]
    # What each quick training between rounds found.
    selections: Mapped[list[Any]] = mapped_column(default=list)
    alpha: Mapped[float | None]
    created_by: Mapped[str]

    project: Mapped[Project] = relationship(lazy="joined")
    dataset: Mapped[Dataset] = relationship(lazy="joined")


class AssignedItem(Owned):
    __tablename__ = "assigned_items"
    __table_args__ = table_args(
        UniqueConstraint("assignment_id", "item"), Index(None, "assignment_id", "state"), Index(None, "item")
    )

    assignment_id: Mapped[int] = mapped_column(ForeignKey("assignments.id"))
    item: Mapped[str]
    test: Mapped[bool]
    state: Mapped[ItemState]
    # The votes to ask for in the next round, beside those of the people who must redo it.
    wanted: Mapped[int] = mapped_column(default=0)
    # By person: why it came back to them, and the answer to start from.
    rework: Mapped[dict[str, Any] | None]
    returns: Mapped[int] = mapped_column(default=0)
    level: Mapped[int] = mapped_column(default=0)
    suggestion: Mapped[str | None]
    answer: Mapped[str | None]
    confidence: Mapped[float | None]
    origin: Mapped[str | None]
    # Why it has no label.
    gap: Mapped[str | None]
    # The number of the dataset version that its label went into.
    stored_in: Mapped[int | None]


class Round(Owned):
    __tablename__ = "rounds"
    __table_args__ = table_args(UniqueConstraint("assignment_id", "number"))

    assignment_id: Mapped[int] = mapped_column(ForeignKey("assignments.id"))
    number: Mapped[int]
    # The level of review, from 0. A round of votes has none.
    level: Mapped[int | None]
    closed_at: Mapped[datetime | None]
    cut_short: Mapped[bool] = mapped_column(default=False)
    settled: Mapped[bool] = mapped_column(default=False)
    # By annotator, how their batch did in a review.
    batches: Mapped[dict[str, Any]] = mapped_column(default=dict)
    version: Mapped[int | None]
    # The labels and the instructions that its desks show.
    appearance: Mapped[dict[str, Any]] = mapped_column(default=dict)


class Desk(Owned):
    """One person's share of a round. It is a Label Studio project that nobody else can open."""

    __tablename__ = "desks"
    __table_args__ = table_args(UniqueConstraint("round_id", "person"), Index(None, "person"))

    round_id: Mapped[int] = mapped_column(ForeignKey("rounds.id"))
    person: Mapped[str]
    studio_id: Mapped[int | None]
    # Whether the project holds every handout of the desk.
    filled: Mapped[bool] = mapped_column(default=False)
    total: Mapped[int] = mapped_column(default=0)
    done: Mapped[int] = mapped_column(default=0)
    # Label Studio's own time of the last change that has been read.
    read_until: Mapped[datetime | None]

    round: Mapped[Round] = relationship(lazy="joined")


class Handout(Owned):
    """One item given to one person and, once answered, their vote or review. With no person it waits."""

    __tablename__ = "handouts"
    __table_args__ = table_args(Index(None, "round_id", "person"))

    assignment_id: Mapped[int] = mapped_column(ForeignKey("assignments.id"), index=True)
    round_id: Mapped[int] = mapped_column(ForeignKey("rounds.id"))
    item_id: Mapped[int] = mapped_column(ForeignKey("assigned_items.id"), index=True)
    person: Mapped[str | None]
    review: Mapped[bool] = mapped_column(default=False)
    state: Mapped[HandoutState] = mapped_column(default=HandoutState.OPEN)
    offered: Mapped[str | None]
    note: Mapped[str] = mapped_column(default="")
    answer: Mapped[str | None]
    verdict: Mapped[str | None]
    comment: Mapped[str] = mapped_column(default="")
    reply: Mapped[str | None]
    seconds: Mapped[float] = mapped_column(default=0.0)
    answered_at: Mapped[datetime | None]
    # False once the item has been sent back or reopened.
    counts: Mapped[bool] = mapped_column(default=True)
    sampled: Mapped[bool] = mapped_column(default=False)
    returned: Mapped[bool] = mapped_column(default=False)
    # Against a known answer or a review; and against the election.
    correct: Mapped[bool | None]
    agreed: Mapped[bool | None]


class Notice(Owned):
    __tablename__ = "notices"
    __table_args__ = table_args(Index(None, "person"))

    assignment_id: Mapped[int] = mapped_column(ForeignKey("assignments.id"), index=True)
    person: Mapped[str]
    message: Mapped[str]
