"""The winner of each question, and how sure that is."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from noria_components.labels.election.questions import (
    Candidates,
    Floats,
    Ints,
    Question,
    Sheet,
    candidates_of,
    sheet_of,
    summed,
)
from noria_components.labels.election.records import Rule
from noria_components.labels.election.skill import Crowd, Detail

# People stumble over the same items, so n votes are worth only n / (1 + c (n - 1)) independent ones.
_CORRELATION = 0.1
_SUREST = 0.9999


class Verdict(NamedTuple):
    choice: Hashable
    confidence: float
    tied: bool


class Count(NamedTuple):
    verdicts: list[Verdict]
    weights: dict[str, float]


def count(questions: Sequence[Question], rule: Rule, *, confusions: bool = False) -> Count:
    """Learn `confusions` only where all questions offer the same choices. A choice nobody made never wins."""
    if not questions:
        return Count([], {})
    by_skill = Detail.CONFUSIONS if confusions else Detail.VOTERS
    detail = Detail.CROWD if rule == Rule.MAJORITY else by_skill
    sheet = sheet_of(questions)
    running = candidates_of(sheet, every_choice=detail is Detail.CONFUSIONS)
    evidence, weights = Crowd(sheet, running, detail).fit()
    shares = evidence.shares(running, 1 + _CORRELATION * (sheet.turnout - 1.0))
    order = np.lexsort((-evidence.candidates, running.votes == 0, running.question))
    winner = order[running.first]
    if detail is Detail.CROWD:
        standing, weights = np.zeros(len(shares)), np.ones(len(weights))
    else:
        standing = summed(running.of_vote, _records(sheet, running)[sheet.voter], len(shares))
    verdicts = map(
        Verdict,
        (sheet.choices[choice] for choice in running.choice[winner].tolist()),
        np.minimum(shares[winner], _SUREST).tolist(),
        _tied(running, winner, standing).tolist(),
    )
    return Count(list(verdicts), dict(zip(sheet.voters, weights.tolist(), strict=True)))


def _records(sheet: Sheet, running: Candidates) -> Floats:
    """How often each voter sides with the other voters, or with the known answer."""
    truth, others = sheet.truth[sheet.question], sheet.turnout[sheet.question] - 1
    sided = (running.votes[running.of_vote] - 1) / np.maximum(others, 1)
    right = np.where(truth >= 0, truth == sheet.choice, sided)
    counted = sheet.checkable[sheet.question].astype(np.float64)
    return (summed(sheet.voter, right) + 1) / (summed(sheet.voter, counted) + 2)


def _tied(running: Candidates, winner: Ints, standing: Floats) -> NDArray[np.bool_]:
    """As many votes, from voters with the same records. That one class is commoner does not break a tie."""
    best = winner[running.question]
    level = (running.votes == running.votes[best]) & (np.abs(standing - standing[best]) < 1e-9)
    return np.bincount(running.question[level]) > 1
