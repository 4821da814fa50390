"""Checks a table against its contract."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import pandas as pd

from noria_components.tables.schema import Severity
from noria_components.tables.table import Table
from noria_components.tables.wording import listed, printable, spell
from noria_components.validation import suite
from noria_components.validation.coercion import Cells, coerce_cells, coerce_rule
from noria_components.validation.engine import Outcome, run_rules
from noria_components.validation.parsing import parse_contract
from noria_components.validation.records import Finding, HeldRule, Sample, ValidationReport
from noria_components.validation.sentences import sentence_for
from noria_components.validation.suite import Rule

SAMPLE_ROWS = 5

_SEVERITIES = {"critical": Severity.ERROR, "warning": Severity.WARNING, "info": Severity.NOTE}


def validate(table: Table, contract: str, called: Sequence[int] = ()) -> ValidationReport:
    """`called` are the positions of the rows that came from the prediction log."""
    rules, frame = parse_contract(contract).expectations, table.frame
    runnable = [rule for rule in rules if all(name in frame for name in rule.columns)]
    outcomes = _run(coerce_cells(frame, rules), [_excusing(rule, frame, called) for rule in runnable])
    checked = list(zip(runnable, outcomes, strict=True))
    broken = [_finding(rule, outcome, frame) for rule, outcome in checked if not outcome.held]
    return ValidationReport(
        rows=len(frame),
        rules=len(rules),
        findings=(*_missing_columns(rules, frame), *broken),
        held=tuple(
            HeldRule(column=_column(rule), rule=sentence_for(rule))
            for rule, outcome in checked
            if outcome.held
        ),
    )


def stopping_rows(table: Table, contract: str, called: Sequence[int]) -> set[int]:
    """The positions of the first rows that break a critical rule: up to 200 for each."""
    rules, frame = parse_contract(contract).expectations, table.frame
    critical = [one for one in rules if one.severity == "critical" and set(one.columns) <= set(frame.columns)]
    outcomes = _run(coerce_cells(frame, rules), [_excusing(rule, frame, called) for rule in critical])
    return {position for outcome in outcomes if not outcome.held for position in outcome.positions}


def _excusing(rule: Rule, frame: pd.DataFrame, called: Sequence[int]) -> Rule:
    """Callers send only a model's inputs, so an inferred rule does not count their empty cells."""
    if not (called and rule.inferred and rule.type == suite.NOT_NULL):
        return rule
    counted = len(frame) - int(frame[rule.columns[0]].iloc[list(called)].isna().sum())
    return rule.having(mostly=rule.kwargs.get("mostly", 1) * counted / len(frame))


def _missing_columns(rules: Sequence[Rule], frame: pd.DataFrame) -> Iterator[Finding]:
    """One finding for each, as grave as the gravest rule that needs it.

    Of the inferred rules only the one that says so needs a column: deleting it makes the column optional.
    """
    needed: dict[str, set[Severity]] = defaultdict(set)
    for rule in rules:
        if rule.type == suite.EXISTS or not rule.inferred:
            for name in rule.columns:
                needed[name].add(_SEVERITIES[rule.severity])
    unclaimed = {name.casefold(): name for name in frame.columns if name not in needed}
    for name, severities in needed.items():
        if name not in frame:
            severity = next(severity for severity in Severity if severity in severities)
            level: suite.Level = "critical" if severity is Severity.ERROR else "warning"
            sentence = sentence_for(Rule(type=suite.EXISTS, kwargs={"column": name}, severity=level))
            twin = unclaimed.get(name.casefold())
            observed = f"It has {listed([twin])} instead." if twin else "It is missing."
            yield Finding(column=name, rule=sentence, severity=severity, observed=observed)


def _run(cells: Cells, rules: Sequence[Rule]) -> list[Outcome]:
    by_type = iter(run_rules(cells.mixed, [rule for rule in rules if rule.type == suite.OF_TYPE]))
    others = [_fit(rule, cells.typed) for rule in rules if rule.type != suite.OF_TYPE]
    by_value = iter(run_rules(cells.typed, others))
    return [next(by_type if rule.type == suite.OF_TYPE else by_value) for rule in rules]


def _fit(rule: Rule, frame: pd.DataFrame) -> Rule:
    if rule.inferred and rule.type == suite.COLUMN_SET:
        # This one looks for new columns alone. Whether a column may be absent is up to its own rule.
        return rule.having(column_set=[name for name in rule.kwargs["column_set"] if name in frame])
    return coerce_rule(rule, frame[rule.kwargs["column"]]) if "column" in rule.kwargs else rule


def _column(rule: Rule) -> str | None:
    return ", ".join(rule.columns) or None


def _finding(rule: Rule, outcome: Outcome, frame: pd.DataFrame) -> Finding:
    return Finding(
        column=_column(rule),
        rule=sentence_for(rule),
        severity=_SEVERITIES[rule.severity],
        unexpected_count=outcome.unexpected_count,
        samples=_varied([_sample(frame, position, rule.columns) for position in outcome.positions]),
        observed=None if outcome.positions else _observed(rule, outcome, frame),
    )


def _varied(samples: Sequence[Sample]) -> tuple[Sample, ...]:
    """Different values come first, so that one common fault does not hide the others."""
    firsts = {sample.value: sample.row for sample in reversed(samples)}
    ranked = sorted(samples, key=lambda sample: firsts[sample.value] != sample.row)
    return tuple(ranked[:SAMPLE_ROWS])


def _sample(frame: pd.DataFrame, position: int, names: Sequence[str]) -> Sample:
    cells = [frame[name].iloc[position] for name in names]
    value = ", ".join("" if pd.isna(cell) else spell(cell)[:200] for cell in cells)
    return Sample(row=position + 1, value=value or None)


def _observed(rule: Rule, outcome: Outcome, frame: pd.DataFrame) -> str | None:
    if outcome.error is not None:
        cause = printable(outcome.error[:200]).rstrip(".")
        return f"The rule does not fit these cells, and could not run: {cause}."
    if rule.type.startswith("expect_table_columns_"):
        return _column_changes(rule, list(frame.columns))
    if rule.type == suite.EXISTS:
        return f"It is at position {list(frame.columns).index(rule.columns[0])}, counted from 0."
    if "value_set" in rule.kwargs and not isinstance(outcome.observed, list):
        return _values_found(list(frame[rule.columns[0]].dropna().unique()))
    if isinstance(outcome.observed, list):
        return _values_found(outcome.observed)
    return None if outcome.observed is None else f"Found {printable(spell(outcome.observed)[:200])}."


def _values_found(values: Sequence[object]) -> str:
    return f"Found {listed([spell(value) for value in values], 8) or 'no values'}."


def _column_changes(rule: Rule, present: list[str]) -> str:
    wanted = rule.kwargs.get("column_set") or rule.kwargs.get("column_list", [])
    new = [name for name in present if name not in wanted]
    missing = [] if rule.inferred else [name for name in wanted if name not in present]
    changes = [f"{word}: {listed(names)}." for word, names in (("New", new), ("Missing", missing)) if names]
    return " ".join(changes) or f"Found {listed(present, 8)}."
