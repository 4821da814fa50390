import pytest

from noria_components.ocr.conventions import fit_spelling
from noria_components.runtime.ocr.spelling import Spelling


@pytest.mark.parametrize(
    ("pairs", "read", "written"),
    [
        ([("Total", "TOTAL")], "Cash 5", "CASH 5"),
        ([("TOTAL", "total")], "Cash", "cash"),
        ([("甲，乙", "甲,乙")] * 3, "丙，丁。", "丙,丁。"),
        ([("Tel: 1", "Tel : 1")] * 3, "Fax: 25:00", "Fax : 25:00"),
        ([("合 计 a b", "合计 a b")] * 3, "现 金 to pay", "现金 to pay"),
    ],
)
def test_a_habit_of_the_labels_carries_over_to_other_texts(pairs, read, written):
    assert fit_spelling(pairs).apply(read) == written


@pytest.mark.parametrize(
    "pairs",
    [
        [],
        [("1o", "1O"), ("42", "42")],
        [("Total", "Total"), ("Cash", "CASH")],
        [("1O", "10")] * 3 + [("NO", "NO")],
        [("a:", "a :")] * 5 + [("b:", "b:")] * 3,
    ],
)
def test_slips_and_mixed_habits_make_no_rule(pairs):
    assert fit_spelling(pairs) == Spelling()
