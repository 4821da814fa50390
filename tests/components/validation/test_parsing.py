import json

import great_expectations as gx
import pytest

from noria_components.validation.contract import parse_contract
from noria_components.validation.sentences import SENTENCES
from noria_core.errors import Refusal

BETWEEN = "expect_column_values_to_be_between"
IN_SET = "expect_column_values_to_be_in_set"
REGEX = "expect_column_values_to_match_regex"


def refusal(text):
    with pytest.raises(Refusal) as refused:
        parse_contract(text)
    return str(refused.value)


def test_a_file_saved_on_windows_reads_the_same(contract):
    assert parse_contract("\ufeff" + contract.replace("\n", "\r\n")) == parse_contract(contract)


def test_a_suite_that_great_expectations_wrote_is_read():
    rule = gx.expectations.ExpectColumnValuesToBeBetween(column="age", min_value=1, severity="info")
    (parsed,) = parse_contract(json.dumps(gx.ExpectationSuite("s", [rule]).to_json_dict())).expectations
    assert (parsed.type, parsed.severity, parsed.kwargs["min_value"]) == (BETWEEN, "info", 1)


def test_a_lost_comma_names_its_line(contract):
    lines = contract.split("\n")
    lines[5] = lines[5].rstrip(",")
    assert "line 7" in refusal("\n".join(lines))


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("", "line 1"),
        ("[]", "must be a JSON object"),
        ("{}", '"expectations"'),
        ("[" * 100_000, "nested too deeply"),
        ('{"expectations": [3]}', "Rule 1"),
        ('{"expectations": [{"type": "x", "kwargs": {}, "severity": "fatal"}]}', "'critical', 'warning'"),
        ('{"expectations": [{"type": "x", "kwargs": {}, "column": "a"}]}', 'go in "kwargs"'),
        ('{"expectations": [{"type": "x", "kwargs": {"column": "a", "column": "b"}}]}', '"column" twice'),
        ('{"expectations": [{"type": "x", "kwargs": {"max_value": Infinity}}]}', "Write null"),
    ],
    ids=lambda value: value[:20],
)
def test_a_misshapen_contract_is_refused(text, named):
    assert named in refusal(text)


@pytest.mark.parametrize(
    ("expectation", "kwargs", "named"),
    [
        ("expect_column_value_to_be_between", {}, f'Closest: "{BETWEEN}"'),
        (BETWEEN, {"min_value": 1, "maximum": 2}, 'takes no "maximum"'),
        (BETWEEN, {"min_value": "ten"}, '"min_value" is wrong'),
        (BETWEEN, {"min_value": 2, "max_value": 1}, "is above"),
        (BETWEEN, {}, "min_value"),
        (BETWEEN, {"min_value": 1, "mostly": 95}, '"mostly" is wrong'),
        (BETWEEN, {"min_value": 1, "result_format": "BASIC"}, "set by Noria"),
        (BETWEEN, {"min_value": 1, "mostly": ""}, "a number from 0 to 1"),
        ("expect_column_quantile_values_to_be_between", {"quantile_ranges": {"a": 1}}, '"value_ranges"'),
        (IN_SET, {"value_set": "a, b"}, "must be a list"),
        (REGEX, {"regex": "(a"}, "not a regular expression"),
        ("expect_column_values_to_be_of_type", {"type_": "int64"}, '"float64" too'),
    ],
)
def test_a_broken_rule_is_named(only, expectation, kwargs, named):
    message = refusal(only(expectation, column="age", **kwargs))
    assert message.startswith(f'Rule 1 of the contract ({expectation} on "age")')
    assert named in message


@pytest.mark.parametrize(
    ("expectation", "kwargs", "named"),
    [
        (BETWEEN, {"min_value": 1, "row_condition": "age > 1", "condition_parser": "pandas"}, "as code"),
        (BETWEEN, {"min_value": 1, "row_condition": {"pass_through_filter": "age > 1"}}, "as code"),
        (BETWEEN, {"min_value": {"$PARAMETER": "1 + 1"}}, "as an expression"),
        ("unexpected_rows_expectation", {"unexpected_rows_query": "SELECT 1"}, "queries"),
        ("expect_query_results_to_match_comparison", {}, "queries"),
        ("expect_column_values_to_match_json_schema", {"json_schema": {}}, "not a type of rule"),
    ],
)
def test_a_rule_that_would_run_something_is_refused(only, expectation, kwargs, named):
    assert named in refusal(only(expectation, column="age", **kwargs))


def test_the_manual_lists_every_type_of_rule(request):
    manual = (request.config.rootpath / "docs/validation.md").read_text(encoding="utf-8")
    assert [name for name in SENTENCES if f"`{name.removeprefix('expect_')}`" not in manual] == []
