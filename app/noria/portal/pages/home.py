"""A workspace's dashboard and its audit log."""

from fastapi import APIRouter, Response

from noria.portal.pages.visits import Member
from noria_core.paging import Search
from noria_pipelines.accounts.audit import workspace_log
from noria_pipelines.dashboard import Period, read_dashboard

router = APIRouter()


@router.get("/")
def dashboard_page(visit: Member) -> Response:
    return visit.page("dashboard.html", board=read_dashboard(visit.context, visit.query(Period)))


@router.get("/audit")
def audit_page(visit: Member) -> Response:
    return visit.page("audit.html", found=workspace_log(visit.context, visit.query(Search)), platform=False)
