import contextlib
import dataclasses
import json

import pytest

from noria_components.tables.schema import Goal, Severity
from noria_components.validation.checking import validate
from noria_components.validation.contract import infer_contract, known_columns, parse_contract
from noria_components.validation.sentences import SENTENCES
from noria_components.validation.suite import Contract
from noria_core.errors import Refusal

GOOD = "30,pro,2024-02-01,2,x,yes"


def samples(finding):
    return [(sample.row, sample.value) for sample in finding.samples]


def test_a_table_keeps_the_contract_inferred_from_it(first, contract, capfd):
    report = validate(first, contract)
    assert (report.passed, report.findings, report.rows) == (True, (), 12)
    assert len(report.held) == report.rules == len(json.loads(contract)["expectations"])
    assert capfd.readouterr() == ("", "")


def test_a_word_among_numbers_fails_and_names_column_rule_and_rows(later, contract):
    report = validate(later(GOOD, "old,pro,2024-02-01,2,x,no", "n/a,pro,2024-02-01,2,x,no", GOOD), contract)
    (finding,) = report.findings
    assert (finding.column, finding.unexpected_count, samples(finding)) == ("age", 1, [(2, "old")])
    assert report.summary() == (
        'The data breaks 1 rule of its contract:\n- "age" must hold numbers. Broken in 1 row: row 2 ("old").'
    )


def test_an_impossible_date_fails_and_the_other_dates_are_still_checked(later, contract):
    report = validate(later("30,pro,2024-02-31,2,x,no", "30,pro,2030-01-01,2,x,no", GOOD), contract)
    assert [(each.rule, samples(each)) for each in report.findings] == [
        ('"joined" must hold dates.', [(1, "2024-02-31")]),
        ('"joined" should be between 2024-01-05 and 2024-03-15.', [(2, "2030-01-01")]),
    ]


def test_new_ranges_categories_classes_and_columns_only_warn(later, contract):
    table = later(
        "99,gold,2024-02-01,2,x,maybe,1", GOOD + ",2", header="age,plan,joined,bonus,note,churn,extra"
    )
    report = validate(table, contract)
    assert report.passed
    assert {each.column: samples(each) or each.observed for each in report.warnings} == {
        None: 'New: "extra".',
        "age": [(1, "99")],
        "plan": [(1, "gold")],
        "churn": [(1, "maybe")],
    }


def test_a_common_new_value_does_not_hide_a_rare_one(later, contract):
    rows = [GOOD.replace("pro", "gold")] * 30 + [GOOD.replace("pro", "free")]
    (finding,) = validate(later(*rows), contract).findings
    assert (finding.unexpected_count, samples(finding)[:3]) == (31, [(1, "gold"), (31, "free"), (2, "gold")])


def test_a_missing_column_is_one_failure_and_a_dropped_one_is_none(later, contract):
    report = validate(later("30,2024-02-01,2,yes", header="Age,joined,bonus,churn"), contract)
    assert [(each.column, each.observed) for each in report.failures] == [
        ("age", 'It has "Age" instead.'),
        ("plan", "It is missing."),
    ]


def test_deleting_the_rule_that_a_column_exists_makes_it_optional(later, contract):
    suite = json.loads(contract)
    suite["expectations"] = [rule for rule in suite["expectations"] if rule["kwargs"] != {"column": "bonus"}]
    table = later("30,pro,2024-02-01,x,yes", header="age,plan,joined,note,churn")
    assert validate(table, json.dumps(suite)).findings == ()


def test_columns_that_went_empty_are_noticed_but_the_target_may_be_empty(later, contract):
    report = validate(later(",pro,2024-02-01,,x,", ",pro,2024-02-01,,y,"), contract)
    assert [(each.column, each.severity) for each in report.findings] == [
        ("age", Severity.ERROR),
        ("bonus", Severity.WARNING),
    ]
    assert samples(report.failures[0]) == [(1, None), (2, None)]


def test_a_table_without_rows_fails(first, contract):
    report = validate(dataclasses.replace(first, frame=first.frame.iloc[:0]), contract)
    assert [each.describe() for each in report.failures] == [
        "The number of rows must be at least 1. Found 0."
    ]


@pytest.mark.parametrize("name", ["a.b", 'say "hi"', "年龄（岁）", "AGE", "`x` {0} %s"])
def test_an_odd_name_is_checked_as_its_own_column(read, name):
    header = 'age,"{}",y'.format(name.replace('"', '""'))
    first = read([header, "1,10.5,a", "2,20.5,b"], Goal(target="y"))
    later = read([header, "1,99,a", "2,15,b"], Goal(target="y"), first.columns)
    (finding,) = validate(later, infer_contract(first, Goal(target="y"))).findings
    assert (finding.column, samples(finding)) == (name, [(1, "99")])


def test_classes_are_compared_as_typed(read):
    goal = Goal(target="y")
    first = read(["x,y", "1,NA", "2,007", "3,1.0", "4,true", "5,2024-01-01"], goal)
    later = read(["x,y", "1,NA", "2,7", "3,1.0", "4,true", "5,2024-01-01"], goal, first.columns)
    (finding,) = validate(later, infer_contract(first, goal)).findings
    assert samples(finding) == [(2, "7")]


def test_a_contract_alone_gives_the_reader_its_types(read):
    goal = Goal(target="y")
    contract = infer_contract(read(["code,n,y", "007,1,a", "12,2,b"], goal), goal)
    table = read(["code,n,y", "12,1,a", "12,two,b"], goal, known_columns(contract))
    assert [(each.column, samples(each)) for each in validate(table, contract).findings] == [
        ("n", [(2, "two")])
    ]


def test_values_match_with_or_without_their_quotes(read, only):
    table = read(["n,y", "1.5,1", "2,2", "7,3"], Goal(target="y"))
    for column, values in (("y", [1, 2]), ("n", ["1.5", "2"])):
        rule = only("expect_column_values_to_be_in_set", column=column, value_set=values)
        assert [sample.row for sample in validate(table, rule).failures[0].samples] == [3]


def test_a_rule_that_raises_is_a_finding_and_never_a_pass(first, only):
    (finding,) = validate(
        first, only("expect_column_mean_to_be_between", column="plan", min_value=1)
    ).failures
    assert "could not run" in finding.observed


def test_a_rule_on_two_columns_shows_both_cells(first, only):
    rule = only("expect_column_pair_values_a_to_be_greater_than_b", column_A="bonus", column_B="age")
    assert samples(validate(first, rule).failures[0])[0] == (1, "1.5, 20")


AGE, PLAN = {"column": "age"}, {"column": "plan"}
HIGH = {"min_value": 1000}
BROKEN = {
    "column_to_exist": AGE | {"column_index": 3},
    "column_values_to_be_of_type": {"column": "note", "type_": "float"},
    "column_values_to_not_be_null": {"column": "bonus"},
    "column_proportion_of_non_null_values_to_be_between": {"column": "bonus", "min_value": 0.9},
    "column_values_to_be_between": {"column": "joined", "max_value": "2024-02-01T10:00:00Z"},
    "column_values_to_be_in_set": PLAN | {"value_set": ["pro"]},
    "table_columns_to_match_set": {"column_set": ["age", "height"]},
    "table_row_count_to_be_between": HIGH,
    "column_values_to_be_null": AGE,
    "column_values_to_be_unique": AGE,
    "column_values_to_not_be_in_set": PLAN | {"value_set": ["pro"]},
    "column_values_to_be_increasing": AGE,
    "column_values_to_be_decreasing": AGE,
    "column_values_to_match_regex": PLAN | {"regex": "^b"},
    "column_values_to_not_match_regex": PLAN | {"regex": "^b"},
    "column_values_to_match_regex_list": PLAN | {"regex_list": ["^b"]},
    "column_values_to_not_match_regex_list": PLAN | {"regex_list": ["^b"]},
    "column_values_to_be_json_parseable": PLAN,
    "column_value_lengths_to_be_between": PLAN | HIGH,
    "column_value_lengths_to_equal": PLAN | {"value": 3},
    "column_value_z_scores_to_be_less_than": AGE | {"threshold": 0.5, "double_sided": True},
    "column_distinct_values_to_be_in_set": PLAN | {"value_set": ["pro"]},
    "column_distinct_values_to_contain_set": PLAN | {"value_set": ["gold"]},
    "column_distinct_values_to_equal_set": PLAN | {"value_set": ["pro"]},
    "column_most_common_value_to_be_in_set": PLAN | {"value_set": ["pro"]},
    "column_min_to_be_between": {"column": "joined", "min_value": "2025-01-01"},
    "column_max_to_be_between": AGE | HIGH,
    "column_mean_to_be_between": AGE | HIGH,
    "column_median_to_be_between": AGE | HIGH,
    "column_stdev_to_be_between": AGE | HIGH,
    "column_sum_to_be_between": AGE | HIGH,
    "column_quantile_values_to_be_between": AGE
    | {"quantile_ranges": {"quantiles": [0.5], "value_ranges": [[0, 1]]}},
    "column_unique_value_count_to_be_between": AGE | HIGH,
    "column_proportion_of_unique_values_to_be_between": AGE | {"min_value": 0.9},
    "column_pair_values_to_be_equal": {"column_A": "age", "column_B": "bonus"},
    "column_pair_values_a_to_be_greater_than_b": {"column_A": "bonus", "column_B": "age"},
    "compound_columns_to_be_unique": {"column_list": ["age", "plan"]},
    "multicolumn_sum_to_equal": {"column_list": ["age", "bonus"], "sum_total": 1},
    "table_columns_to_match_ordered_list": {"column_list": ["plan", "age"]},
    "table_column_count_to_be_between": HIGH,
    "table_column_count_to_equal": {"value": 1},
    "table_row_count_to_equal": {"value": 1},
}


def test_every_allowed_type_of_rule_runs_and_can_fail(first):
    rules = [{"type": name, "kwargs": BROKEN[name.removeprefix("expect_")]} for name in SENTENCES]
    report = validate(first, json.dumps({"expectations": rules}))
    assert report.held == ()
    assert [each.describe() for each in report.failures if "could not run" in each.describe()] == []
    assert [each.rule for each in report.failures if not (each.samples or each.observed)] == []


def test_a_rule_short_of_an_argument_is_refused_or_runs(first, only):
    accepted = []
    for name, kwargs in BROKEN.items():
        for absent in kwargs:
            contract = only(f"expect_{name}", **{key: kwargs[key] for key in kwargs if key != absent})
            with contextlib.suppress(Refusal):
                accepted += parse_contract(contract).expectations
    report = validate(first, Contract(expectations=accepted).to_text())
    assert len(report.findings) + len(report.held) == len(accepted) > 0
