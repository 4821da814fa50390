import random
from collections.abc import Callable

import pytest

from noria_components.labels.answers import Answer, Mark, Shape, of_class
from noria_components.labels.election.agreement import agree, alpha
from noria_components.labels.election.records import Ballot

# Four observers and twelve units, from Krippendorff's "Computing Krippendorff's Alpha-Reliability" (2011).
PUBLISHED = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]


def number(value: float | str) -> Answer:
    return (Mark(shape=Shape.NUMBER, points=(float(value),)),)


def box(left: float, label: str = "cat") -> Answer:
    return (Mark(shape=Shape.BOX, label=label, points=(left, 0, left + 0.3, 1)),)


def text(words: str) -> Answer:
    return (Mark(shape=Shape.TEXT, text=words),)


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ((), (), True),
        ((), of_class("a"), False),
        (of_class("a"), of_class("b"), False),
        (of_class("a") + of_class("b"), of_class("b") + of_class("a"), True),
        (box(0), box(0.05), True),
        (box(0), box(0.2), False),
        (box(0), box(0, "dog"), False),
        (box(0) + box(0.01), box(0) + box(0.6), False),
        (box(0.1) + box(0.02), box(0.08) + box(0.18), True),
        (number(100), number(102), True),
        (number(4), number(5), False),
        (text("Hello  World"), text("hello world "), True),
        (text("hello world"), text("hello word"), False),
    ],
)
def test_answers_agree_when_their_marks_pair_up(a: Answer, b: Answer, expected: bool) -> None:
    assert agree(a, b) is agree(b, a) is expected


@pytest.mark.parametrize(
    ("answer", "expected"), [(of_class, 0.743), (number, 0.849), (text, 0.743), (lambda v: box(0, v), 0.743)]
)
def test_alpha_matches_the_published_example(answer: Callable[[str], Answer], expected: float) -> None:
    votes = [
        Ballot(str(unit), str(observer), answer(value))
        for observer, values in enumerate(PUBLISHED)
        for unit, value in enumerate(values)
        if value != "."
    ]
    assert alpha(votes) == pytest.approx(expected, abs=0.0005)


@pytest.mark.parametrize("answer", [(), of_class("a"), number(0.1), box(0)])
@pytest.mark.parametrize("voters", ["", "x", "xyz"])
def test_alpha_is_undefined_without_pairs_or_variation(answer: Answer, voters: str) -> None:
    assert alpha([Ballot(item, voter, answer) for item in "12" for voter in voters]) is None


def test_sampled_alpha_is_repeatable_and_near_the_exact_one() -> None:
    chance = random.Random(0)
    votes = [
        Ballot(str(item), voter, of_class(str(item % 3 if chance.random() < 0.8 else chance.randrange(3))))
        for item in range(200)
        for voter in "xy"
    ]
    sampled = alpha(votes, multiple={""})
    assert sampled == alpha(votes[::-1], multiple={""}) == pytest.approx(alpha(votes), abs=0.02)


def test_sharing_some_labels_counts_only_where_several_are_allowed() -> None:
    picks = {"1x": "ab", "1y": "a", "2x": "cd", "2y": "c"}
    votes = [Ballot(key[0], key[1], sum(map(of_class, labels), ())) for key, labels in picks.items()]
    assert (alpha(votes), alpha(votes, multiple={""})) == (0, pytest.approx(0.4))
