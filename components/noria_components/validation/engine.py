"""The one module that talks to Great Expectations."""

import logging
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import great_expectations as gx
import pandas as pd
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)
from great_expectations.datasource.fluent.interfaces import Batch
from great_expectations.exceptions.exceptions import GreatExpectationsError
from great_expectations.expectations.expectation import Expectation
from great_expectations.expectations.registry import get_expectation_impl

from noria_components.validation.suite import Rule

_MOST_POSITIONS = 200

# It logs a traceback for each rule that cannot run. The report names those rules instead.
logging.getLogger("great_expectations").setLevel(logging.CRITICAL)


@dataclass(frozen=True)
class Outcome:
    """`positions` are those of the first rows that break the rule. `error` says why it could not run."""

    held: bool
    unexpected_count: int = 0
    positions: tuple[int, ...] = ()
    observed: object = None
    error: str | None = None


def argument_fault(rule: Rule) -> str | None:
    try:
        get_expectation_impl(rule.type)(**rule.kwargs)
    except (GreatExpectationsError, ValueError, TypeError) as error:
        if not hasattr(error, "errors"):
            return f"{str(error).rstrip('.')}."
        first = error.errors()[0]
        name, message = first["loc"][0], first["msg"].rstrip(".")
        if first["type"] == "value_error.extra":
            return f'this type of rule takes no "{name}".'
        return f"{message}." if name == "__root__" else f'"{name}" is wrong: {message}.'
    return None


def run_rules(frame: pd.DataFrame, rules: Sequence[Rule]) -> list[Outcome]:
    """One outcome for each rule, in order."""
    batch = _batch(frame.set_axis(_aliases(frame.columns), axis="columns").reset_index(drop=True))
    suite = gx.ExpectationSuite("contract", [_expectation(*numbered) for numbered in enumerate(rules)])
    with warnings.catch_warnings(action="ignore"):
        validation = batch.validate(
            suite, result_format={"result_format": "SUMMARY", "partial_unexpected_count": _MOST_POSITIONS}
        )
    # Results come back in another order.
    return [_outcome(result) for result in sorted(validation.results, key=_number)]


def _batch(frame: pd.DataFrame) -> Batch:
    """In a context in memory, with no analytics, progress bars or Data Docs."""
    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        analytics_enabled=False,
        progress_bars=ProgressBarsConfig(globally=False),
    )
    source = gx.get_context(project_config=config, mode="ephemeral").data_sources.add_pandas("table")
    definition = source.add_dataframe_asset("table").add_batch_definition_whole_dataframe("table")
    return definition.get_batch({"dataframe": frame})


def _aliases(names: Iterable[str]) -> list[str]:
    """Great Expectations matches names without regard to case, and would check "Age" in place of "age"."""
    return [f"c{name.encode(errors='surrogatepass').hex()}" for name in names]


def _expectation(number: int, rule: Rule) -> Expectation:
    kwargs = dict(rule.kwargs)
    for key in kwargs.keys() & {"column", "column_A", "column_B"}:
        (kwargs[key],) = _aliases([kwargs[key]])
    for key in kwargs.keys() & {"column_list", "column_set"}:
        kwargs[key] = _aliases(kwargs[key])
    return get_expectation_impl(rule.type)(**kwargs, meta={"number": number})


def _number(result: Any) -> int:
    return int(result.expectation_config.meta["number"])


def _outcome(result: Any) -> Outcome:
    # A rule that raised has either one record of the error, or one for each metric that failed.
    info = result.exception_info or {}
    for failure in [info] if "raised_exception" in info else info.values():
        if failure["raised_exception"]:
            return Outcome(held=False, error=failure["exception_message"])
    found = result.result
    return Outcome(
        held=bool(result.success),
        unexpected_count=found.get("unexpected_count") or 0,
        positions=tuple(found.get("partial_unexpected_index_list") or ()),
        observed=found.get("observed_value"),
    )
