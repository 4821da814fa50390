import pytest

from noria_components.ocr.choice import is_clearly_better
from noria_components.ocr.evaluation import Readings, unseeing
from tests.writing import sample, transcript


def readings(pairs, groups=None):
    samples = [
        sample(str(number), transcript(truth), group=groups and groups[number])
        for number, (truth, _) in enumerate(pairs)
    ]
    return Readings(samples, [{"text": text} for _, text in pairs])


def test_errors_are_counted_over_all_characters_and_the_worst_are_shown():
    read = readings([("合计  12", "合计 12"), ("CASH", "Cash"), ("", "x"), ("A", "A")])
    assert read.scores().values == {"cer": 0.4, "folded_cer": 0.1, "exact": 0.5}
    assert [(one.truth, one.answer) for one in read.diagnostics().mistakes] == [("CASH", "Cash"), ("", "x")]


@pytest.mark.parametrize(("truth", "rate"), [("0.50", 0.25), ("A", 1)])
def test_the_baseline_gives_the_commonest_text_or_nothing(truth, rate):
    train = readings([("0.00", ""), ("0.00", ""), ("TOTAL", "")]).samples
    assert unseeing(train, readings([(truth, "")]).samples).value == rate


@pytest.mark.parametrize(
    ("old", "new", "groups", "wins"),
    [
        ([5, 5, 5, 5], [3, 4, 3, 4], "abcd", True),
        ([5, 5, 5, 5], [3, 4, 3, 4], "aaaa", False),
        ([9, 5, 5, 5], [0, 6, 5, 5], "abcd", False),
        ([5, 5, 5, 5], [5, 5, 5, 5], "abcd", False),
        ([10, 10, 10, 10], [1, 1, 1, 1], "aaaa", True),
    ],
)
def test_a_trained_reader_wins_only_by_more_than_chance(old, new, groups, wins):
    old, new = (readings([("x" * 10, "x" * (10 - count)) for count in each], groups) for each in (old, new))
    assert is_clearly_better(new, old) is wins
