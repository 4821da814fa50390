"""What a validation found. This module imports neither Great Expectations nor pandas."""

from collections.abc import Collection
from typing import Self

from pydantic import Field

from noria_components.tables.masking import MASK
from noria_components.tables.schema import Severity
from noria_components.tables.wording import counted, quoted
from noria_core.records import Record

_FINDINGS_IN_SUMMARY = 5
_SAMPLES_IN_SUMMARY = 3


class Sample(Record):
    row: int = Field(description="Counted from 1, without the header.")
    value: str | None = Field(description="None for an empty cell.")


class Finding(Record):
    """A rule that the table breaks. Only an error stops a run."""

    column: str | None = Field(description="None for a rule about the whole table.")
    rule: str
    severity: Severity
    unexpected_count: int = Field(0, description="Rows that break the rule, if it is checked row by row.")
    samples: tuple[Sample, ...] = ()
    observed: str | None = Field(None, description="What was found instead, where rows do not show it.")

    def describe(self) -> str:
        parts = [self.rule]
        if self.observed:
            parts.append(self.observed)
        if self.samples:
            shown = ", ".join(
                f"row {sample.row} ({'empty' if sample.value is None else quoted(sample.value)})"
                for sample in self.samples[:_SAMPLES_IN_SUMMARY]
            )
            more = ", ..." if self.unexpected_count > _SAMPLES_IN_SUMMARY else "."
            parts.append(f"Broken in {counted(self.unexpected_count, 'row')}: {shown}{more}")
        return " ".join(parts)


class HeldRule(Record):
    column: str | None
    rule: str


def _is_about(column: str | None, sensitive: Collection[str]) -> bool:
    """A rule on several columns names them all, with commas between."""
    return any(f", {name}, " in f", {column}, " for name in sensitive)


class ValidationReport(Record):
    rows: int
    rules: int = Field(description="Rules in the contract. Those on a missing column make one finding.")
    findings: tuple[Finding, ...] = ()
    held: tuple[HeldRule, ...] = ()

    @property
    def failures(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.severity is Severity.ERROR)

    @property
    def warnings(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.severity is not Severity.ERROR)

    @property
    def passed(self) -> bool:
        return not self.failures

    def masked(self, sensitive: Collection[str]) -> Self:
        findings = tuple(
            finding.model_copy(
                update={
                    "observed": None,
                    "samples": tuple(
                        Sample(row=one.row, value=one.value and MASK) for one in finding.samples
                    ),
                }
            )
            if _is_about(finding.column, sensitive)
            else finding
            for finding in self.findings
        )
        return self.model_copy(update={"findings": findings})

    def summary(self) -> str:
        """The verdict, then a line for each failure or, if there is none, for each warning."""
        findings = self.failures or self.warnings
        if not findings:
            return f"The data keeps its contract: {counted(self.rules, 'rule')}, {counted(self.rows, 'row')}."
        lines = [
            f"The data breaks {counted(len(findings), 'rule')} of its contract:"
            if self.failures
            else f"The data keeps its contract, with {counted(len(findings), 'warning')}:"
        ]
        lines += [f"- {finding.describe()}" for finding in findings[:_FINDINGS_IN_SUMMARY]]
        if len(findings) > _FINDINGS_IN_SUMMARY:
            lines.append(f"- {len(findings) - _FINDINGS_IN_SUMMARY:,} more are in the report.")
        return "\n".join(lines)
