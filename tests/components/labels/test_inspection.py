import random

import pytest

from noria_components.labels.answers import of_class
from noria_components.labels.inspection import batch_passes, sample, verdict_on, vote_passes
from noria_components.labels.screens import Verdict
from tests.components.labels.formats.samples import mark

CAT, DOG, FOX = map(of_class, ("cat", "dog", "fox"))
BOX = (mark("box", "cat", 0.1, 0.1, 0.5, 0.5),)
ACCEPT, CORRECT, REJECT = Verdict


@pytest.mark.parametrize(("rate", "counts"), [(0, [0, 0]), (0.07, [7, 1]), (0.5, [50, 2]), (1, [100, 3])])
def test_the_rate_applies_to_each_annotator_rounded_up(rate, counts):
    batches = {"ann": range(100), "bo": range(100, 103)}
    drawn = sample(batches, rate, range(103), random.Random(0))
    assert [len(drawn.intersection(batch)) for batch in batches.values()] == counts


def test_a_shared_item_counts_for_each_who_labelled_it():
    assert len(sample({"ann": range(10), "bo": range(10)}, 0.3, range(10), random.Random(0))) == 3


def test_only_what_someone_may_review_is_drawn():
    assert sample({"ann": range(10)}, 0.5, {2, 7}, random.Random(0)) == {2, 7}


@pytest.mark.parametrize(
    ("offered", "given", "said", "verdict"),
    [
        (CAT, CAT, ACCEPT, ACCEPT),
        (CAT, DOG, ACCEPT, CORRECT),
        (CAT, CAT, CORRECT, ACCEPT),
        (CAT, None, REJECT, REJECT),
        (CAT, None, ACCEPT, None),
        (None, CAT, ACCEPT, CORRECT),
        (BOX, (mark("box", "cat", 0.100001, 0.1, 0.5, 0.5),), CORRECT, ACCEPT),
        (BOX, (mark("box", "cat", 0.12, 0.1, 0.5, 0.5),), CORRECT, CORRECT),
        (BOX, (), ACCEPT, CORRECT),
    ],
)
def test_what_the_reviewer_did_counts_over_what_they_ticked(offered, given, said, verdict):
    assert verdict_on(offered, given, said) is verdict


@pytest.mark.parametrize(
    ("verdict", "passes"),
    [(ACCEPT, [True, False, False]), (CORRECT, [False, True, False]), (REJECT, [False, None, None])],
)
def test_a_review_of_the_label_judges_each_vote(verdict, passes):
    assert [vote_passes(vote, CAT, verdict, DOG) for vote in (CAT, DOG, FOX)] == passes


@pytest.mark.parametrize(("right", "of", "passes"), [(7, 100, True), (6, 100, False), (0, 0, None)])
def test_a_batch_passes_at_exactly_the_rate(right, of, passes):
    assert batch_passes([True] * right + [False] * (of - right), 0, 0.07) is passes
