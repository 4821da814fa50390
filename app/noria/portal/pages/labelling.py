"""The pages of one's own work, of labelling projects and of the catalogue."""

from fastapi import APIRouter, Response

from noria.api.access import Number
from noria.portal.pages.visits import Member
from noria.portal.words import N_
from noria_core.paging import MAX_PAGE_SIZE, Paging, Search
from noria_pipelines.labelling import access, catalogue, projects, reports, staffing
from noria_pipelines.labelling.plans import NewProject

router = APIRouter()


@router.get("/labelling")
def labelling_page(visit: Member) -> Response:
    found = access.my_notices(visit.context, visit.query(Paging, page_size=10))
    return visit.page("labelling/mine.html", mine=access.my_work(visit.context), found=found)


@router.post("/labelling/{assignment}/take")
def take_work(visit: Member, assignment: Number) -> Response:
    staffing.take_items(visit.context, assignment)
    urls = (one.url for one in access.my_work(visit.context) if one.assignment == assignment and one.url)
    return visit.go(next(urls, f"/w/{visit.context.workspace}/labelling"))


@router.get("/projects")
def projects_page(visit: Member) -> Response:
    found = projects.list_projects(visit.context, visit.query(Search))
    industries = catalogue.list_entries(visit.context, catalogue.EntrySearch(page_size=MAX_PAGE_SIZE)).items
    return visit.page("labelling/projects.html", found=found, industries=industries)


@router.post("/projects")
def make_project(visit: Member) -> Response:
    return visit.to(f"projects/{projects.create_project(visit.context, visit.filled(NewProject)).code}")


@router.get("/projects/{name}")
def project_page(visit: Member, name: str) -> Response:
    found = reports.list_assignments(visit.context, visit.query(reports.AssignmentSearch, project=name))
    return visit.page(
        "labelling/project.html", project=projects.describe_project(visit.context, name), found=found
    )


@router.post("/projects/{name}")
def save_project(visit: Member, name: str) -> Response:
    return visit.to(
        f"projects/{projects.change_project(visit.context, name, visit.filled(NewProject)).code}",
        N_("Saved."),
    )


@router.post("/projects/{name}/delete")
def drop_project(visit: Member, name: str) -> Response:
    projects.delete_project(visit.context, name)
    return visit.to("projects", N_("The project is deleted."))


@router.get("/catalogue")
def catalogue_page(visit: Member) -> Response:
    search = visit.query(catalogue.EntrySearch, page_size=100)
    parent = catalogue.get_entry(visit.context, search.parent) if search.parent else None
    return visit.page(
        "labelling/catalogue.html", parent=parent, found=catalogue.list_entries(visit.context, search)
    )


@router.post("/catalogue")
def make_entries(visit: Member) -> Response:
    new = visit.filled(
        catalogue.NewEntries, names=visit.lines("names"), exclusive=not visit.field("overlapping")
    )
    return _back_to(visit, catalogue.add_entries(visit.context, visit.identity, new)[0])


@router.post("/catalogue/{code}")
def save_entry(visit: Member, code: str) -> Response:
    ticked = {"exclusive": not visit.field("overlapping"), "retired": bool(visit.field("retired"))}
    change = visit.filled(catalogue.EntryChange, aliases=visit.lines("aliases"), **ticked)
    return _back_to(visit, catalogue.change_entry(visit.context, visit.identity, code, change))


def _back_to(visit: Member, entry: catalogue.EntryView) -> Response:
    return visit.to(f"catalogue?parent={entry.path[-1][0]}" if entry.path else "catalogue", N_("Saved."))
