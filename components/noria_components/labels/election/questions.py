"""Every shape is settled by questions that take one choice each: which class, is there a box, which word."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.intp]
Floats = NDArray[np.float64]
# From voter to choice.
Question = Mapping[str, Hashable]
# A known answer is matched and aligned like any vote, under a name that no voter can have.
KNOWN = "\0known"
# Beyond this many pairs of a vote and a choice, a question's unchosen choices are weighed as one.
_DENSE_PAIRS = 1_000_000


@dataclass(frozen=True)
class Sheet:
    """Questions as arrays with an entry for each vote, in order of question. `truth` is -1 where unknown."""

    question: Ints
    voter: Ints
    choice: Ints
    truth: Ints
    voters: list[str]
    choices: list[Hashable]

    @cached_property
    def turnout(self) -> Ints:
        return np.bincount(self.question)

    @cached_property
    def checkable(self) -> NDArray[np.bool_]:
        """A lone vote on a question with no known answer says nothing about its voter."""
        return (self.turnout > 1) | (self.truth >= 0)


@dataclass(frozen=True)
class Candidates:
    """The choices in the running on each question, and each pair of a vote and one of its candidates."""

    question: Ints
    choice: Ints
    first: Ints
    of_vote: Ints
    votes: Ints
    pair_vote: Ints
    pair_candidate: Ints


def sheet_of(questions: Sequence[Question]) -> Sheet:
    voters: dict[str, int] = {KNOWN: 0}
    choices: dict[Hashable, int] = {}
    question = np.repeat(np.arange(len(questions)), [len(votes) for votes in questions])
    voter = np.array([voters.setdefault(name, len(voters)) for votes in questions for name in votes])
    choice = np.array(
        [choices.setdefault(made, len(choices)) for votes in questions for made in votes.values()]
    )
    cast = voter > 0
    truth = np.full(len(questions), -1)
    truth[question[~cast]] = choice[~cast]
    return Sheet(question[cast], voter[cast] - 1, choice[cast], truth, list(voters)[1:], list(choices))


def candidates_of(sheet: Sheet, every_choice: bool) -> Candidates:
    questions, width = len(sheet.truth), len(sheet.choices)
    voted = sheet.question * width + sheet.choice
    if every_choice and len(voted) * width <= _DENSE_PAIRS:
        keys = np.arange(questions * width)
    else:
        known = np.flatnonzero(sheet.truth >= 0)
        keys = np.union1d(voted, known * width + sheet.truth[known])
    question, choice = np.divmod(keys, width)
    first = np.searchsorted(question, np.arange(questions))
    of_vote = np.searchsorted(keys, voted)
    spread = np.bincount(question)[sheet.question]
    pair_vote = np.repeat(np.arange(len(voted)), spread)
    offset = first[sheet.question] - (spread.cumsum() - spread)
    pair_candidate = np.arange(len(pair_vote)) + offset[pair_vote]
    votes = np.bincount(of_vote, minlength=len(keys))
    return Candidates(question, choice, first, of_vote, votes, pair_vote, pair_candidate)


def summed(groups: Ints, values: Floats, size: int = 0) -> Floats:
    return np.bincount(groups, values, size).astype(np.float64, copy=False)


def commonest(spellings: Iterable[str]) -> str:
    """Of equally common ones the first in sorted order, so that the order of the votes does not matter."""
    return max(sorted(set(listed := list(spellings))), key=listed.count)
