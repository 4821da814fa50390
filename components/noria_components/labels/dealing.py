"""Giving items out to people."""

import random
from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import TypeVar

Item = TypeVar("Item", bound=Hashable)


def deal(
    wanted: Mapping[Item, int],
    people: Sequence[str],
    barred: Mapping[Item, Collection[str]],
    chance: random.Random,
    load: Mapping[str, int] | None = None,
) -> list[tuple[Item, str]]:
    """Each item goes to as many different people as it wants, or as it can get, the least loaded first.

    Equal loads are drawn at random, so that every pair of people shares items and can be compared.
    """
    loads, dealt = Counter(load), []
    # Items that few people can take go first, while those people still have room.
    for item in sorted(wanted, key=lambda one: -len(barred.get(one, ()))):
        free = (person for person in people if person not in barred.get(item, ()))
        for person in sorted(free, key=lambda one: loads[one] + chance.random())[: wanted[item]]:
            loads[person] += 1
            dealt.append((item, person))
    return dealt
