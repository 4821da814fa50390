import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from noria_components.tables.schema import Column
from noria_components.training.made_up import common_categories, made_up_row

CELLS = {
    "number": ("float64", [0.0, 0.1, 0.5, 1.0, 1.1, 1.2, 2.0, -1.0, 1e20, 1e308, float("inf"), None]),
    "category": ("str", ["a", "example", "another example", "example 2", None]),
    "text": ("str", ["example text", "another example", None]),
    "datetime": ("datetime64[us]", ["2024-01-15", "2024-01-14", None]),
}


def columns(**types):
    return [Column(name=name, type=type_) for name, type_ in types.items()]


@st.composite
def tables(draw):
    """Of so few values that a typical row is nearly always among the rows."""
    types = dict(
        zip("abc", draw(st.lists(st.sampled_from(list(CELLS)), min_size=1, max_size=3)), strict=False)
    )
    row = st.tuples(*(st.sampled_from(CELLS[type_][1]) for type_ in types.values()))
    rows = draw(st.lists(row, min_size=1, max_size=12)) * draw(st.sampled_from([1, 10]))
    dtypes = {name: CELLS[type_][0] for name, type_ in types.items()}
    return pd.DataFrame(rows, columns=list(types)).astype(dtypes), columns(**types)


@given(tables())
def test_the_example_is_none_of_the_rows(table):
    rows, inputs = table
    example = pd.DataFrame([made_up_row(rows, inputs, ())]).astype(rows.dtypes)
    assert list(example) == list(rows)
    assert example.merge(rows).empty


@pytest.mark.parametrize("size", [1, 3, 200])
def test_no_name_id_text_or_exact_figure_of_a_row_is_shown(size):
    rows = pd.DataFrame(
        {
            "name": [f"Person {number // 2}" for number in range(size)],
            "account": ["A-17"] * size,
            "note": ["Called about her divorce"] * size,
            "salary": [52_341.0 + 1000 * number for number in range(size)],
            "born": pd.date_range("1980-03-02", periods=size),
        }
    )
    inputs = columns(name="category", account="id", note="text", salary="number", born="datetime")
    example = made_up_row(rows, inputs, ())
    assert [name for name, value in example.items() if rows[name].eq(value).any()] == []
    assert common_categories(rows, inputs, ()) == {}


def test_only_categories_that_many_rows_share_are_offered():
    rows = pd.DataFrame({"job": ["clerk"] * 30 + ["nurse"] * 10 + ["mayor"] * 9, "age": range(20, 69)})
    inputs = columns(job="category", age="number")
    assert common_categories(rows, inputs, ()) == {"job": ("clerk", "nurse")}
    assert made_up_row(rows, inputs, ())["job"] == "clerk"
    crowd = pd.DataFrame({"job": ["clerk"] * 5000 + ["mayor"] * 20})
    assert common_categories(crowd, inputs[:1], ()) == {"job": ("clerk",)}


def test_a_row_is_not_shown_with_only_its_sensitive_cell_left_out():
    rows = pd.DataFrame({"illness": ["flu"] * 12, "age": [40.0] * 12})
    inputs = columns(illness="category", age="number")
    assert made_up_row(rows, inputs, ["illness"]) == {"illness": None, "age": 41.0}
    assert made_up_row(rows, inputs, ["illness", "age"]) == {"illness": None, "age": None}
    assert common_categories(rows, inputs, ["illness"]) == {}
