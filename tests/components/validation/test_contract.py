import json
import random
import subprocess
import sys

import great_expectations as gx

from noria_components.tables.schema import Goal
from noria_components.validation.checking import validate
from noria_components.validation.contract import MAX_CATEGORIES, accept_warnings, infer_contract

NEW = ("99,gold,2025-06-01 08:30:00,,x,maybe,1", "3,pro,2020-01-01,,x,no,2")
NEW_HEADER = "age,plan,joined,bonus,note,churn,extra"


def rules_on(contract, column):
    return {
        rule["type"].removeprefix("expect_column_"): rule
        for rule in json.loads(contract)["expectations"]
        if rule["kwargs"].get("column") == column
    }


def test_great_expectations_itself_reads_the_inferred_contract(contract):
    document = json.loads(contract)
    suite = gx.ExpectationSuite(**document)
    assert [(each.expectation_type, each.severity.value) for each in suite.expectations] == [
        (rule["type"], rule["severity"]) for rule in document["expectations"]
    ]


def test_the_contract_is_readable_and_holds_nothing_volatile(contract):
    assert '"kwargs": {"column": "age", "min_value": 20, "max_value": 50},\n' in contract
    assert '"id"' not in contract


def test_a_dropped_column_gets_no_rule_and_the_target_may_have_gaps(contract):
    assert rules_on(contract, "note") == {}
    assert set(rules_on(contract, "churn")) == {"to_exist", "values_to_be_in_set"}


def test_an_open_list_and_an_empty_column_get_no_list_of_values(read):
    towns = [f"镇{number // 3},,a" for number in range(3 * MAX_CATEGORIES + 3)]
    contract = infer_contract(read(["城镇,blank,y", *towns], Goal(target="y")), Goal(target="y"))
    assert "values_to_be_in_set" not in rules_on(contract, "城镇")
    assert set(rules_on(contract, "blank")) == {"to_exist"}
    assert "城镇" in contract


def test_accepting_covers_the_new_table_and_still_the_old(first, later, contract):
    table = later(*NEW, header=NEW_HEADER)
    assert len(validate(table, contract).warnings) == 6
    widened = accept_warnings(contract, table)
    assert validate(table, widened).findings == validate(first, widened).findings == ()
    assert rules_on(widened, "age")["values_to_be_between"]["kwargs"]["max_value"] == 99


def test_accepting_keeps_the_users_rules_and_never_lifts_a_failure(later, contract):
    suite = json.loads(contract.replace('"max_value": 50}', '"max_value": 120}'))
    mine = {"type": "expect_column_values_to_be_between", "kwargs": {"column": "age", "min_value": 18}}
    suite["expectations"].append(mine | {"severity": "warning", "description": "Adults only"})
    for rule in suite["expectations"]:
        if rule["kwargs"].get("value_set") == ["basic", "pro"]:
            rule["severity"] = "critical"
    table = later(*NEW, "old,pro,2024-02-01,,x,no,3", header=NEW_HEADER)
    widened = accept_warnings(json.dumps(suite), table)
    assert [each.rule for each in validate(table, widened).findings] == [
        '"age" must hold numbers.',
        '"plan" must be one of "basic", "pro".',
        '"age" should be at least 18 (Adults only).',
    ]
    assert '"min_value": 3, "max_value": 120' in widened


def test_accepting_nothing_leaves_the_text_as_typed(first, contract):
    typed = json.dumps(json.loads(contract), indent=8)
    assert accept_warnings(typed, first) == typed


def test_bounds_hold_their_own_extremes_to_the_last_digit(read):
    chance, goal = random.Random(0), Goal(target="y")
    numbers = [[chance.uniform(-1, 1) * 10.0**power for power in range(-20, 21, 5)] for _ in range(5)]
    times = ["0001-01-01", "2024-01-01 10:00:00.123456", "9999-12-31", "2024-01-01", "2024-05-05"]
    lines = [",".join([*map(repr, row), time, "a"]) for row, time in zip(numbers, times, strict=True)]
    table = read([",".join("abcdefghity"), *lines], goal)
    assert table.frame["t"].dtype.kind == "M"
    assert validate(table, infer_contract(table, goal)).findings == ()


def test_inferring_and_reporting_do_not_import_great_expectations():
    script = (
        "import sys, noria_components.validation.report; assert 'pandas' not in sys.modules;"
        "import noria_components.validation.contract; assert 'great_expectations' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
