import re

from noria_components.tables.schema import Severity
from noria_components.validation.checking import validate
from noria_components.validation.records import Finding, HeldRule, Sample, ValidationReport
from noria_components.validation.report import render_report


def test_the_page_lists_what_failed_warned_and_passed_and_loads_nothing(later, contract):
    page = render_report(validate(later("old,gold,2024-02-01,2,x,no"), contract), "churn, version 2")
    _, failed, warned, passed = page.split("<h2>")
    assert "must hold numbers" in failed
    assert "<code>old</code>" in failed
    assert "<code>gold</code>" in warned
    assert "must hold dates" in passed
    assert not re.search(r"https?:|src=|href=|url\(|<script", page)


def test_users_text_stays_text():
    text = "<b>{{ 7 * 7 }}</b>"
    samples = (Sample(row=1, value=text),)
    finding = Finding(column=text, rule=text, severity=Severity.ERROR, observed=text, samples=samples)
    report = ValidationReport(rows=1, rules=2, findings=(finding,), held=(HeldRule(column=text, rule=text),))
    page = render_report(report, text)
    assert "<b>" not in page
    assert page.count("&lt;b&gt;{{ 7 * 7 }}&lt;/b&gt;") == 8


def test_the_summary_stays_short_and_cannot_steer_a_terminal():
    samples = tuple(Sample(row=row, value="\x1b[2J" + "x" * 200) for row in range(1, 11))
    finding = Finding(
        column="a", rule="A rule.", severity=Severity.ERROR, unexpected_count=99, samples=samples
    )
    summary = ValidationReport(rows=99, rules=50, findings=(finding,) * 50).summary()
    assert "\x1b" not in summary
    assert len(summary) < 2000
    assert summary.endswith("45 more are in the report.")
