"""A round of votes: who is given what, and what the votes settle."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from sqlalchemy import Row

from noria_components.labels.answers import dump_answer, load_answer, of_class
from noria_components.labels.dealing import deal
from noria_components.labels.election.agreement import agree, alpha
from noria_components.labels.election.records import Ballot, Outcome
from noria_components.labels.election.settling import elect
from noria_core.database.base import now
from noria_core.database.tables import AssignedItem, Assignment, Handout, Round
from noria_core.states import Gap, HandoutState, ItemState, Origin
from noria_pipelines.labelling.lookup import RULE, Values, Work, change_all


def give_out(work: Work, row: Round | None = None) -> bool:
    """Put the items that are due into this round, or a new one. False if none is."""
    if not (due := work.items(ItemState.DUE)):
        return False
    ruled = list(_rule_votes(work, due))
    covered = {vote["item_id"] for vote in ruled}
    wanted = {item.id: item.wanted or int(not item.rework and item.id not in covered) for item in due}
    offered = {item.id: item.suggestion for item in due if work.plan.prelabel and not item.test}
    handouts = [
        {"item_id": item.id, "person": person, "note": note, "offered": answer}
        for item in due
        for person, (note, answer) in (item.rework or {}).items()
    ]
    handouts += [
        {"item_id": item, "person": person, "offered": offered.get(item)}
        for item, person in _dealt(work, row, wanted)
    ]
    handouts += known_items(work, Counter(one["person"] for one in handouts if one["person"]))
    with work.context.writing() as session:
        work.hand_out(session, row or work.new_round(session, None), [*handouts, *ruled])
        change_all(
            session, AssignedItem, {item: {"state": ItemState.VOTING, "rework": None} for item in wanted}
        )
    return True


def known_items(work: Work, counts: Mapping[str, int]) -> list[Values]:
    """For each person, their share of the known-answer items that they have not had."""
    if not (work.plan.known_share and counts):
        return []
    known, barred = work.items(ItemState.KNOWN), work.barred(None)
    handouts: list[Values] = []
    for person, count in counts.items():
        fresh = [item.id for item in known if person not in barred[item.id]]
        drawn = work.chance.sample(fresh, min(len(fresh), max(1, round(work.plan.known_share * count))))
        handouts += [{"item_id": item, "person": person} for item in drawn]
    return handouts


def settle(work: Work, row: Round) -> None:
    """Every vote of the assignment goes in, because each says something about its annotator's skill."""
    load, votes = cache(load_answer), work.votes()
    known = {str(item.id): load(item.answer) for item in work.items(ItemState.KNOWN)}
    ballots = [
        Ballot(str(item), one.person, load(one.answer)) for item, cast in votes.items() for one in cast
    ]
    outcomes = elect(ballots, work.plan.rule, multiple=work.screen.multiple, known=known)
    next_step, voting = _Next(work, row), work.items(ItemState.VOTING)
    changes = {
        item.id: next_step(item, votes.get(item.id, ()), outcomes.get(str(item.id))) for item in voting
    }
    for old in _open_to_doubt(work):
        change = next_step(old, votes.get(old.id, ()), outcomes.get(str(old.id)))
        if change["state"] is not ItemState.MISSING and (change["state"], change["answer"]) != (
            old.state,
            old.answer,
        ):
            changes[old.id] = change | {"stored_in": None}
    matches = cache(lambda vote, answer: agree(load(vote), answer))
    scored: dict[int, Values] = {}
    for item, cast in votes.items():
        if str(item) in known:
            scored |= {one.id: {"correct": matches(one.answer, known[str(item)])} for one in cast}
        elif item in changes and len(cast) > 1 and (answer := outcomes[str(item)].answer) is not None:
            scored |= {one.id: {"agreed": matches(one.answer, answer)} for one in cast}
    agreement = alpha(
        [one for one in ballots if not one.voter.startswith(RULE)], multiple=work.screen.multiple
    )
    with work.context.writing() as session:
        change_all(session, AssignedItem, changes)
        change_all(session, Handout, scored)
        session.get_one(Assignment, work.id).alpha = agreement
        session.get_one(Round, row.id).settled = True


def accepted(work: Work, first_level: int) -> Values:
    """Where a label goes that has been settled, or has passed the level before `first_level`."""
    level = work.plan.next_level(first_level)
    return {"state": ItemState.DONE if level is None else ItemState.REVIEW, "level": level or 0, "gap": None}


def _open_to_doubt(work: Work) -> list[Row[Any]]:
    """Labels from earlier rounds that no reviewer has had. More is known about their annotators now."""
    place = accepted(work, 0)
    had = {one.item_id for one in work.handouts(Handout.review, Handout.counts)}
    earlier = work.items(place["state"]) if work.plan.most_copies > 1 else []
    return [
        one
        for one in earlier
        if (one.origin, one.level) == (Origin.VOTES, place["level"]) and one.id not in had
    ]


class _Next:
    """What becomes of an item after a round: more votes, a reviewer's decision, a label, or none."""

    def __init__(self, work: Work, row: Round) -> None:
        self._work, self._cut_short, self._over = work, row.cut_short, work.is_over
        self._annotators, self._reviewers = set(work.people(None)), set(work.people(0))
        self._seen, self._involved = work.barred(None), work.barred(0) if self._reviewers else {}
        flags = work.handouts(Handout.round_id == row.id, Handout.state == HandoutState.FLAGGED)
        self._flagged = {one.item_id for one in flags}
        self._dump = cache(dump_answer)

    def __call__(self, item: Row[Any], votes: Sequence[Row[Any]], outcome: Outcome | None) -> Values:
        people, flagged = sum(not vote.person.startswith(RULE) for vote in votes), item.id in self._flagged
        answer = outcome.answer if outcome else None
        label: Values = {
            "answer": None if answer is None else self._dump(answer),
            "confidence": outcome.confidence if outcome and answer is not None else None,
            "origin": Origin.VOTES if people else Origin.RULES,
        }
        can_ask = not self._over and bool(self._reviewers.difference(self._involved.get(item.id, ())))
        if not (flagged and can_ask) and (more := self._more(item, people, outcome)):
            return label | {"state": ItemState.DUE, "wanted": more}
        disputed = outcome is not None and (answer is None or (outcome.wanted > 0 and not outcome.unanimous))
        if can_ask and (disputed or flagged):
            return label | {"state": ItemState.UNDECIDED, "level": 0}
        if answer is not None:
            return label | accepted(self._work, 0)
        gap = Gap.TIE if outcome else Gap.QUESTION if flagged else Gap.NO_VOTE
        return label | {"state": ItemState.MISSING, "gap": gap}

    def _more(self, item: Row[Any], people: int, outcome: Outcome | None) -> int:
        plan = self._work.plan
        short = max(plan.copies, int(outcome is None)) - people
        if self._over or (short > 0 and self._cut_short):
            return 0
        if short <= 0 and outcome and (people or not outcome.unanimous):
            short = min(max(outcome.wanted, int(outcome.answer is None)), plan.most_copies - people)
        return max(0, min(short, len(self._annotators.difference(self._seen.get(item.id, ())))))


def _dealt(work: Work, row: Round | None, wanted: Mapping[int, int]) -> Collection[tuple[int, str | None]]:
    if not work.plan.annotators:
        return [(item, None) for item, count in wanted.items() for _ in range(count)]
    waiting = work.handouts(Handout.round_id == row.id, Handout.state == HandoutState.OPEN) if row else ()
    return deal(
        wanted, work.people(None), work.barred(None), work.chance, Counter(one.person for one in waiting)
    )


def _rule_votes(work: Work, due: Sequence[Row[Any]]) -> Iterator[Values]:
    """Rules vote once on an item, and never on a test item."""
    if not work.plan.rules:
        return
    asked = {one.item_id for one in work.handouts()}
    fresh = [item for item in due if not item.test and item.id not in asked]
    frame = work.content.rows([item.item for item in fresh])
    cast = {"state": HandoutState.ANSWERED, "answered_at": now()}
    for rule in work.plan.rules:
        vote = cast | {"person": f"{RULE}{rule}", "answer": dump_answer(of_class(rule.label))}
        yield from (
            vote | {"item_id": one.id} for one, fires in zip(fresh, rule.fires(frame), strict=True) if fires
        )
