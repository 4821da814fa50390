"""What holds for every election, whatever the votes."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from noria_components.labels.answers import Mark, Shape, of_class, only_class
from noria_components.labels.election.agreement import agree, alpha
from noria_components.labels.election.ballots import by_item
from noria_components.labels.election.records import Ballot, Rule
from noria_components.labels.election.settling import DECIDED, elect

RULES = st.sampled_from(Rule)
CLASSES = st.sampled_from("abc").map(of_class)
EDGES = st.lists(st.integers(0, 10), min_size=2, max_size=2, unique=True).map(sorted)
LABELS = st.sampled_from("ab")


def _box(across, down, label):
    return Mark(
        shape=Shape.BOX,
        label=label,
        points=[edge / 10 for pair in zip(across, down, strict=True) for edge in pair],
    )


def _alone(shape, **fields):
    return st.tuples(st.builds(Mark, shape=st.just(shape), **fields))


NUMBERS = _alone(Shape.NUMBER, points=st.tuples(st.floats(-1e9, 1e9)))
ANSWERS = {
    "class": CLASSES | st.just(()),
    "number": NUMBERS,
    "boxes": st.lists(st.builds(_box, EDGES, EDGES, LABELS), max_size=3).map(tuple),
    "segment": _alone(Shape.SEGMENT, label=LABELS, points=EDGES),
    "transcript": _alone(
        Shape.TEXT, text=st.lists(st.sampled_from(["a", "cat", "猫", "42"]), min_size=1).map(" ".join)
    ),
}


def elections(answers):
    cast = st.dictionaries(st.tuples(st.sampled_from("123"), st.sampled_from("uvwxy")), answers, min_size=1)
    return cast.map(lambda votes: [Ballot(item, voter, answer) for (item, voter), answer in votes.items()])


@pytest.mark.parametrize("shape", ANSWERS)
@settings(max_examples=25)
@given(data=st.data(), rule=RULES)
def test_every_item_is_settled_or_asks_for_more_whatever_the_order(shape, data, rule):
    ballots = data.draw(elections(ANSWERS[shape]))
    outcomes = elect(ballots, rule)
    assert outcomes.keys() == {one.item for one in ballots}
    for outcome in outcomes.values():
        assert 0 <= outcome.confidence < 1
        assert (outcome.wanted == 0) == (outcome.answer is not None and outcome.confidence >= DECIDED)
    overruled = [replace(one, answer=ballots[0].answer) for one in ballots]
    assert elect([*overruled, *data.draw(st.permutations(ballots))], rule) == outcomes
    assert (agreement := alpha(ballots)) is None or agreement <= 1


@pytest.mark.parametrize("shape", ANSWERS)
@settings(max_examples=15)
@given(data=st.data(), voters=st.integers(1, 4), rule=RULES)
def test_what_everyone_says_is_the_label(shape, data, voters, rule):
    answer = data.draw(ANSWERS[shape])
    outcome = elect([Ballot("1", str(voter), answer) for voter in range(voters)], rule)["1"]
    assert outcome.unanimous
    assert agree(outcome.answer, answer)


@given(elections(CLASSES), RULES)
def test_a_class_that_nobody_chose_never_wins_and_heads_decide_a_majority(ballots, rule):
    votes = by_item(ballots)
    for item, outcome in elect(ballots, rule).items():
        cast = list(votes[item].values())
        leaders = {one for one in cast if cast.count(one) == max(map(cast.count, cast))}
        assert outcome.answer in (*cast, None)
        if rule is Rule.MAJORITY:
            assert outcome.answer == (leaders.pop() if len(leaders) == 1 else None)


@given(elections(CLASSES), RULES, st.permutations("abc"), st.permutations("uvwxy"))
def test_the_names_of_classes_and_voters_do_not_matter(ballots, rule, classes, voters):
    names = dict(zip("abcuvwxy", classes + voters, strict=True))
    renamed = elect(
        [Ballot(one.item, names[one.voter], of_class(names[only_class(one.answer)])) for one in ballots], rule
    )
    for item, outcome in elect(ballots, rule).items():
        assert only_class(renamed[item].answer) == names.get(only_class(outcome.answer))
        assert renamed[item].confidence == pytest.approx(outcome.confidence, abs=0.01)


@settings(max_examples=25)
@given(elections(CLASSES), CLASSES, RULES)
def test_a_known_answer_stands_against_any_votes(ballots, answer, rule):
    outcome = elect(ballots, rule, known={ballots[0].item: answer})[ballots[0].item]
    assert (outcome.answer, outcome.wanted) == (answer, 0)


@settings(max_examples=25)
@given(elections(NUMBERS), RULES)
def test_a_number_lies_among_its_votes(ballots, rule):
    votes = by_item(ballots)
    for item, outcome in elect(ballots, rule).items():
        values = [answer[0].points[0] for answer in votes[item].values()]
        assert min(values) <= outcome.answer[0].points[0] <= max(values)
