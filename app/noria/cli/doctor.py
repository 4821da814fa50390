"""`noria doctor`."""

import json
from typing import TYPE_CHECKING

import typer

from noria.cli.options import Json

if TYPE_CHECKING:
    from noria_components.checkup.findings import Finding

_COLOURS = {"passed": "green", "failed": "red", "absent": None}


def doctor(as_json: Json = False) -> None:
    """Check this installation and this machine, and say how to mend each failure."""
    from noria.services.doctor.installation import examine_all
    from noria_core.errors import NoriaError

    findings: list[Finding] = []
    for finding in examine_all():
        if not as_json:
            _print(finding, heading=not findings or findings[-1].subject != finding.subject)
        findings.append(finding)
    failed = [f"{one.check} ({one.subject})" for one in findings if one.outcome == "failed"]
    if as_json:
        checks = [one.model_dump(mode="json") for one in findings]
        typer.echo(json.dumps({"healthy": not failed, "checks": checks}, ensure_ascii=False))
    if failed:
        raise NoriaError(f"{len(failed)} of {len(findings)} checks failed: {', '.join(failed)}.")
    if not as_json:
        typer.echo(f"None of the {len(findings)} checks failed.")


def _print(finding: "Finding", heading: bool) -> None:
    if heading:
        typer.secho(finding.subject, bold=True)
    handed_back = f". Handed back to the CPU: {', '.join(finding.on_cpu)}" if finding.on_cpu else ""
    outcome = typer.style(finding.outcome, fg=_COLOURS[finding.outcome])
    typer.echo(f"  {outcome}  {finding.check:<15} {finding.detail}{handed_back}")
    if finding.mend:
        typer.echo(f"{'':<26}{finding.mend}")
