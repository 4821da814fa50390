"""Ballots, put into an order that does not depend on how they arrived."""

from collections import defaultdict
from collections.abc import Iterable

from noria_components.labels.answers import Answer, Shape
from noria_components.labels.election.records import Ballot

Field = tuple[str, Shape]


def by_item(ballots: Iterable[Ballot]) -> dict[str, dict[str, Answer]]:
    """Each item's answers by voter. Of two by one voter, the last counts."""
    items: dict[str, dict[str, Answer]] = defaultdict(dict)
    for ballot in ballots:
        items[ballot.item][ballot.voter] = ballot.answer
    return {item: dict(sorted(items[item].items())) for item in sorted(items)}


def fields_of(answers: Iterable[Answer]) -> list[Field]:
    return sorted({(mark.control, mark.shape) for answer in answers for mark in answer})


def marks_in(answer: Answer, field: Field) -> Answer:
    return tuple(mark for mark in answer if (mark.control, mark.shape) == field)
