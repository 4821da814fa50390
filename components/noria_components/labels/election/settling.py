"""An election: from ballots to each item's label, and to the votes that it still needs."""

from collections.abc import Collection, Mapping, Sequence
from types import MappingProxyType

from noria_components.labels.answers import Answer, Shape
from noria_components.labels.election.agreement import agree
from noria_components.labels.election.ballots import Field, by_item, fields_of, marks_in
from noria_components.labels.election.polls import Paper, Part, poll_classes, poll_marks
from noria_components.labels.election.questions import KNOWN
from noria_components.labels.election.records import Ballot, Outcome, Rule

DECIDED = 0.95
_NONE_KNOWN: Mapping[str, Answer] = MappingProxyType({})


def elect(
    ballots: Sequence[Ballot],
    rule: Rule = Rule.DAWID_SKENE,
    *,
    multiple: Collection[str] = (),
    known: Mapping[str, Answer] = _NONE_KNOWN,
) -> dict[str, Outcome]:
    """Settle every item that has a ballot.

    `multiple` names the controls whose classes do not exclude each other. An item in `known` keeps its
    known answer, and shows how skilled its voters are.
    """
    items = by_item(ballots)
    papers = [votes | {KNOWN: known[item]} if item in known else votes for item, votes in items.items()]
    fields = fields_of(answer for paper in papers for answer in paper.values()) or [("", Shape.CLASS)]
    polls = [
        _poll(field, papers if len(fields) == 1 else _narrowed(papers, field), rule, multiple)
        for field in fields
    ]
    return {
        item: Outcome(known[item], 1.0, 0, _unanimous(votes)) if item in known else _outcome(votes, parts)
        for (item, votes), *parts in zip(items.items(), *polls, strict=True)
    }


def _narrowed(papers: Sequence[Paper], field: Field) -> list[Paper]:
    return [{voter: marks_in(answer, field) for voter, answer in paper.items()} for paper in papers]


def _poll(field: Field, papers: Sequence[Paper], rule: Rule, multiple: Collection[str]) -> list[Part]:
    control, shape = field
    if shape is Shape.CLASS and control not in multiple:
        return poll_classes(papers, rule)
    return poll_marks(shape, papers, rule)


def _outcome(votes: Paper, parts: Sequence[Part]) -> Outcome:
    """An answer is as sure as its weakest part, and a tie in any part leaves it unsettled."""
    verdicts = [verdict for part in parts for verdict in part.verdicts]
    confidence = min(verdict.confidence for verdict in verdicts)
    if any(verdict.tied for verdict in verdicts):
        return Outcome(None, min(confidence, 0.5), _more_votes(len(votes)), _unanimous(votes))
    answer = tuple(mark for part in parts for mark in part.marks)
    wanted = 0 if confidence >= DECIDED else _more_votes(len(votes))
    return Outcome(answer, confidence, wanted, _unanimous(votes))


def _more_votes(cast: int) -> int:
    """Nearly doubling (3, 5, 9, 17) keeps the rounds few, and the total odd."""
    return cast - 1 if cast > 2 else cast


def _unanimous(votes: Paper) -> bool:
    first, *others = votes.values()
    return all(agree(first, other) for other in others)
