"""Sampling each annotator's batch, and what a review says about a vote."""

import math
import random
from collections.abc import Collection, Mapping

from noria_components.labels.answers import Answer
from noria_components.labels.election.agreement import agree
from noria_components.labels.screens import Verdict


def sample(
    batches: Mapping[str, Collection[int]], rate: float, reviewable: Collection[int], chance: random.Random
) -> set[int]:
    """At least `rate` of each batch, rounded up. An item that several people labelled counts for each."""
    drawn: set[int] = set()
    for _, batch in sorted(batches.items()):
        short = math.ceil(round(rate * len(batch), 9)) - len(drawn.intersection(batch))
        left = sorted(item for item in batch if item in reviewable and item not in drawn)
        drawn.update(chance.sample(left, max(0, min(short, len(left)))))
    return drawn


def verdict_on(offered: Answer | None, given: Answer | None, said: Verdict) -> Verdict | None:
    """What the reviewer did counts over what they ticked. None is no review at all."""
    if said is Verdict.REJECT:
        return said
    if given is None:
        return None
    if offered is None or not agree(offered, given):
        return Verdict.CORRECT
    return Verdict.ACCEPT if _is_untouched(offered, given) else said


def vote_passes(vote: Answer, label: Answer, verdict: Verdict, corrected: Answer | None) -> bool | None:
    """None for a vote against a label that was rejected: nothing says whether it was right."""
    sided = vote == label or agree(vote, label)
    if verdict is Verdict.ACCEPT:
        return sided
    if verdict is Verdict.CORRECT:
        return not sided and agree(vote, corrected or ())
    return False if sided else None


def batch_passes(results: Collection[bool], unreviewed: int, pass_rate: float) -> bool | None:
    """None while the part of the sample that was not reviewed could still decide it."""
    needed = round(pass_rate * (len(results) + unreviewed), 9)
    if not results or sum(results) < needed <= sum(results) + unreviewed:
        return None
    return sum(results) >= needed


def _is_untouched(offered: Answer, given: Answer) -> bool:
    """Places come back from the screen rounded, and marks in another order."""
    before, after = (
        sorted(
            (mark.shape, mark.label or "", mark.text or "", [round(n, 3) for n in mark.points])
            for mark in one
        )
        for one in (offered, given)
    )
    return before == after
