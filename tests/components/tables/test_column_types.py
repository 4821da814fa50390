import random
from datetime import datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from noria_core.errors import Refusal

at = datetime.fromisoformat
SHUFFLED = random.Random(0).sample(range(1, 61), 60)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.5", "", "  ", "3"], [1.5, None, None, 3]),
        (["1", "NA", "n/a", "?", "#DIV/0!", "inf", "-", "None"], [1] + [None] * 7),
        (["1,5", "1.234,5", "-2"], [1.5, 1234.5, -2]),
        (["1,234.5", "1,234", "12,34,567"], [1234.5, 1234, 1234567]),
        (["1 234,5", "1\u00a0000"], [1234.5, 1000]),
        (["1'234.5", "1e3", "+2", ".5"], [1234.5, 1000, 2, 0.5]),
        (["(2.5)", "3-", "−4", "１２"], [-2.5, -3, -4, 12]),
        (["$1,200.50", "-$3", "($4)"], [1200.5, -3, -4]),
        (["12.5%", "50 %"], [0.125, 0.5]),
        (["70 kg", "81.5 kg"], [70, 81.5]),
        (["1.234", "2.500"], [1.234, 2.5]),
    ],
)
def test_numbers_are_read_as_people_write_them(column, cells, values):
    assert column(cells) == ("number", values)


@settings(derandomize=True, max_examples=15, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=5), st.sampled_from([",.", ".,", " ,"]))
def test_any_amount_survives_any_grouping(column, cents, marks):
    cells = [f"{amount / 100:,.2f}".translate(str.maketrans(",.", marks)) for amount in cents]
    assert column(cells) == ("number", [amount / 100 for amount in cents])


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("2024-01-31", "2024-01-31"),
        ("20240131", "2024-01-31"),
        ("2024/1/31 9:05", "2024-01-31 09:05"),
        ("2024年1月31日", "2024-01-31"),
        ("31/01/2024", "2024-01-31"),
        ("1/31/24", "2024-01-31"),
        ("1/31/2024 1:05 PM", "2024-01-31 13:05"),
        ("03.04.2024", "2024-04-03"),
        ("31-Jan-99", "1999-01-31"),
        ("September 3rd, 2024", "2024-09-03"),
        ("2024-01-31T23:30:00.250-02:00", "2024-02-01 01:30:00.250"),
        ("2024-01-31 09:30:00 UTC", "2024-01-31 09:30"),
        ("9999-12-31", "9999-12-31"),
    ],
)
def test_dates_are_read_as_people_write_them(column, cell, value):
    assert column([cell, "N/A"]) == ("datetime", [at(value), None])


@pytest.mark.parametrize("cell", ["45322.5", "1706702400", "1706702400000"])
def test_serial_dates_and_unix_times_are_dates_on_request(read, column, cell):
    assert "--type created_at=datetime" in read(f"created_at,y\n{cell},a\n").problems[0].message
    assert column([cell], types={"x": "datetime"}) == ("datetime", [at("2024-01-31 12:00")])


def test_an_ambiguous_date_needs_date_order(read, column):
    cells = ["01/01/2024", "03/04/2024"]
    with pytest.raises(Refusal, match=r'line 3: "03/04/2024" in column "x".*--date-order'):
        column(cells)
    assert column(cells, date_order="dmy")[1][1] == at("2024-04-03")
    assert column(cells, date_order="mdy")[1][1] == at("2024-03-04")
    assert column(cells, drop=("x",)) == ("category", cells)
    assert read("a,b\n03/04/2024,12/31/2024\n").frame["a"][0] == at("2024-03-04")


def test_an_ambiguous_number_needs_decimal(read, column):
    for text in ("x;y\n1.234;a\n", 'x,y\n"1,234",a\n'):
        with pytest.raises(Refusal, match=r'line 2: "1.234" in column "x".*--decimal'):
            read(text)
    assert column(["1,234"], decimal=",") == ("number", [1.234])
    assert column(["1,234"], decimal=".") == ("number", [1234])
    assert read("x;y\n1.234;0,5\n").frame["x"][0] == 1234


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "12", "12"],
        ["NA", "None", "DE"],
        ["$5", "€5"],
        ["2 kg", "2 lb"],
        ["1.2.10", "1.3.11"],
        ["+", "-"],
    ],
)
def test_what_only_resembles_a_number_stays_as_typed(column, cells):
    assert column(cells) == ("category", cells)


def test_na_adds_to_the_missing_marks(column):
    assert column(["a", "?", "NULL", "\\N"], na=("?",)) == ("category", ["a", None, None, None])
    assert column(["5", "-999"], na=("-999",)) == ("number", [5, None])


def test_a_stray_cell_among_numbers_is_refused_with_its_line(column):
    cells = [f"{number}.5" for number in range(30)] + ["about 7"]
    with pytest.raises(Refusal, match=r'line 32: "about 7" in column "x" is not a number.*--na \'about 7\''):
        column(cells)
    assert column(cells, na=("about 7",))[0] == "number"
    assert column(cells, types={"x": "category"}) == ("category", cells)


def test_many_stray_cells_make_a_category_and_a_warning(read):
    table = read("x,y\n" + "".join(f"{cell},a\n" for cell in [1.5, 2.5, "unknown", 3.5, 4.5]))
    assert table.columns[0].type == "category"
    assert "--na unknown" in table.problems[0].message


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("x", [10**19 + number for number in SHUFFLED], "id"),
        ("x", [f"{number:05}" for number in SHUFFLED], "id"),
        ("x", [f"A-{number}" for number in SHUFFLED], "id"),
        ("x", range(5001, 5061), "id"),
        ("x", SHUFFLED, "id"),
        ("userId", [number * 977 for number in SHUFFLED], "id"),
        ("invoice_no", [*SHUFFLED, "C17"], "id"),
        ("编号", [3, 9, 27], "id"),
        ("store_id", [1, 2, 3] * 20, "number"),
        ("paid", [number * 977 for number in SHUFFLED], "number"),
        ("income", sorted(number**2 for number in SHUFFLED), "number"),
        ("age", [number + 17 for number in SHUFFLED], "number"),
        ("year", range(1960, 2020), "number"),
        ("x", [f"it came {number} days late and was broken" for number in SHUFFLED], "text"),
        ("x", [f"快递晚了{number}天，包装也破损了" for number in SHUFFLED], "text"),
        ("x", ["No phone service", "Fiber optic"] * 30, "category"),
    ],
)
def test_ids_and_text_are_told_from_measurements_and_categories(column, name, cells, kind):
    found, values = column(cells, name)
    assert found == kind
    assert values == [cell if kind == "number" else str(cell) for cell in cells]


def test_copied_rows_do_not_hide_an_id(read):
    rows = "".join(f"A-{number},{number % 3}\n" for number in SHUFFLED)
    assert read("ref,x\n" + rows * 2).columns[0].type == "id"


def test_known_columns_keep_their_types_in_a_single_row(read):
    known = {"code": "category", "n": "number", "day": "datetime", "note": "text", "gone": "number"}
    text = "code,n,day,note,new\n12,007,,5,03/04/2024\n"
    table = read(text, known=known, types={"gone": "number"}, drop=("gone",))
    assert [column.type for column in table.columns] == ["category", "number", "datetime", "text", "category"]
    assert table.frame.drop(columns="day").iloc[0].tolist() == ["12", 7, "5", "03/04/2024"]
    assert table.frame["day"].dtype == "datetime64[us]"


def test_a_known_number_that_no_longer_parses_stays_text_unless_type_insists(column):
    assert column(["1", "many"], known={"x": "number"}) == ("category", ["1", "many"])
    with pytest.raises(Refusal, match='line 3: "many" in column "x" is not a number'):
        column(["1", "many"], known={"x": "number"}, types={"x": "number"})


def test_classes_are_kept_exactly_as_typed(column):
    classes = ["NA", "None", "007", "7", "1.0", "TRUE", "null", "nan"]
    assert column([*classes, "", "\\N", "NULL"], target="x") == ("category", [*classes, None, None, None])


def test_spellings_of_a_class_merge_into_the_first(read):
    table = read("x,y\n1,Yes\n2,yes\n3,Yes \n4,No\n5,yes\n6,yes\n", target="y")
    assert table.frame["y"].tolist() == ["Yes", "Yes", "Yes", "No", "Yes", "Yes"]
    assert [problem.severity for problem in table.problems] == ["note"]
    assert '"Yes", "yes"' in table.problems[0].message


def test_one_number_in_two_spellings_is_two_classes_and_a_warning(read):
    table = read("x,y\na,1\nb,1.0\nc,0\n", target="y")
    assert table.frame["y"].tolist() == ["1", "1.0", "0"]
    assert '"1", "1.0"' in table.problems[0].message


@pytest.mark.parametrize(
    ("cells", "kind", "found"),
    [
        ([3, 4, 5, 6, 7, 8] * 5, None, "category"),
        (["0.0", "1.0"] * 5, None, "category"),
        (list(range(1, 30)) * 2, None, "number"),
        ([0.5, 1.5, 2.25] * 5, None, "number"),
        ([3, 4, 5] * 5, "table-regression", "number"),
        (list(range(1, 30)) * 2, "table-classification", "category"),
        (["", ""], "table-regression", "number"),
    ],
)
def test_the_kind_or_else_the_values_decide_the_targets_type(column, cells, kind, found):
    assert column(cells, target="x", kind=kind)[0] == found


def test_a_regression_target_must_be_numbers(column):
    with pytest.raises(Refusal, match=r'"high" in column "x" is not a number.*--kind table-classification'):
        column(["1", "high"], target="x", kind="table-regression")
