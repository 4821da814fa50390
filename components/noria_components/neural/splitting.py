"""Sets the validation samples apart. This module imports no torch."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from noria_components.neural.samples import Sample

_TOO_FEW = "There are too few files to set some apart, so the search chose by those that it trained on."


@dataclass(frozen=True)
class Parts:
    train: list[Sample]
    validation: list[Sample]
    test: list[Sample]
    warnings: tuple[str, ...] = ()


def split(samples: Sequence[Sample], seed: int, share: float = 0.15, most: int = 1000) -> Parts:
    """Groups stay whole. Each label gives its share, and keeps at least one group to learn from.

    Beyond `most` samples, validation would take time from the training and tell little more.
    """
    learning, test = [one for one in samples if not one.is_test], [one for one in samples if one.is_test]
    sizes, rng = Counter(one.group for one in learning), random.Random(seed)
    share = min(share, most / max(1, len(learning)))
    labels, held = _labels(learning), set[str]()
    left = Counter(label for found in labels.values() for label in found)
    for _, groups in sorted(_strata(labels, left).items()):
        rng.shuffle(groups)
        missing = max(1.0, share * sum(sizes[group] for group in groups))
        spare = sorted(groups, key=lambda group: sizes[group] > 2 * missing)[:-1]
        for place, group in enumerate(spare):
            if (sizes[group] <= 2 * missing or not place) and all(left[one] > 1 for one in labels[group]):
                held.add(group)
                left.subtract(labels[group])
                missing -= sizes[group]
    train = [one for one in learning if one.group not in held]
    if not held:
        return Parts(train, train, test, (_TOO_FEW,))
    return Parts(train, [one for one in learning if one.group in held], test)


def _labels(samples: Sequence[Sample]) -> dict[str, set[str]]:
    """By group."""
    labels: dict[str, set[str]] = defaultdict(set)
    for one in samples:
        labels[one.group].update(mark.label for mark in one.marks if mark.label)
    return labels


def _strata(labels: dict[str, set[str]], counts: Counter[str]) -> dict[str, list[str]]:
    """The groups, by the rarest of their labels."""
    strata = defaultdict(list)
    for group, found in sorted(labels.items()):
        strata[min(found, key=lambda label: (counts[label], label), default="")].append(group)
    return strata
