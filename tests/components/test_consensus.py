import pytest

from noria_components.consensus import Settled, by_majority, by_median


@pytest.mark.parametrize(
    ("votes", "settled"),
    [
        (["007", "7", "007", "007"], Settled("007", 0.75)),
        (["NA"], Settled("NA", 1)),
        (["a", "b"], None),
        ([], None),
    ],
)
def test_the_majority_wins_and_a_tie_settles_nothing(votes, settled):
    assert by_majority(votes) == settled


def test_one_wild_number_does_not_move_the_label():
    assert by_median(["10", "1000", "10.5"]) == Settled("10.5", 2 / 3)
