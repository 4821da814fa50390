"""The rules that a contract may hold, each as a plain sentence.

A type that is not listed here is refused. Those left out run SQL, or follow references to other hosts.
"""

from collections.abc import Mapping
from typing import Any

from noria_components.tables.schema import ColumnType
from noria_components.tables.wording import listed, printable, quoted, spell
from noria_components.validation import suite
from noria_components.validation.suite import Rule

SENTENCES = {
    suite.EXISTS: "The table must have the column {column}",
    suite.OF_TYPE: "{column} must hold {type_}",
    suite.NOT_NULL: "{column} must be filled",
    suite.FILLED_SHARE: "The filled share of {column} must be {range}",
    suite.BETWEEN: "{column} must be {range}",
    suite.IN_SET: "{column} must be one of {value_set}",
    suite.COLUMN_SET: "The table must have the columns {column_set}",
    suite.ROW_COUNT: "The number of rows must be {range}",
    "expect_column_values_to_be_null": "{column} must be empty",
    "expect_column_values_to_be_unique": "{column} must not repeat a value",
    "expect_column_values_to_not_be_in_set": "{column} must be none of {value_set}",
    "expect_column_values_to_be_increasing": "{column} must increase from row to row",
    "expect_column_values_to_be_decreasing": "{column} must decrease from row to row",
    "expect_column_values_to_match_regex": "{column} must match the pattern {regex}",
    "expect_column_values_to_not_match_regex": "{column} must not match the pattern {regex}",
    "expect_column_values_to_match_regex_list": "{column} must match the patterns {regex_list}",
    "expect_column_values_to_not_match_regex_list": "{column} must match none of the patterns {regex_list}",
    "expect_column_values_to_be_json_parseable": "{column} must hold JSON",
    "expect_column_value_lengths_to_be_between": "The length of {column} must be {range}",
    "expect_column_value_lengths_to_equal": "The length of {column} must be {value}",
    "expect_column_value_z_scores_to_be_less_than": "The z-score of {column} must be under {threshold}",
    "expect_column_distinct_values_to_be_in_set": "{column} must hold no values but {value_set}",
    "expect_column_distinct_values_to_contain_set": "{column} must hold each of {value_set}",
    "expect_column_distinct_values_to_equal_set": "{column} must hold each of {value_set}, and no others",
    "expect_column_most_common_value_to_be_in_set": "The commonest {column} must be one of {value_set}",
    "expect_column_min_to_be_between": "The lowest {column} must be {range}",
    "expect_column_max_to_be_between": "The highest {column} must be {range}",
    "expect_column_mean_to_be_between": "The mean of {column} must be {range}",
    "expect_column_median_to_be_between": "The median of {column} must be {range}",
    "expect_column_stdev_to_be_between": "The standard deviation of {column} must be {range}",
    "expect_column_sum_to_be_between": "The sum of {column} must be {range}",
    "expect_column_quantile_values_to_be_between": "The quantiles of {column} must lie in their ranges",
    "expect_column_unique_value_count_to_be_between": "The count of values in {column} must be {range}",
    "expect_column_proportion_of_unique_values_to_be_between": "The unique share of {column} must be {range}",
    "expect_column_pair_values_to_be_equal": "{column_A} must equal {column_B}",
    "expect_column_pair_values_a_to_be_greater_than_b": "{column_A} must be {above} {column_B}",
    "expect_compound_columns_to_be_unique": "{column_list} together must not repeat",
    "expect_multicolumn_sum_to_equal": "{column_list} must add up to {sum_total}",
    "expect_table_columns_to_match_ordered_list": "The columns must be {column_list}, in that order",
    "expect_table_column_count_to_be_between": "The number of columns must be {range}",
    "expect_table_column_count_to_equal": "The number of columns must be {value}",
    "expect_table_row_count_to_equal": "The number of rows must be {value}",
}

_TYPE_WORDS = {ColumnType.NUMBER: "numbers", ColumnType.DATETIME: "dates", ColumnType.TEXT: "text"}


def sentence_for(rule: Rule) -> str:
    template = _template(rule)
    if rule.severity != "critical":
        template = template.replace(" must ", " should ")
    sentence = template.format_map(_words(rule.kwargs))
    if (share := float(rule.kwargs.get("mostly", 1))) < 1:
        sentence += f" in at least {share * 100:g}% of rows"
    return f"{sentence} ({printable(rule.description).rstrip('.')})." if rule.description else f"{sentence}."


def _template(rule: Rule) -> str:
    if rule.inferred and rule.type == suite.COLUMN_SET:
        return "The table must have no new columns"
    if rule.type == suite.FILLED_SHARE and _range(rule.kwargs) == "above 0":
        return "{column} must not be wholly empty"
    return SENTENCES[rule.type]


def _words(kwargs: Mapping[str, Any]) -> dict[str, str]:
    words = {key: _phrase(value) for key, value in kwargs.items()}
    if "type_" in kwargs:
        words["type_"] = _TYPE_WORDS[suite.TYPE_NAMES[kwargs["type_"]]]
    return words | {"range": _range(kwargs), "above": "at least" if kwargs.get("or_equal") else "above"}


def _phrase(value: object) -> str:
    if isinstance(value, list):
        return listed([spell(item) for item in value], 8) or "(none)"
    return quoted(value) if isinstance(value, str) else spell(value)


def _range(kwargs: Mapping[str, Any]) -> str:
    low, high = (printable(spell(kwargs.get(key))) for key in ("min_value", "max_value"))
    ends = []
    if kwargs.get("min_value") is not None:
        ends.append(f"{'above' if kwargs.get('strict_min') else 'at least'} {low}")
    if kwargs.get("max_value") is not None:
        ends.append(f"{'below' if kwargs.get('strict_max') else 'at most'} {high}")
    if len(ends) == 2 and not (kwargs.get("strict_min") or kwargs.get("strict_max")):
        return f"between {low} and {high}"
    return " and ".join(ends) or "anything"
