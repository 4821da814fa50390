"""The platform admins' pages."""

from fastapi import APIRouter, Response

from noria.portal.pages.visits import Known
from noria.portal.words import N_
from noria_core.paging import Search
from noria_pipelines.accounts import audit, users, workspaces
from noria_pipelines.accounts.records import NewWorkspace

router = APIRouter(prefix="/admin")


@router.get("/workspaces")
def workspaces_page(visit: Known) -> Response:
    return visit.page(
        "admin/workspaces.html", found=workspaces.list_workspaces(visit.identity, visit.query(Search))
    )


@router.post("/workspaces")
def make_workspace(visit: Known) -> Response:
    made = workspaces.create_workspace(visit.identity, visit.filled(NewWorkspace))
    return visit.go(f"/w/{made.code}/members", N_("The workspace is ready. Add its first members."))


@router.get("/accounts")
def accounts_page(visit: Known) -> Response:
    return visit.page("admin/accounts.html", found=users.list_accounts(visit.identity, visit.query(Search)))


@router.get("/audit")
def platform_audit_page(visit: Known) -> Response:
    return visit.page(
        "audit.html", found=audit.platform_log(visit.identity, visit.query(Search)), platform=True
    )
