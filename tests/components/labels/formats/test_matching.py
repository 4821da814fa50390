import posixpath
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from noria_components.labels.formats import matching
from noria_components.labels.formats.matching import Names

FOLDERS = st.lists(st.sampled_from(["train", "Train", "val", "a", "a_b", "b", "images"]), max_size=3)


def paths(*files):
    return st.builds(lambda folders, file: "/".join([*folders, file]), FOLDERS, st.sampled_from(files))


def nearness(name, reference, label_file):
    ours, theirs = (path.casefold().split("/")[::-1] for path in (name, reference))
    words = [set(re.findall("[a-z]+", path.lower())) for path in (posixpath.dirname(name), label_file)]
    return ours[0] == theirs[0], len(posixpath.commonprefix([ours[1:], theirs[1:]])), len(words[0] & words[1])


@settings(max_examples=200)
@given(st.sets(paths("x.png", "x.jpg"), min_size=2, max_size=8), paths("x", "X.png"), paths("a.csv", "c.xml"))
def test_among_namesakes_the_one_that_is_nearer_than_all_others_is_meant(names, reference, label_file):
    scores = {name: nearness(name, reference, label_file) for name in names}
    nearest = [name for name in names if scores[name] == max(scores.values())]
    assert Names(names).match(reference, label_file) == (nearest[0] if len(nearest) == 1 else None)


def test_thousands_of_namesakes_are_not_each_compared_with_every_label(monkeypatch):
    looks, words = [], matching._words
    monkeypatch.setattr(matching, "_words", lambda path: looks.append(path) or words(path))
    cases = [f"train/case_{number}" for number in range(2000)]
    names = Names(f"{case}/images/scan.png" for case in cases)
    for case in cases:
        assert names.match("scan", f"{case}/labels/scan.xml") == f"{case}/images/scan.png"
    assert len(looks) == 2 * len(cases)
