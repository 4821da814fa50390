import json
import math
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from noria_components.runtime import InputError
from noria_components.training.evaluation import rows_of

AGE, PLAN = "年龄 (岁)", 'plan, "name"'
ROW = {
    AGE: 60,
    PLAN: "basic",
    "tier": "3",
    "paid": "True",
    "shop": "shop 1",
    "joined": "2024-01-31",
    "comment": "very good",
}


def test_answers_are_plain_values_under_the_classes_as_typed(model):
    [answer] = model.predict([ROW])
    assert answer["label"] == "true"
    assert set(answer["probabilities"]) == {"NA", "007", "1.0", "true"}
    assert {type(share) for share in answer["probabilities"].values()} == {float}
    assert sum(answer["probabilities"].values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("column", "clean", "spellings"),
    [
        (AGE, 60, [60.0, "60", " 60.0 ", "6e1", np.int64(60), np.float32(60), Decimal(60)]),
        (AGE, None, [math.nan, "", " ", "NA", "NULL", "\\N", "?", "#DIV/0!", "-999", -999, -999.0]),
        ("tier", "3", [3, 3.0, " 3", "3.0", np.int64(3)]),
        ("tier", None, [math.nan, "", "NULL", "NA", "-999", -999]),
        ("paid", "True", [True, "true", "TRUE ", np.True_]),
        (PLAN, "007", [7, " 007"]),
        ("joined", "2024-01-31", [20240131, 20240131.0, "20240131", "2024/1/31", "2024年1月31日"]),
        (
            "joined",
            "2024-01-31",
            [date(2024, 1, 31), pd.Timestamp("2024-01-31"), np.datetime64("2024-01-31")],
        ),
        ("joined", "2024-01-31T09:30:00", ["2024-01-31 9:30", "2024-01-31T17:30:00+08:00"]),
        ("joined", "2024-01-31T09:30:00", [datetime.fromisoformat("2024-01-31T09:30:00Z")]),
        ("joined", None, [math.nan, pd.NaT, "", "NULL"]),
        ("comment", "very good", [" Very GOOD "]),
        ("comment", None, [math.nan, "", "NULL"]),
    ],
)
def test_every_spelling_of_a_value_gets_one_answer(model, column, clean, spellings):
    unseen = Counter()
    expected, *answers = model.predict([ROW | {column: value} for value in (clean, *spellings)], unseen)
    assert answers == [expected] * len(spellings)
    assert not unseen
    assert model.predict([ROW | {column: {"joined": "2024-02-03", "comment": "good"}.get(column, "2")}]) != [
        expected
    ]


def test_a_category_called_na_is_not_missing(model):
    assert model.predict([ROW | {PLAN: "NA"}]) != model.predict([ROW | {PLAN: None}])


def test_order_and_extra_columns_change_nothing(model):
    assert model.predict([{"extra": [1]} | dict(reversed(ROW.items()))]) == model.predict([ROW])


def test_missing_columns_are_named(model):
    partial = {name: value for name, value in ROW.items() if name not in (AGE, "shop")}
    with pytest.raises(InputError, match=r'Row 2 has no column "年龄 \(岁\)", "shop"'):
        model.predict([ROW, partial])


@pytest.mark.parametrize(
    ("column", "value"),
    [
        (AGE, "sixty"),
        (AGE, "1,5"),
        (AGE, math.inf),
        (AGE, [60]),
        ("tier", {"a": 1}),
        ("joined", "03/04/2024"),
        ("joined", "2024-02-30"),
        ("joined", 1701011200000),
        ("comment", ["good"]),
    ],
)
def test_a_wrong_value_is_named_with_its_row_and_column(model, column, value):
    with pytest.raises(InputError) as refusal:
        model.predict([ROW] * 600 + [ROW | {column: value}])
    assert str(refusal.value).startswith(f'Row 601, column "{column}": {value!r} is not')


def test_a_row_must_be_a_mapping(model):
    with pytest.raises(InputError, match="Row 1 must map column names"):
        model.predict([[60, "basic"]])


def test_unseen_categories_are_answered_and_counted(model):
    unseen = Counter({"shop": 1})
    rows = [ROW | {"shop": "new", PLAN: "7"}, ROW | {"shop": "newer"}, ROW]
    assert [answer["label"] for answer in model.predict(rows, unseen)] == ["true"] * 3
    assert unseen == {"shop": 3, PLAN: 1}


def test_a_row_gets_the_same_answer_alone_in_a_batch_and_from_many_threads(model, customers):
    assert {member.format for member in model.manifest.members} == {"trees", "forest", "network"}
    rows = rows_of(customers) * 2
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda row: model.predict([row])[0], rows))
    assert model.predict(rows) == alone
    assert model.predict([]) == []


@given(
    st.sampled_from(list(ROW)),
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.lists(st.integers()),
)
def test_any_json_value_is_answered_or_refused(model, column, value):
    try:
        outcome = json.dumps(model.predict([ROW | {column: value}]), allow_nan=False)
    except InputError as refusal:
        outcome = str(refusal)
    assert "label" in outcome or column in outcome
