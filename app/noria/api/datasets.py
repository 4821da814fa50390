"""Routes for a dataset's contract and its validation reports."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from noria.api.access import Caller
from noria_components.validation.records import ValidationReport
from noria_core.records import Record
from noria_pipelines.datasets import contracts

router = APIRouter(prefix="/datasets/{name}", tags=["datasets"])


class Contract(Record):
    """A Great Expectations suite as JSON text, which keeps the layout that its editor gave it."""

    suite: str


@router.get("/contract")
def get_contract(context: Caller, name: str) -> Contract:
    return Contract(suite=contracts.read_contract(context, name))


@router.put("/contract", status_code=204)
def put_contract(context: Caller, name: str, contract: Contract) -> None:
    """Replace the contract. Runs enforce it from now on."""
    contracts.replace_contract(context, name, contract.suite)


@router.post("/contract/accept")
def accept_version(context: Caller, name: str, version: int | None = None) -> ValidationReport:
    """Widen the rules that only warn until they cover a version: by default, the latest."""
    return contracts.accept_version(context, name, version)


@router.get("/report", response_class=HTMLResponse)
def get_report(context: Caller, name: str, version: int | None = None) -> str:
    """The validation report on a version: by default, the latest."""
    return contracts.read_report(context, name, version)
