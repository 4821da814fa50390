"""From a contract's text to its records, refusing an edit that is broken or would run something."""

import difflib
import json
import math
import re
from typing import Any

from pydantic import TypeAdapter, ValidationError

from noria_components.tables.wording import listed, printable, quoted
from noria_components.validation.sentences import SENTENCES
from noria_components.validation.suite import OF_TYPE, TYPE_NAMES, Contract, Rule
from noria_core.errors import Refusal, TooLarge
from noria_core.records import Record

MAX_CHARACTERS = 10_000_000
MAX_RULES = 10_000

# Great Expectations takes these among the arguments too, where they would override the rule or the run.
_BESIDE_KWARGS = ("severity", "description", "notes", "meta", "id")
_SET_BY_NORIA = ("result_format", "catch_exceptions", "batch_id", "windows", "rendered_content")


class _QuantileRanges(Record):
    quantiles: list[float]
    value_ranges: list[list[float | None]]


# Great Expectations lets other shapes of these through, and then fails on them in the middle of a run.
_SHAPES: dict[str, tuple[TypeAdapter[Any], str]] = {
    **dict.fromkeys(("column", "column_A", "column_B"), (TypeAdapter(str), "a name in quotes")),
    **dict.fromkeys(("column_list", "column_set"), (TypeAdapter(list[str]), "a list of names in quotes")),
    "value_set": (TypeAdapter(list[Any]), "a list, in square brackets"),
    "mostly": (TypeAdapter(float), "a number from 0 to 1"),
    "quantile_ranges": (TypeAdapter(_QuantileRanges), 'like {"quantiles": [0.5], "value_ranges": [[1, 9]]}'),
}


def parse_contract(text: str) -> Contract:
    document = _read_json(text.removeprefix("\ufeff"))
    try:
        contract = Contract.model_validate(document)
    except ValidationError as error:
        raise Refusal(_misshapen(error)) from error
    if len(contract.expectations) > MAX_RULES:
        raise TooLarge(f"The contract has more than {MAX_RULES:,} rules, which is the limit.")
    for number, rule in enumerate(contract.expectations, 1):
        if fault := _unsafe(rule) or _unknown_type(rule) or _invalid(rule) or _impossible(rule):
            column = rule.kwargs.get("column")
            about = f" on {quoted(column)}" if isinstance(column, str) else ""
            raise Refusal(printable(f"Rule {number} of the contract ({rule.type[:80]}{about}): {fault}"))
    return contract


def _read_json(text: str) -> Any:
    if len(text) > MAX_CHARACTERS:
        raise TooLarge(f"The contract is longer than {MAX_CHARACTERS:,} characters, which is the limit.")
    try:
        return json.loads(
            text, object_pairs_hook=_without_repeats, parse_float=_finite, parse_constant=_finite
        )
    except json.JSONDecodeError as error:
        raise Refusal(
            f"The contract is not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}. "
            "Look there for a comma too many or too few, or a missing quote."
        ) from error
    except RecursionError as error:
        raise Refusal("The contract is nested too deeply to be a suite.") from error


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise Refusal(
                f"The contract gives {quoted(key)} twice in one place: as {quoted(str(fields[key]))} and as "
                f"{quoted(str(value))}. Remove one."
            )
        fields[key] = value
    return fields


def _finite(number: str) -> float:
    if not math.isfinite(float(number)):
        raise Refusal(
            f"The contract holds {number[:20]}, which is no finite number. Write null for no limit."
        )
    return float(number)


def _misshapen(error: ValidationError) -> str:
    fault = error.errors()[0]
    path, subject = fault["loc"], "The contract"
    if len(path) > 1 and path[0] == "expectations":
        path, subject = path[2:], f"Rule {int(path[1]) + 1} of the contract"
    if not path:
        return f"{subject} must be a JSON object, in braces."
    if fault["type"] == "extra_forbidden":
        return f'{subject} has the unknown field {quoted(str(path[0]))}. A rule\'s arguments go in "kwargs".'
    return f"{subject} is wrong at {quoted(str(path[0]))}: {fault['msg'].replace('tuple', 'list')}."


def _unsafe(rule: Rule) -> str | None:
    if rule.kwargs.get("row_condition") is not None:
        return '"row_condition" is evaluated as code, so it is not allowed. Rules apply to every row.'
    if '"$PARAMETER":' in json.dumps(rule.kwargs):
        return '"$PARAMETER" is evaluated as an expression, so it is not allowed. Write the value itself.'
    for key in rule.kwargs:
        if key in _BESIDE_KWARGS:
            return f'"{key}" belongs beside "kwargs", not inside it.'
        if key in _SET_BY_NORIA:
            return f'"{key}" is set by Noria. Remove it.'
    return None


def _unknown_type(rule: Rule) -> str | None:
    if rule.type in SENTENCES:
        return None
    close = difflib.get_close_matches(rule.type[:80].lower(), SENTENCES, n=1, cutoff=0.85)
    offer = f'Closest: "{close[0]}".' if close else "Rules that run queries or follow links are left out."
    return f"this is not a type of rule that Noria runs. {offer}"


def _invalid(rule: Rule) -> str | None:
    # Importing Great Expectations takes seconds, and inferring a contract does not need it.
    from noria_components.validation.engine import argument_fault

    for key, value in rule.kwargs.items():
        if key in _SHAPES:
            shape, wording = _SHAPES[key]
            try:
                shape.validate_json(json.dumps(value), strict=True)
            except ValidationError:
                return f'"{key}" must be {wording}.'
    return argument_fault(rule)


def _impossible(rule: Rule) -> str | None:
    """Faults that Great Expectations lets pass, or meets only when it runs the rule."""
    kwargs = rule.kwargs
    # It would give a pattern that is left out a default that every cell matches.
    if rule.type.endswith("_regex") and "regex" not in kwargs:
        return '"regex" is missing.'
    if rule.type == OF_TYPE and str(kwargs["type_"]) not in TYPE_NAMES:
        return f'"type_" must be one of {listed(list(TYPE_NAMES))}. Whole numbers are "float64" too.'
    low, high = kwargs.get("min_value"), kwargs.get("max_value")
    if isinstance(low, int | float) and isinstance(high, int | float) and low > high:
        return '"min_value" is above "max_value".'
    for pattern in [kwargs["regex"]] if "regex" in kwargs else kwargs.get("regex_list", []):
        try:
            re.compile(pattern)
        except (re.error, TypeError) as error:
            return f"{quoted(str(pattern))} is not a regular expression: {error}."
    return None
