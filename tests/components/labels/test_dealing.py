import random
from collections import Counter
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from noria_components.labels.dealing import deal

PEOPLE = ["ann", "bo", "cy", "di", "ed"]


@given(st.integers(0, 60), st.integers(1, 5), st.integers(1, 7), st.integers())
def test_items_are_split_evenly_and_nobody_gets_one_twice(items, people, copies, seed):
    dealt = deal(dict.fromkeys(range(items), copies), PEOPLE[:people], {}, random.Random(seed))
    loads = [sum(person == one for _, person in dealt) for one in PEOPLE[:people]]
    assert len(set(dealt)) == len(dealt)
    assert Counter(item for item, _ in dealt) == dict.fromkeys(range(items), min(copies, people))
    assert max(loads) - min(loads) <= 1


@given(st.dictionaries(st.integers(0, 30), st.sets(st.sampled_from(PEOPLE))), st.integers())
def test_an_item_goes_to_as_many_as_may_have_it_and_to_no_other(barred, seed):
    dealt = deal(dict.fromkeys(barred, 2), PEOPLE, barred, random.Random(seed))
    for item, people in barred.items():
        takers = {person for one, person in dealt if one == item}
        assert (takers & people, len(takers)) == (set(), min(2, len(PEOPLE) - len(people)))


def test_whoever_has_least_is_filled_up_first():
    dealt = deal(dict.fromkeys(range(6), 1), PEOPLE[:2], {}, random.Random(0), {"ann": 4})
    assert Counter(person for _, person in dealt) == {"ann": 1, "bo": 5}


def test_items_that_few_may_take_leave_the_others_to_the_rest():
    dealt = deal(dict.fromkeys(range(4), 1), PEOPLE[:2], {2: {"ann"}, 3: {"ann"}}, random.Random(0))
    assert dict(dealt) == {0: "ann", 1: "ann", 2: "bo", 3: "bo"}


def test_every_pair_of_people_shares_items():
    dealt = deal(dict.fromkeys(range(100), 2), PEOPLE[:4], {}, random.Random(0))
    pairs = {tuple(sorted(person for one, person in dealt if one == item)) for item in range(100)}
    assert pairs == set(combinations(PEOPLE[:4], 2))
