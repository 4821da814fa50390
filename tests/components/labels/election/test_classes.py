import random
from statistics import fmean

import pytest

from noria_components.labels.answers import Answer, Mark, Shape, of_class, only_class
from noria_components.labels.election.records import Ballot, Rule
from noria_components.labels.election.settling import elect


def ballots(*items: str) -> list[Ballot]:
    """Each string is an item, with a letter for each voter's class and - for an empty answer."""
    return [
        Ballot(str(item), f"v{voter}", () if label == "-" else of_class(label))
        for item, labels in enumerate(items)
        for voter, label in enumerate(labels)
    ]


def crowd(accuracies: list[float], items: int, classes: int = 2) -> tuple[list[Ballot], dict[str, str]]:
    chance = random.Random(0)
    truth = {str(item): chance.randrange(classes) for item in range(items)}
    answers = [of_class(str(label)) for label in range(classes)]
    votes = [
        Ballot(item, f"v{voter}", answers[(label + miss * chance.randrange(1, classes)) % classes])
        for item, label in truth.items()
        for voter, accuracy in enumerate(accuracies)
        for miss in [chance.random() > accuracy]
    ]
    return votes, {item: str(label) for item, label in truth.items()}


def labels(votes: list[Ballot], rule: Rule = Rule.DAWID_SKENE) -> list[str | None]:
    return [only_class(outcome.answer) for outcome in elect(votes, rule).values()]


@pytest.mark.parametrize("rule", Rule)
class TestEitherRule:
    def test_a_clear_majority_wins_a_tiny_election(self, rule: Rule) -> None:
        assert labels(ballots("aaa", "aab", "bba", "cbc"), rule) == ["a", "a", "b", "c"]

    def test_a_tie_settles_nothing_even_if_one_class_is_commoner(self, rule: Rule) -> None:
        tie = elect(ballots("aa", "aa", "ab"), rule)["2"]
        assert (tie.answer, tie.wanted, tie.unanimous) == (None, 2, False)

    @pytest.mark.parametrize("items", [("aa",), ("aaa",), ("aa", "bb", "cc"), ("aaa", "bbb", "aab")])
    def test_unanimous_votes_decide(self, rule: Rule, items: tuple[str, ...]) -> None:
        outcome = elect(ballots(*items), rule)["0"]
        assert (outcome.answer, outcome.wanted, outcome.unanimous) == (of_class("a"), 0, True)

    def test_lone_votes_stay_unsure_however_many_there_are(self, rule: Rule) -> None:
        outcome = elect(ballots(*"ab" * 200), rule)["0"]
        assert (outcome.confidence, outcome.wanted) == (pytest.approx(0.85), 1)

    def test_an_empty_answer_is_a_vote_for_nothing(self, rule: Rule) -> None:
        assert elect(ballots("--a"), rule)["0"].answer == ()
        assert elect(ballots("---"), rule)["0"].answer == ()

    def test_the_last_of_one_voters_ballots_counts(self, rule: Rule) -> None:
        outcome = elect([*ballots("ab"), Ballot("0", "v0", of_class("b"))], rule)["0"]
        assert (outcome.answer, outcome.unanimous) == (of_class("b"), True)

    def test_no_ballots_give_no_outcomes(self, rule: Rule) -> None:
        assert elect([], rule) == {}

    def test_the_order_of_ballots_does_not_matter(self, rule: Rule) -> None:
        votes, _ = crowd([0.9, 0.7, 0.6, 0.5], 60, classes=4)
        assert elect(random.Random(1).sample(votes, len(votes)), rule) == elect(votes, rule)


def test_skill_beats_counting_heads_when_most_voters_guess() -> None:
    votes, truth = crowd([0.95, 0.95, 0.4, 0.4, 0.4], 400, classes=3)

    def accuracy(rule: Rule) -> float:
        return fmean(only_class(won.answer) == truth[item] for item, won in elect(votes, rule).items())

    assert accuracy(Rule.DAWID_SKENE) > 0.93 > 0.85 > accuracy(Rule.MAJORITY)


def test_confidence_is_near_the_share_that_is_right() -> None:
    votes, truth = crowd([0.8, 0.7, 0.7], 2000, classes=3)
    outcomes = elect(votes)
    right = fmean(only_class(outcome.answer) == truth[item] for item, outcome in outcomes.items())
    assert fmean(outcome.confidence for outcome in outcomes.values()) == pytest.approx(right, abs=0.06)


def test_two_of_three_decide_only_against_a_clearly_worse_voter() -> None:
    usual = ["aaa", "bbb"] * 15
    assert elect(ballots("aab", *usual, *["aab", "bba"] * 10))["0"].wanted == 0
    assert elect(ballots("aab", *usual, *["aab", "aba", "baa", "bba", "bab", "abb"] * 2))["0"].wanted == 2


def test_known_answers_show_which_of_two_voters_to_trust() -> None:
    votes = ballots("ab", *["ab", "ba"] * 4)
    known = {str(item): of_class("ba"[item % 2]) for item in range(1, 9)}
    outcomes = elect(votes, known=known)
    assert elect(votes)["0"].answer is None
    assert outcomes["0"].answer == of_class("a")
    assert (outcomes["2"].answer, outcomes["2"].wanted) == (known["2"], 0)


def test_a_known_answer_that_nobody_chose_stands() -> None:
    assert elect(ballots("aa"), known={"0": of_class("z")})["0"].answer == of_class("z")


def test_a_thousand_classes_are_settled() -> None:
    votes, truth = crowd([0.9, 0.9, 0.6], 3000, classes=1000)
    assert fmean(only_class(won.answer) == truth[item] for item, won in elect(votes).items()) > 0.93


def test_labels_that_do_not_exclude_each_other_are_voted_one_by_one() -> None:
    def answer(mood: str, topics: str) -> Answer:
        marks = [Mark(shape=Shape.CLASS, label=topic, control="topics") for topic in topics]
        return (Mark(shape=Shape.CLASS, label=mood, control="mood"), *marks)

    votes = [
        Ballot("0", topics, answer(mood, topics)) for mood, topics in [("x", "ab"), ("x", "ca"), ("y", "bd")]
    ]
    assert elect(votes, multiple={"topics"})["0"].answer == answer("x", "ab")
