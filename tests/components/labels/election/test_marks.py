import random

import numpy as np
import pytest
import shapely

from noria_components.labels.answers import Answer, Mark, Shape
from noria_components.labels.election.agreement import agree
from noria_components.labels.election.records import Ballot, Outcome, Rule
from noria_components.labels.election.settling import elect
from noria_components.labels.masks import runs_of

TEXT = "😀 John Smith left"


def settled(*answers: Answer | Mark, rule: Rule = Rule.DAWID_SKENE) -> Outcome:
    marks = [(answer,) if isinstance(answer, Mark) else answer for answer in answers]
    return elect([Ballot("0", f"v{voter}", answer) for voter, answer in enumerate(marks)], rule)["0"]


def mark(shape: Shape, *points: float, label: str | None = "cat", text: str | None = None) -> Mark:
    return Mark(shape=shape, label=label, points=points, text=text)


def box(left: float, label: str = "cat", text: str | None = None) -> Mark:
    return mark(Shape.BOX, left, 0.1, left + 0.25, 0.5, label=label, text=text)


def square(left: float) -> Mark:
    return mark(Shape.POLYGON, left, 0, left + 0.5, 0, left + 0.5, 0.5, left, 0.5)


def mask(left: int, scale: int = 1) -> Mark:
    pixels = np.zeros((10, 20), bool)
    pixels[:6, left : left + 10] = True
    return mark(Shape.MASK, *runs_of(pixels.repeat(scale, 0).repeat(scale, 1)))


def span(start: int, end: int) -> Mark:
    return mark(Shape.SPAN, start, end, text=TEXT[start:end])


def track(left: float, last: int, goes_on: int = 0) -> Mark:
    return mark(Shape.TRACK, 1, *box(left).points, 1, last, *box(left).points, goes_on)


def transcript(text: str) -> Mark:
    return Mark(shape=Shape.TEXT, text=text)


def number(value: float) -> Mark:
    return mark(Shape.NUMBER, value, label=None)


@pytest.mark.parametrize("rule", Rule)
@pytest.mark.parametrize(
    ("votes", "expected"),
    [
        ([box(0.1), box(0.12, "dog"), box(0.15)], box(0.12)),
        (
            [box(0.1, text="no exit"), box(0.1, text="no exist"), box(0.1, text="on exit")],
            box(0.1, text="no exit"),
        ),
        ([mark(Shape.POINT, x, 0.5) for x in (0.5, 0.51, 0.53)], mark(Shape.POINT, 0.51, 0.5)),
        ([mark(Shape.SEGMENT, *ends) for ends in [(1, 9), (2, 7), (0, 8)]], mark(Shape.SEGMENT, 1, 8)),
        ([mask(0), mask(1), mask(3)], mask(1)),
        ([mask(0), mask(0, scale=2), mask(1)], mask(0, scale=2)),
        ([span(2, 6), span(2, 12), span(2, 17)], span(2, 12)),
        ([track(0.1, 20), track(0.11, 20), track(0.12, 20)], track(0.11, 20)),
        (
            [track(0.1, 20, 1), track(0.11, 20, 1), track(0.12, 20)],
            mark(Shape.TRACK, *track(0.11, 20, 1).points),
        ),
        ([number(3), number(4), number(400)], number(4)),
        ([number(1), number(10)], number(5.5)),
    ],
)
def test_marks_of_one_thing_are_fused(votes: list[Mark], expected: Mark, rule: Rule) -> None:
    assert settled(*votes, rule=rule).answer == (expected,)


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["the cat sat down", "a cat sat on down", "the hat sat"], "the cat sat down"),
        (["go home", "go straight back home", "go now straight home"], "go straight home"),
        (["今天天汽很好", "今天天气很号", "金天天气很好啊"], "今天天气很好"),
        (["打开 WiFi 设置", "打开 WiFi 设制", "大开 WiFi 设置"], "打开 WiFi 设置"),
        (["Ice cream", "icecream", "Ice cream"], "Ice cream"),
    ],
)
def test_transcripts_are_settled_word_by_word(texts: list[str], expected: str) -> None:
    assert settled(*map(transcript, texts)).answer == (transcript(expected),)


def test_polygons_fuse_into_the_area_that_most_cover() -> None:
    (fused,) = settled(square(0), square(0.0625), square(0.125)).answer or ()
    assert shapely.Polygon(np.reshape(fused.points, (-1, 2))).equals(shapely.box(0.0625, 0, 0.5625, 0.5))
    assert len(fused.points) == 8


def test_an_outline_that_crosses_itself_is_still_matched() -> None:
    knotted = mark(Shape.POLYGON, 0, 0, 0.5, 0, 0.5, 0.5, 0, 0.45, 0.02, 0.5)
    flat = mark(Shape.POLYGON, 0, 0, 0.2, 0.2, 0.4, 0.4)
    assert agree(settled(knotted, (square(0), flat), square(0.01)).answer or (), (square(0),))


def test_a_track_ends_where_most_voters_end_it() -> None:
    (fused,) = settled(track(0.1, 18), track(0.1, 20), track(0.1, 24)).answer or ()
    assert (fused.points[0], fused.points[-6], fused.points[-1]) == (1, 20, 0)


def test_a_mark_needs_a_majority_and_one_voter_counts_once() -> None:
    outcome = settled((box(0.1), box(0.6), box(0.61)), box(0.1), box(0.1))
    assert (outcome.answer, outcome.unanimous) == ((box(0.1),), False)


def test_objects_in_one_place_stay_apart_by_label() -> None:
    rider, horse = box(0.1, "rider"), box(0.12, "horse")
    outcome = settled((rider, horse), (box(0.12, "rider"), box(0.1, "horse")), (horse, rider))
    assert (outcome.answer, outcome.wanted) == ((rider, horse), 0)


@pytest.mark.parametrize(
    "votes", [(box(0.1), ()), (box(0.1), box(0.1, "dog")), (transcript("a cat"), transcript("a hat"))]
)
def test_a_tie_in_any_part_settles_nothing(votes: tuple[Mark, Mark]) -> None:
    outcome = settled(*votes)
    assert (outcome.answer, outcome.wanted) == (None, 2)


def test_scattered_numbers_are_undecided_and_close_ones_decided() -> None:
    assert settled(number(1), number(50), number(100)).wanted == 2
    assert settled(number(99), number(100), number(101)).wanted == 0


def test_known_answers_show_whose_boxes_to_trust() -> None:
    drawn = {"careful": (box(0.1),), "careless": (box(0.6),)}
    votes = [Ballot(str(item), voter, answer) for item in range(6) for voter, answer in drawn.items()]
    known = {str(item): (box(0.11),) for item in range(1, 6)}
    assert elect(votes, known=known)["0"].answer == (box(0.1),)


@pytest.mark.parametrize("seed", range(10))
def test_any_mix_of_shapes_settles_alike_in_any_order(seed: int) -> None:
    chance = random.Random(seed)

    def answer() -> Answer:
        left, start = chance.random() / 5, chance.randrange(8)
        words = " ".join(chance.choices("abc", k=chance.randrange(5)))
        marks = [box(left, text=words), box(0.5), square(left), mask(start), span(start, 12), number(start)]
        return tuple(chance.sample([*marks, track(left, 5 + start, start % 2), transcript(words)], 7))

    votes = [Ballot(str(item), str(voter), answer()) for item in range(4) for voter in range(item + 2)]
    known = {"1": answer()}
    outcomes = elect(votes, known=known)
    assert elect(chance.sample(votes, len(votes)), known=known) == outcomes
    assert all(0 <= outcome.confidence <= 1 for outcome in outcomes.values())
