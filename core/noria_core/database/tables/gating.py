"""Each scene's policy for its gate, the decisions about its versions, and their rollouts."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from noria_core.database.base import Owned, table_args
from noria_core.database.tables.models import Training


class DecisionKind(StrEnum):
    GATE = "gate"
    APPROVAL = "approval"
    ROLLOUT = "rollout"
    LOOP = "loop"


class RolloutState(StrEnum):
    WAITING = "waiting"  # For a person's approval.
    SHADOW = "shadow"
    CANARY = "canary"
    FULL = "full"  # Live, and watched.
    DONE = "done"
    ROLLED_BACK = "rolled-back"
    REJECTED = "rejected"
    ENDED = "ended"  # A person or a later version took over.


class GatePolicy(Owned):
    __tablename__ = "gate_policies"
    __table_args__ = table_args(UniqueConstraint("scene_id"))

    scene_id: Mapped[int] = mapped_column(ForeignKey("scenes.id", ondelete="CASCADE"))
    policy: Mapped[dict[str, Any]]


class Decision(Owned):
    """It outlives the version that it is about."""

    __tablename__ = "decisions"
    __table_args__ = table_args()

    scene_id: Mapped[int] = mapped_column(ForeignKey("scenes.id", ondelete="CASCADE"), index=True)
    created_by: Mapped[str]
    kind: Mapped[DecisionKind]
    outcome: Mapped[str]
    version: Mapped[int | None]
    reason: Mapped[str]
    evidence: Mapped[dict[str, Any]]


class Rollout(Owned):
    """A state is stored first and carried out afterwards, so that a restart finds what is left to do."""

    __tablename__ = "rollouts"
    __table_args__ = table_args(UniqueConstraint("training_id"))

    scene_id: Mapped[int] = mapped_column(ForeignKey("scenes.id", ondelete="CASCADE"), index=True)
    training_id: Mapped[int] = mapped_column(ForeignKey("trainings.id", ondelete="CASCADE"))
    version: Mapped[int]
    # The version that was live when it began.
    previous: Mapped[int | None]
    # If not, it only waits for approval.
    staged: Mapped[bool]
    state: Mapped[RolloutState]
    # Null again once an ending has taken the version's calls back.
    earlier_state: Mapped[RolloutState | None]
    reason: Mapped[str]
    # Null until the stage has been carried out.
    since: Mapped[datetime | None]
    progress: Mapped[dict[str, Any]] = mapped_column(default=dict)
    # Null until the last state has been carried out.
    ended_at: Mapped[datetime | None] = mapped_column(index=True)

    training: Mapped[Training] = relationship(lazy="selectin")
