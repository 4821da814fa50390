"""Moving work in mid-round: taking items, reassigning them, and going on when someone leaves."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from sqlalchemy import select

from noria_components.labels.dealing import deal
from noria_core.accounts.permissions import Permission, permissions_of
from noria_core.context import Context, needs
from noria_core.database.tables import Desk, Handout, Membership, Round, User
from noria_core.errors import Conflict, Forbidden, Refusal
from noria_core.states import HandoutState
from noria_pipelines.apart import apart
from noria_pipelines.labelling.lookup import Work, able, assignment_lock, change_all
from noria_pipelines.labelling.plans import Reassignment
from noria_pipelines.labelling.records import Candidate

if TYPE_CHECKING:
    from label_studio_sdk import LabelStudio

TAKEN_AT_ONCE = 50
_OPEN = Handout.state == HandoutState.OPEN


@needs(Permission.ORGANISE)
def candidates(context: Context) -> list[Candidate]:
    """The members who can be given work."""
    members = context.all(context.select(Membership).join(User).where(User.active).order_by(User.name))
    return [
        Candidate(
            username=one.user.username,
            name=one.user.name,
            reviews=Permission.REVIEW in permissions_of(one.role),
        )
        for one in members
        if Permission.LABEL in permissions_of(one.role)
    ]


@needs(Permission.LABEL)
def take_items(context: Context, assignment_id: int) -> int:
    """From an assignment that names no annotators. Returns how many the caller has been given."""
    if Work.of(context, assignment_id).plan.annotators:
        raise Forbidden("This assignment gives its items out itself.")
    return _take(context, assignment_id)


@needs(Permission.ORGANISE)
def reassign(context: Context, assignment_id: int, move: Reassignment) -> int:
    """Returns how many items moved. Answers that were given stay with whoever gave them."""
    open_round(Work.of(context, assignment_id))
    moved = _reassign(context, assignment_id, move)
    context.audit("assignment.reassigned", str(assignment_id), person=move.person, items=moved)
    return moved


def open_round(work: Work) -> Round:
    if (row := work.current_round()) and row.closed_at is None:
        return row
    raise Conflict("This assignment has no open round.")


def awaits_takers(work: Work, row: Round) -> bool:
    """Whether an item waits that nobody has had yet, or that some member still could take."""
    free = select(Handout.item_id).where(Handout.round_id == row.id, Handout.person.is_(None), _OPEN)
    had = select(Handout.item_id).where(Handout.round_id == row.id, Handout.person.is_not(None))
    if work.rows(free.where(Handout.item_id.not_in(had)).limit(1)):
        return True
    waiting = {item for (item,) in work.rows(free)}
    members, barred = {*work.members(), *work.people(None)}, work.barred(None) if waiting else {}
    return any(members - barred[item] for item in waiting)


def leavers(work: Work, row: Round) -> list[Desk]:
    """The unfinished desks of those who may no longer work."""
    desks = work.context.all(
        work.context.select(Desk).filter_by(round_id=row.id).where(Desk.done < Desk.total)
    )
    staying = able(work.context, [desk.person for desk in desks], _permission(row))
    return [desk for desk in desks if desk.person not in staying]


def replace_leavers(work: Work, row: Round, client: "LabelStudio") -> None:
    for desk in leavers(work, row):
        _move(work, desk, client, Reassignment(person=desk.person), leaving=True)


@apart
def _take(context: Context, assignment_id: int) -> int:
    from noria_pipelines.labelling import desks, studio, voting

    with assignment_lock(context, assignment_id), studio.connect(context.settings) as client:
        work = Work.of(context, assignment_id)
        row, barred = open_round(work), work.barred(None)
        free = work.handouts(Handout.round_id == row.id, Handout.person.is_(None), _OPEN)
        # Items that others have begun come first, so that a round cut short has whole elections.
        free.sort(key=lambda one: -len(barred[one.item_id]))
        theirs = {one.item_id: one.id for one in free if context.actor not in barred[one.item_id]}
        taken = list(theirs.values())[:TAKEN_AT_ONCE]
        known = voting.known_items(work, {context.actor: len(taken)} if taken else {})
        with context.writing() as session:
            change_all(session, Handout, {one: {"person": context.actor} for one in taken})
            work.hand_out(session, row, known)
        desks.fill(work, row, client)
    return len(taken) + len(known)


@apart
def _reassign(context: Context, assignment_id: int, move: Reassignment) -> int:
    from noria_pipelines.labelling import desks, studio

    with assignment_lock(context, assignment_id), studio.connect(context.settings) as client:
        work = Work.of(context, assignment_id)
        row = open_round(work)
        desk = context.first(context.select(Desk).filter_by(round_id=row.id, person=move.person))
        if desk is None:
            raise Refusal(f'"{move.person}" has no items in this round.')
        require_able(context, move.to, _permission(row))
        moved = _move(work, desk, client, move, leaving=False)
        desks.fill(work, row, client)
    return moved


def require_able(context: Context, people: Sequence[str], permission: Permission) -> None:
    if unable := sorted(set(people) - set(able(context, people, permission))):
        raise Refusal(f'"{unable[0]}" is not an active member with the permission "{permission}".')


def _permission(row: Round) -> Permission:
    return Permission.LABEL if row.level is None else Permission.REVIEW


def _move(work: Work, desk: Desk, client: "LabelStudio", move: Reassignment, *, leaving: bool) -> int:
    """An item that nobody else can take stays, unless its person is leaving."""
    from noria_pipelines.labelling import desks

    row = desk.round
    desks.read(work, desk, client, whole=True)
    waiting = work.handouts(Handout.round_id == row.id, _OPEN)
    theirs = {one.item_id: one.id for one in reversed(waiting) if one.person == desk.person}
    heirs: dict[int, str | None] = dict.fromkeys(list(theirs.values())[: move.count])
    if move.to or work.plan.annotators or row.level is not None:
        people, load = move.to or work.people(row.level), Counter(one.person for one in waiting)
        dealt = deal(dict.fromkeys(theirs, 1), people, work.barred(row.level), work.chance, load)
        heirs = {theirs[item]: person for item, person in dealt[: move.count]}
    gone = desks.withdraw(work, desk, client, set(theirs.values()) if leaving else set(heirs))
    # What came back to one annotator holds their answer, and the reasons that were meant for them.
    afresh = {one.id: {"offered": None, "note": ""} for one in waiting if one.note and not one.review}
    moved = {one: {"person": person} | afresh.get(one, {}) for one, person in heirs.items()}
    lapsed = {"person": None, "state": HandoutState.LAPSED}
    with work.context.writing() as session:
        change_all(session, Handout, {one: moved.get(one, lapsed) for one in gone})
        stored = session.get_one(Desk, desk.id)
        stored.total -= len(gone)
        stored.done = stored.total if leaving else stored.done
    return len(gone & heirs.keys())
