"""A round of review: a sample of each annotator's batch, and the items that the votes left undecided."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import Row

from noria_components.labels.answers import load_answer
from noria_components.labels.dealing import deal
from noria_components.labels.inspection import batch_passes, sample, verdict_on, vote_passes
from noria_components.labels.screens import Verdict
from noria_core.database.tables import AssignedItem, Handout, Round
from noria_core.states import Gap, HandoutState, ItemState, Origin
from noria_pipelines.labelling import notices
from noria_pipelines.labelling.lookup import RULE, Values, Work, change_all
from noria_pipelines.labelling.voting import accepted

# After this many returns, a reviewer decides the item.
MAX_RETURNS = 3
# The batches that are no annotator's. No user name holds a space.
MODEL, CORRECTIONS = "the model", "earlier reviews"
Votes = Mapping[int, Sequence[Row[Any]]]
_NOTES = {
    "en": (
        "The votes did not settle this item.",
        "Sent back: your batch did not pass.",
        "Rejected.",
        "Corrected.",
    ),
    "zh-Hans": ("投票未能确定此样本。", "已退回：该批次未通过验收。", "已驳回。", "已修正。"),
}


def give_out(work: Work) -> bool:
    """Open the lowest level that has anything waiting. False if none has."""
    if not (waiting := work.items(ItemState.REVIEW, ItemState.UNDECIDED)):
        return False
    level = min(item.level for item in waiting)
    items = {item.id: item for item in waiting if item.level == level}
    if _waive(work, level, items.values()):
        return True
    reviewers, barred = work.people(level), work.barred(level)
    reviewable = {item for item in items if set(reviewers) - barred[item]}
    batches = _batches(items.values(), work.votes())
    undecided = {item.id for item in items.values() if item.state is ItemState.UNDECIDED}
    rate = work.plan.reviews[level].sampling_rate if reviewers else 0
    last = {one.item_id: one.verdict for one in work.handouts(Handout.verdict.is_not(None))}
    # What was rejected could come back unchanged, so it is looked at again beside the new sample.
    rejected = {item for item in items if last.get(item) == Verdict.REJECT}
    drawn = sample(batches, rate, reviewable, work.chance) | ((undecided | rejected) & reviewable)
    stuck = items.keys() - drawn - {item for batch in batches.values() if drawn & batch for item in batch}
    notes = dict.fromkeys(undecided, _NOTES[work.plan.language][0])
    for flag in work.handouts(Handout.counts, Handout.state == HandoutState.FLAGGED) if undecided else ():
        notes |= {flag.item_id: f"{notes[flag.item_id]}\n{flag.comment}"} if flag.item_id in notes else {}
    handouts = [
        {"item_id": item, "person": person, "offered": items[item].answer, "note": notes.get(item, "")}
        for item, person in deal(dict.fromkeys(drawn, 1), reviewers, barred, work.chance)
    ]
    with work.context.writing() as session:
        change_all(session, AssignedItem, {item: _missing(Gap.NO_REVIEWER) for item in stuck})
        if handouts:
            work.hand_out(session, work.new_round(session, level), handouts)
    return True


def _waive(work: Work, level: int, items: Iterable[Row[Any]]) -> bool:
    """Let labels past a level that has been removed, or that no longer samples."""
    if work.plan.next_level(level) == level:
        return False
    onward = {item.id: accepted(work, level) for item in items if item.state is ItemState.REVIEW}
    with work.context.writing() as session:
        change_all(session, AssignedItem, onward)
    return bool(onward)


def settle(work: Work, row: Round) -> None:
    inspection = _Inspection(work, row)
    with work.context.writing() as session:
        change_all(session, AssignedItem, inspection.item_changes)
        change_all(session, Handout, inspection.handout_changes)
        stored = session.get_one(Round, row.id)
        stored.settled, stored.batches = True, inspection.batches
        for person, batch in inspection.batches.items():
            if not batch["passed"] and person in inspection.annotators:
                message = (
                    f"Your batch came back: {batch['accepted']} of {batch['sampled']} sampled items passed."
                )
                notices.add(session, work, person, message)


class _Inspection:
    def __init__(self, work: Work, row: Round) -> None:
        self._work, self._level, self._votes = work, int(row.level or 0), work.votes()
        waiting = work.items(ItemState.REVIEW, ItemState.UNDECIDED)
        self._items = {item.id: item for item in waiting if item.level == self._level}
        self.annotators = set(work.people(None))
        self.handout_changes: dict[int, Values] = defaultdict(dict)
        self._reviews = dict(self._read_reviews(row))
        self._unreviewed = {
            one.item_id for one in work.handouts(Handout.round_id == row.id)
        } - self._reviews.keys()
        self._earlier = defaultdict(list)
        for one in work.handouts(Handout.counts, Handout.review):
            self._earlier[one.item_id].append(one.id)
        batches = _batches(self._items.values(), self._votes)
        self.batches = {who: result for who, batch in batches.items() if (result := self._judge(who, batch))}
        self.item_changes = {item.id: change for item in self._items.values() if (change := self._next(item))}

    def _read_reviews(self, row: Round) -> Iterable[tuple[int, tuple[Verdict, Row[Any]]]]:
        for one in self._work.handouts(Handout.round_id == row.id, Handout.state == HandoutState.ANSWERED):
            offered, given = (
                None if text is None else load_answer(text) for text in (one.offered, one.answer)
            )
            verdict = verdict_on(offered, given, Verdict(one.verdict))
            self.handout_changes[one.id] = {"verdict": verdict}
            if verdict and one.item_id in self._items:
                yield one.item_id, (verdict, one)

    def _judge(self, who: str, batch: set[int]) -> Values | None:
        results = []
        for item in batch & self._reviews.keys():
            (verdict, review), label = self._reviews[item], load_answer(self._items[item].answer)
            vote = next((one for one in self._votes.get(item, ()) if one.person == who), None)
            corrected = review.answer and load_answer(review.answer)
            result = vote_passes(load_answer(vote.answer) if vote else label, label, verdict, corrected)
            if result is not None:
                results.append(result)
                if vote:
                    self.handout_changes[vote.id] |= {"sampled": True, "correct": result}
        passed = batch_passes(
            results, len(batch & self._unreviewed), self._work.plan.reviews[self._level].pass_rate
        )
        if passed is None:
            return None
        return {"items": len(batch), "sampled": len(results), "accepted": sum(results), "passed": passed}

    def _next(self, item: Row[Any]) -> Values | None:
        """None leaves it for another round of this level."""
        verdict, review = self._reviews.get(item.id, (None, None))
        onward = accepted(self._work, self._level + 1)
        if review and verdict is not Verdict.REJECT:
            origin = Origin.REVIEW if verdict is Verdict.CORRECT else item.origin
            onward |= {"answer": review.answer, "confidence": 1.0, "origin": origin}
        if item.state is ItemState.UNDECIDED:
            return _missing(Gap.REJECTED) if verdict is Verdict.REJECT else onward if verdict else None
        authors = _authors(item, self._votes)
        failed = {who for who in authors if not self.batches.get(who, {"passed": True})["passed"]}
        # What a reviewer has seen and settled needs no second try from a machine.
        if verdict is Verdict.REJECT or (failed and (verdict is None or failed & self.annotators)):
            return self._send_back(item, failed, verdict, review)
        return onward if verdict or authors & self.batches.keys() else None

    def _send_back(
        self, item: Row[Any], failed: set[str], verdict: Verdict | None, review: Row[Any] | None
    ) -> Values:
        for handout in self._earlier[item.id]:
            self.handout_changes[handout]["counts"] = False
        if item.returns >= MAX_RETURNS:
            return {"state": ItemState.UNDECIDED, "level": 0}
        cleared: Values = {"returns": item.returns + 1, "level": 0, "answer": None, "confidence": None}
        if item.origin == Origin.MODEL:
            return cleared | {"state": ItemState.POOL}
        _, returned, rejected, corrected = _NOTES[self._work.plan.language]
        said = {Verdict.REJECT: rejected, Verdict.CORRECT: corrected}.get(verdict or Verdict.ACCEPT, "")
        rework, everyone = {}, verdict is Verdict.REJECT or CORRECTIONS in failed
        for vote in self._votes.get(item.id, ()):
            if everyone or vote.person in failed:
                self.handout_changes[vote.id] |= {"counts": False, "returned": True}
                lines = (
                    returned if vote.person in failed else "",
                    f"{said} {review.comment if review else ''}",
                )
                start = review.answer if review and verdict is Verdict.CORRECT else vote.answer
                rework[vote.person] = ("\n".join(filter(None, map(str.strip, lines))), start)
        rework = {person: note for person, note in rework.items() if not person.startswith(RULE)}
        return cleared | {"state": ItemState.DUE, "wanted": 0, "rework": rework or None}


def _authors(item: Row[Any], votes: Votes) -> set[str]:
    others = {Origin.MODEL: MODEL, Origin.REVIEW: CORRECTIONS}
    return {others[item.origin]} if item.origin in others else {one.person for one in votes.get(item.id, ())}


def _batches(items: Iterable[Row[Any]], votes: Votes) -> dict[str, set[int]]:
    batches = defaultdict(set)
    for item in items:
        for author in _authors(item, votes) if item.state is ItemState.REVIEW else ():
            batches[author].add(item.id)
    return batches


def _missing(gap: Gap) -> Values:
    return {"state": ItemState.MISSING, "gap": gap}
