"""A validation as one HTML page. Great Expectations' Data Docs load assets from other hosts."""

from collections import defaultdict
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from noria_components.tables.wording import counted
from noria_components.validation.records import ValidationReport


def render_report(report: ValidationReport, title: str) -> str:
    held: dict[str | None, list[str]] = defaultdict(list)
    for rule in report.held:
        held[rule.column].append(rule.rule)
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    source = files("noria_components.validation").joinpath("report.html").read_text(encoding="utf-8")
    return environment.from_string(source).render(report=report, title=title, held=held, counted=counted)
