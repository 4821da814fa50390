from collections import Counter
from pathlib import Path

from noria_components.labels.answers import of_class, only_class
from noria_components.neural.samples import Sample
from noria_components.neural.splitting import split


def samples(label, count, together=1, is_test=False):
    return [
        Sample(f"{label}{n}", "", Path(), None, of_class(label), f"{label}{n // together}", is_test)
        for n in range(count)
    ]


def counted(part):
    return Counter(only_class(sample.marks) for sample in part)


def test_each_class_gives_its_share_in_whole_groups_and_keeps_one_to_learn_from():
    every = samples("many", 200, 5) + samples("few", 20) + samples("two", 2) + samples("one", 3, 3)
    parts = split(every + samples("held", 4, is_test=True), seed=0)
    assert counted(parts.validation) == {"many": 30, "few": 3, "two": 1}
    assert counted(parts.train) + counted(parts.validation) == counted(every)
    assert not {one.group for one in parts.train} & {one.group for one in parts.validation}
    assert (counted(parts.test), parts.warnings) == ({"held": 4}, ())
    assert parts.validation == split(every, seed=0).validation != split(every, seed=1).validation


def test_validation_does_not_grow_with_a_large_set():
    assert len(split(samples("a", 1000), 0, most=50).validation) == 50


def test_a_single_group_is_validated_on_itself_with_a_warning():
    parts = split(samples("a", 9, 9), 0)
    assert parts.validation == parts.train
    assert "too few files" in parts.warnings[0]


def test_a_label_keeps_a_group_to_learn_from_when_it_shares_each_with_another():
    labels = {"one": "bz", "two": "cz", "three": "b", "four": "c"}
    every = [
        Sample(group + label, "", Path(), None, of_class(label), group, False)
        for group in labels
        for label in labels[group]
    ]
    for seed in range(8):
        assert set(counted(split(every, seed, share=0.4).train)) == set("bcz")
