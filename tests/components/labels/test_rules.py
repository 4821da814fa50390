import pandas as pd
import pytest

from noria_components.labels.rules import VotingRule
from noria_core.errors import Refusal

ROWS = pd.DataFrame(
    {
        "text": pd.array(["My BILL (May)", "账单 no signal", None], dtype="str"),
        "age": [3.0, 40.5, None],
        "blank": [float("nan")] * 3,
    }
)


def fires(column, test, value, rows=ROWS):
    return VotingRule(column=column, test=test, value=value, label="a").fires(rows)


@pytest.mark.parametrize(
    ("rule", "rows"),
    [
        (("text", "contains", "bill ("), [0]),
        (("text", "contains", "账单"), [1]),
        (("text", "contains", "nan"), []),
        (("text", "matches", r"bill|\bSIGNAL$"), [0, 1]),
        (("text", "equals", "my bill (may) "), [0]),
        (("age", "equals", "3"), [0]),
        (("age", "equals", "40.50"), [1]),
        (("age", "above", "3"), [1]),
        (("age", "below", "40.5"), [0]),
        (("blank", "contains", "a"), []),
    ],
)
def test_a_rule_fires_on_the_rows_that_it_describes_and_never_on_a_missing_cell(rule, rows):
    assert fires(*rule) == [number in rows for number in range(3)]


@pytest.mark.parametrize("rule", [("text", "matches", "("), ("text", "above", "3"), ("age", "below", "old")])
def test_a_rule_that_cannot_run_is_named(rule):
    with pytest.raises(Refusal, match=f"{rule[0]} {rule[1]} .* cannot run"):
        fires(*rule)


def test_a_pattern_that_would_backtrack_for_ever_ends():
    assert fires("text", "matches", "(a+)+$", pd.DataFrame({"text": ["a" * 5000 + "!"]})) == [False]
