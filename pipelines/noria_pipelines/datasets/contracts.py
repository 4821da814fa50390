"""A dataset's contract, which is a Great Expectations suite, and the report on each version.

Great Expectations takes seconds to import, so only the functions that need it import it.
"""

from pathlib import Path

from noria_components.tables.schema import Goal
from noria_components.validation.records import ValidationReport
from noria_core.context import Context
from noria_core.database.tables import DatasetVersion
from noria_core.errors import NotFound
from noria_core.files import write_atomically
from noria_pipelines.datasets.lookup import get_version


def check_version(context: Context, version: DatasetVersion) -> ValidationReport:
    """Check a version against the contract, which the first version to get here defines."""
    from noria_components.validation.checking import validate
    from noria_components.validation.contract import infer_contract
    from noria_components.validation.report import render_report
    from noria_pipelines.datasets.versions import load_content

    dataset, table = version.dataset, load_content(context, version).table
    file = _contract_file(context, version)
    with context.lock(f"contract.{dataset.code}"):
        if not file.exists():
            write_atomically(file, infer_contract(table, Goal(**dataset.goal)))
    report = validate(table, file.read_text(encoding="utf-8-sig"))
    page = render_report(report, f"{dataset.code}, version {version.number}")
    write_atomically(_report_file(context, version), page)
    return report


def read_contract(context: Context, name: str) -> str:
    return _read(_contract_file(context, get_version(context, name)), name)


def replace_contract(context: Context, name: str, contract: str) -> None:
    from noria_components.validation.contract import parse_contract

    version = get_version(context, name)
    parse_contract(contract)
    with context.lock(f"contract.{version.dataset.code}"):
        write_atomically(_contract_file(context, version), contract)


def accept_version(context: Context, name: str, number: int | None = None) -> ValidationReport:
    """Widen the rules that only warn until they cover a version, and check that version again."""
    from noria_components.validation.contract import accept_warnings
    from noria_pipelines.datasets.versions import load_content

    version = get_version(context, name, number)
    table = load_content(context, version).table
    with context.lock(f"contract.{version.dataset.code}"):
        file = _contract_file(context, version)
        write_atomically(file, accept_warnings(_read(file, name), table))
    return check_version(context, version)


def read_report(context: Context, name: str, number: int | None = None) -> str:
    return _read(_report_file(context, get_version(context, name, number)), name)


def _read(file: Path, name: str) -> str:
    if not file.exists():
        raise NotFound(f'This version of "{name}" has not been validated. A run validates it after ingest.')
    return file.read_text(encoding="utf-8-sig")


def _contract_file(context: Context, version: DatasetVersion) -> Path:
    return context.folder / "contracts" / version.dataset.code / "contract.json"


def _report_file(context: Context, version: DatasetVersion) -> Path:
    return _contract_file(context, version).with_name(f"report-v{version.number}.html")
