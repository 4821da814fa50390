"""A dataset's contract, which is a Great Expectations suite, and the report on each version.

Great Expectations takes seconds to import, so only the functions that need it import it.
"""

import json
from pathlib import Path

from noria_components.tables.schema import Goal
from noria_components.validation.records import ValidationReport
from noria_components.validation.report import render_report
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import DatasetVersion
from noria_core.errors import NotFound
from noria_core.files import write_atomically
from noria_pipelines.apart import apart
from noria_pipelines.datasets.goals import require_table
from noria_pipelines.datasets.lookup import at_home, get_own_version, get_version, notes_folder
from noria_pipelines.datasets.versions import load_content


def check_version(context: Context, version: DatasetVersion) -> ValidationReport:
    """Check a version against the contract, which the first version to get here defines."""
    from noria_components.validation.checking import validate
    from noria_components.validation.contract import infer_contract, without_values

    content = load_content(context, version)
    dataset, table = version.dataset, content.table
    file = _contract_file(context, version)
    with at_home(context, dataset).lock(f"contract.{dataset.code}"):
        if not file.exists():
            write_atomically(
                file, without_values(infer_contract(table, Goal(**dataset.goal)), dataset.sensitive)
            )
    report = validate(table, file.read_text(encoding="utf-8-sig"), content.called())
    write_atomically(_report_file(context, version), report.model_dump_json())
    return report.masked(dataset.sensitive)


@needs(Permission.READ)
def read_contract(context: Context, name: str) -> str:
    version = get_version(context, name)
    require_table(version.dataset)
    if not (file := _contract_file(context, version)).exists():
        raise NotFound(f'"{name}" has not been validated yet, so it has no contract.')
    return file.read_text(encoding="utf-8-sig")


@needs(Permission.EDIT)
@apart
def replace_contract(context: Context, name: str, contract: str) -> None:
    version = get_own_version(context, name)
    require_table(version.dataset)

    from noria_components.validation.contract import without_values

    sensitive = version.dataset.sensitive
    contract = without_values(contract, sensitive)
    # Which rows break a rule tells what their cells hold.
    if _rules_on(contract, sensitive) - _rules_on(read_contract(context, name), sensitive):
        context.require(Permission.REVEAL)
    _change_contract(context, version, contract)
    context.audit("contract.changed", version.dataset.code)


@needs(Permission.EDIT)
@apart
def accept_version(context: Context, name: str, number: int | None = None) -> ValidationReport:
    """Widen the rules that only warn until they cover a version, and check that version again."""
    version = get_own_version(context, name, number)

    from noria_components.validation.contract import accept_warnings

    contract = read_contract(context, name)
    _change_contract(context, version, accept_warnings(contract, load_content(context, version).table))
    context.audit("contract.accepted", version.dataset.code, version=version.number)
    return check_version(context, version)


@apart
def forget_values(context: Context, code: str, sensitive: list[str]) -> None:
    from noria_components.validation.contract import without_values

    version = get_own_version(context, code)
    if _contract_file(context, version).exists():
        _change_contract(context, version, without_values(read_contract(context, code), sensitive))


@needs(Permission.READ)
def read_validation(context: Context, name: str, number: int | None = None) -> ValidationReport:
    """How a version stands against the contract as it is now."""
    version = get_version(context, name, number)
    require_table(version.dataset)
    if (file := _report_file(context, version)).exists():
        return ValidationReport.model_validate_json(file.read_bytes()).masked(version.dataset.sensitive)
    return _check(context, name, version.number)


def read_report(context: Context, name: str, number: int | None = None) -> str:
    report, version = read_validation(context, name, number), get_version(context, name, number)
    return render_report(report, f"{version.dataset.code}, version {version.number}")


@apart
def _check(context: Context, name: str, number: int) -> ValidationReport:
    return check_version(context, get_version(context, name, number))


def _rules_on(contract: str, columns: list[str]) -> set[str]:
    rules = (
        [(rule["type"], rule.get("kwargs", {})) for rule in json.loads(contract)["expectations"]]
        if columns
        else []
    )
    return {
        json.dumps([kind, arguments], sort_keys=True)
        for kind, arguments in rules
        for name in ("column", "column_A", "column_B", "column_list")
        if any(
            column == arguments.get(name) or (name == "column_list" and column in arguments.get(name, ()))
            for column in columns
        )
    }


def _change_contract(context: Context, version: DatasetVersion, contract: str) -> None:
    """Reports quote the old rules, so they are worked out again when they are next read."""
    with context.lock(f"contract.{version.dataset.code}"):
        write_atomically(file := _contract_file(context, version), contract)
        for report in file.parent.glob("report-v*.json"):
            report.unlink()


def _contract_file(context: Context, version: DatasetVersion) -> Path:
    return notes_folder(context, version.dataset) / "contract.json"


def _report_file(context: Context, version: DatasetVersion) -> Path:
    return notes_folder(context, version.dataset) / f"report-v{version.number}.json"
