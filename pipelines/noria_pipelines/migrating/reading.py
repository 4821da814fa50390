"""A version's operators, and its report against its source."""

from functools import cache
from pathlib import Path

from noria_components.inspecting.records import Inspection
from noria_components.optimising.records import MigrationReport
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.errors import NotFound
from noria_pipelines.apart import apart
from noria_pipelines.migrating.records import InspectionQuery
from noria_pipelines.models.versions import get_version
from noria_pipelines.runs.outputs import outputs_of


@needs(Permission.READ)
def migration_report(context: Context, name: str, number: int) -> MigrationReport:
    if report := outputs_of(context, get_version(context, name, number)).report:
        return report
    raise NotFound(f"Version {number} was neither imported nor optimised, so it has no migration report.")


@needs(Permission.READ)
def inspect_version(context: Context, name: str, number: int, query: InspectionQuery) -> Inspection:
    return _inspect(outputs_of(context, get_version(context, name, number)).model, query.target)


@apart
def _inspect(folder: Path, target: str | None) -> Inspection:
    from noria_components.inspecting.inspection import inspect

    return inspect(folder, target)


@cache
def providers() -> list[str]:
    """Those of the portal's machine."""
    return _providers()


@apart
def _providers() -> list[str]:
    from noria_components.runtime.providers import found

    return [provider.name for provider in found()]
