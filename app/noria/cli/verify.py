"""`noria verify`."""

from typing import TYPE_CHECKING, Annotated

import typer

from noria.cli.options import Json

if TYPE_CHECKING:
    from noria_pipelines.upkeep.records import Finding


def verify(
    mend: Annotated[bool, typer.Option("--mend", help="Mend what can be mended without loss.")] = False,
    workspace: Annotated[
        str | None, typer.Option("--workspace", metavar="CODE", help="Only this one. Default: all.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Compare the database with DVC, MLflow, Label Studio, the gateway and the jobs' processes."""
    import sys
    from contextlib import redirect_stdout

    from noria.services import upkeep
    from noria_core.errors import NoriaError
    from noria_core.settings import load_settings

    with redirect_stdout(sys.stderr):
        found = upkeep.verify(load_settings(), mend=mend, workspace=workspace)
    if as_json:
        typer.echo(found.model_dump_json())
    else:
        for finding in found.findings:
            _print(finding)
        counts = (f"{name.replace('_', ' ')} {count:,}" for name, count in found.checked.items())
        typer.echo(f"Checked: {', '.join(counts) or 'nothing else'}.")
    if left := [one for one in found.findings if not one.mended]:
        mendable = sum(one.mendable for one in left)
        hint = f" `noria verify --mend` mends {mendable}." if mendable and not mend else ""
        raise NoriaError(f"The stores disagree. Findings: {len(left)}.{hint}")
    if not as_json:
        typer.echo("The stores agree.")


def _print(finding: "Finding") -> None:
    from noria_components.tables.wording import printable

    state = "mended" if finding.mended else "mendable" if finding.mendable else "fault"
    colour = {"mended": "green", "mendable": "yellow", "fault": "red"}[state]
    where = ", ".join(dict.fromkeys(filter(None, (finding.store, finding.workspace, finding.subject))))
    typer.echo(f"{typer.style(f'{state:<8}', fg=colour)}  {printable(f'{where}: {finding.problem}')}")
    typer.echo(f"{'':<10}{printable(finding.remedy)}")
