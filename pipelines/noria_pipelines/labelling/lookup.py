"""An assignment as its steps work on it: the row, its plan, its screen and what has been cast in it."""

import random
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from filelock import FileLock
from sqlalchemy import ColumnExpressionArgument, Row, Select, insert, select, update
from sqlalchemy.orm import Session

from noria_components.labels.own_config import with_names
from noria_components.labels.screens import Screen
from noria_components.labels.tools import tool_config
from noria_core.accounts.permissions import TABLE, Permission, Role, permissions_of
from noria_core.context import Context
from noria_core.database.base import now
from noria_core.database.tables import AssignedItem, Assignment, Handout, Membership, Round, User
from noria_core.states import AssignmentState, HandoutState, ItemState
from noria_pipelines.datasets.lookup import get_version
from noria_pipelines.labelling.plans import Plan
from noria_pipelines.labelling.vocabulary import Vocabulary

if TYPE_CHECKING:
    from noria_pipelines.datasets.content import Content

# No user name holds a colon.
RULE = "rule: "
Values = dict[str, Any]


class Work:
    def __init__(self, context: Context, row: Assignment) -> None:
        self.context, self.row, self.id = context, row, row.id
        self.plan = Plan(**row.plan)
        self.chance = random.Random()

    @classmethod
    def of(cls, context: Context, assignment_id: int) -> "Work":
        return cls(context, context.get(Assignment, assignment_id))

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.context, self.row.category_id)

    @cached_property
    def screen(self) -> Screen:
        """It takes every label, so that a vote for one that has been retired still counts."""
        return self.screen_with(self.vocabulary.names)

    def screen_with(self, labels: Mapping[str, str]) -> Screen:
        if self.plan.tool is None:
            return Screen(with_names(str(self.plan.config), self.vocabulary.names))
        category = self.vocabulary.category
        return Screen(tool_config(self.plan.tool, labels, category is None or category.exclusive))

    @cached_property
    def content(self) -> "Content":
        from noria_pipelines.datasets.versions import load_content

        return load_content(self.context, get_version(self.context, self.row.dataset.code, self.row.version))

    @property
    def is_over(self) -> bool:
        return self.row.ending or (self.plan.ends_at is not None and self.plan.ends_at <= now())

    @property
    def is_early(self) -> bool:
        return self.plan.starts_at is not None and self.plan.starts_at > now() and not self.is_over

    def current_round(self) -> Round | None:
        return self.context.first(self.context.select(Round).filter_by(assignment_id=self.id, settled=False))

    def items(self, *states: ItemState) -> list[Row[Any]]:
        """As plain rows, which load several times faster than objects."""
        query = select(AssignedItem.__table__).filter_by(assignment_id=self.id).order_by(AssignedItem.id)
        return self.rows(query.where(AssignedItem.state.in_(states)) if states else query)

    def handouts(self, *which: ColumnExpressionArgument[bool]) -> list[Row[Any]]:
        query = select(Handout.__table__).filter_by(assignment_id=self.id)
        return self.rows(query.where(*which).order_by(Handout.id))

    def rows(self, query: Select[*tuple[Any, ...]]) -> list[Any]:
        with self.context.reading() as session:
            return list(session.execute(query))

    def votes(self) -> dict[int, list[Row[Any]]]:
        """By item, the votes that count."""
        found = defaultdict(list)
        for vote in self.handouts(~Handout.review, Handout.counts, Handout.state == HandoutState.ANSWERED):
            found[vote.item_id].append(vote)
        return found

    def barred(self, level: int | None) -> dict[int, set[str]]:
        """By item, who cannot have it in a round of this level: nobody judges an item or themselves twice."""
        query = select(Handout.item_id, Handout.person, Handout.counts, Handout.review).where(
            Handout.assignment_id == self.id,
            Handout.state != HandoutState.LAPSED,
            Handout.person.is_not(None),
        )
        found = defaultdict(set)
        for item, person, counts, review in self.rows(query):
            if counts or review != (level is not None):
                found[item].add(person)
        return found

    def people(self, level: int | None) -> list[str]:
        """Those who are named for a round of this level, and still may.

        With no annotators named: those who have come and the workspace's annotators, or else any member.
        """
        if level is not None:
            named = self.plan.reviews[level].reviewers if level < len(self.plan.reviews) else ()
            return able(self.context, named, Permission.REVIEW)
        if self.plan.annotators:
            return able(self.context, self.plan.annotators, Permission.LABEL)
        came = select(Handout.person).filter_by(assignment_id=self.id, review=False).distinct()
        people = {*(one for (one,) in self.rows(came)), *self.members(Role.ANNOTATOR)}
        return able(self.context, people, Permission.LABEL) or self.members()

    def members(self, *roles: Role) -> list[str]:
        """The people who may label. A service account labels only if its program comes by itself."""
        roles = roles or tuple(TABLE[Permission.LABEL][1])
        query = select(User.username).join(Membership).where(Membership.workspace == self.context.workspace)
        return [
            one for (one,) in self.rows(query.where(Membership.role.in_(roles), User.active, ~User.service))
        ]

    @cached_property
    def takes_part(self) -> set[str]:
        """Whether the actor is one who "votes" or "reviews" here, until the assignment has finished."""
        if self.row.state is AssignmentState.FINISHED:
            return set()
        actor, own = self.context.actor, select(Handout.review).filter_by(assignment_id=self.id).distinct()
        parts = {"reviews" if review else "votes" for (review,) in self.rows(own.filter_by(person=actor))}
        parts |= {"votes"} if actor in self.plan.annotators else set()
        return parts | {"reviews" for level in self.plan.reviews if actor in level.reviewers}

    def new_round(self, session: Session, level: int | None) -> Round:
        earlier = session.scalars(select(Round.number).filter_by(assignment_id=self.id)).all()
        row = Round(workspace=self.row.workspace, assignment_id=self.id, number=len(earlier) + 1, level=level)
        session.add(row)
        session.flush()
        return row

    def hand_out(self, session: Session, row: Round, handouts: list[Values]) -> None:
        """In a random order, so that neither its place nor its id tells where an item came from."""
        self.chance.shuffle(handouts)
        shared: Values = {"workspace": row.workspace, "assignment_id": self.id, "round_id": row.id}
        shared |= {"review": row.level is not None, "state": HandoutState.OPEN, "note": ""}
        shared |= dict.fromkeys(("person", "offered", "answer", "answered_at"))
        if handouts:
            session.connection().execute(insert(Handout), [shared | one for one in handouts])


def column_for(work: Work, field: str) -> str:
    return work.plan.column or field if field == "text" else field


def change_all(session: Session, table: type[AssignedItem | Handout], changes: Mapping[int, Values]) -> None:
    """Like changes go together, since each run of them is one statement."""
    if changes:
        rows = ({"id": key, **values} for key, values in changes.items())
        session.execute(update(table), sorted(rows, key=sorted))


def able(context: Context, people: Iterable[str | None], permission: Permission) -> list[str]:
    here = (Membership.user_id == User.id) & (Membership.workspace == context.workspace)
    names = [name for name in people if name]
    query = select(User.username, User.platform_admin, Membership.role).outerjoin(Membership, here)
    with context.reading() as session:
        found = session.execute(query.where(User.username.in_(names), User.active))
        allowed = {name for name, is_admin, role in found if is_admin or permission in permissions_of(role)}
    return [name for name in names if name in allowed]


def assignment_lock(context: Context, assignment_id: int) -> FileLock:
    return context.lock(f"assignment.{assignment_id}")
