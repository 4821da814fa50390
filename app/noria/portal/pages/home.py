"""A workspace's dashboard, its labelling rounds and its audit log."""

from fastapi import APIRouter, Response

from noria.portal.pages.visits import Member
from noria_core.paging import Paging, Search
from noria_pipelines.accounts.audit import workspace_log
from noria_pipelines.dashboard import Period, read_dashboard
from noria_pipelines.labelling.access import list_rounds

router = APIRouter()


@router.get("/")
def dashboard_page(visit: Member) -> Response:
    return visit.page("dashboard.html", board=read_dashboard(visit.context, visit.query(Period)))


@router.get("/labelling")
def labelling_page(visit: Member) -> Response:
    return visit.page("labelling.html", found=list_rounds(visit.context, visit.query(Paging)))


@router.get("/audit")
def audit_page(visit: Member) -> Response:
    return visit.page("audit.html", found=workspace_log(visit.context, visit.query(Search)), platform=False)
