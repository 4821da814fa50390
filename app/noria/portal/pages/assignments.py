"""The pages of assignments."""

from fastapi import APIRouter, Response

from noria.api.access import Number
from noria.portal.languages import language_of
from noria.portal.pages import plan_form
from noria.portal.pages.visits import Member
from noria.portal.words import N_
from noria_components.labels.tools import Tool
from noria_core.accounts.permissions import Permission
from noria_core.database.tables import Level
from noria_core.paging import MAX_PAGE_SIZE, Paging, Search
from noria_pipelines.datasets.catalogue import DatasetSearch, get_dataset, list_datasets
from noria_pipelines.labelling import assignments, catalogue, history, projects, reports, staffing, upkeep
from noria_pipelines.labelling.alarms import AlarmChoice, label_alarms
from noria_pipelines.labelling.plans import AssignmentChange, ItemChoice, NewAssignment, Reassignment

router = APIRouter()


@router.get("/new-assignment")
def new_assignment_page(visit: Member, dataset: str = "") -> Response:
    context, most = visit.context, MAX_PAGE_SIZE
    people = staffing.candidates(context)
    chosen = [get_dataset(context, dataset)] if dataset else []
    datasets = {
        one.code: one for one in (*chosen, *list_datasets(context, DatasetSearch(page_size=most)).items)
    }
    categories = catalogue.list_entries(context, catalogue.EntrySearch(level=Level.CATEGORY, page_size=most))
    return visit.page(
        "labelling/new.html",
        people=people,
        datasets=[one for one in datasets.values() if one.holds != "files"],
        projects=projects.list_projects(context, Search(page_size=most)).items,
        categories=[one for one in categories.items if not one.retired],
        tool_names=list(Tool),
    )


@router.post("/new-assignment")
def make_assignment(visit: Member) -> Response:
    visit.context.require(Permission.ORGANISE)
    more = plan_form.common(visit) | plan_form.only_when_new(visit) | {"language": language_of(visit.request)}
    new = visit.filled(NewAssignment, **more)
    projects.ensure_project(visit.context, new.project)
    return visit.to(f"assignments/{assignments.create_assignment(visit.context, new).id}")


@router.post("/models/{name}/alarms")
def make_alarm_assignment(visit: Member, name: str) -> Response:
    visit.context.require(Permission.ORGANISE)
    return visit.to(f"assignments/{label_alarms(visit.context, name, visit.filled(AlarmChoice)).id}")


@router.get("/assignments/{assignment}")
def assignment_page(visit: Member, assignment: Number) -> Response:
    context = visit.context
    return visit.page(
        "labelling/assignment.html",
        assignment=reports.describe_assignment(context, assignment),
        found=history.list_questions(context, assignment, visit.query(Paging, page_size=10)),
        people=staffing.candidates(context) if context.may(Permission.ORGANISE) else (),
    )


@router.get("/assignments/{assignment}/items")
def assigned_items_page(visit: Member, assignment: Number) -> Response:
    found = history.list_items(visit.context, assignment, visit.query(history.ItemSearch))
    return visit.page(
        "labelling/items.html", assignment=reports.describe_assignment(visit.context, assignment), found=found
    )


@router.post("/assignments/{assignment}")
def save_assignment(visit: Member, assignment: Number) -> Response:
    visit.context.require(Permission.ORGANISE)
    fields = {name: value for name, value in plan_form.common(visit).items() if value is not None}
    change = AssignmentChange.checked(fields | {name: visit.field(name) for name in ("name", "instructions")})
    assignments.change_assignment(visit.context, assignment, change)
    return visit.to(f"assignments/{assignment}", N_("Saved."))


@router.post("/assignments/{assignment}/start")
def begin_assignment(visit: Member, assignment: Number) -> Response:
    return visit.to(f"assignments/{assignments.start_assignment(visit.context, assignment).id}")


@router.post("/assignments/{assignment}/close-round")
def end_round(visit: Member, assignment: Number) -> Response:
    return visit.to(
        f"assignments/{assignments.close_round(visit.context, assignment).id}", N_("The round is closed.")
    )


@router.post("/assignments/{assignment}/finish")
def end_assignment(visit: Member, assignment: Number) -> Response:
    return visit.to(
        f"assignments/{assignments.finish_assignment(visit.context, assignment).id}", N_("It is ending.")
    )


@router.post("/assignments/{assignment}/delete")
def drop_assignment(visit: Member, assignment: Number) -> Response:
    upkeep.delete_assignment(visit.context, assignment)
    return visit.to("projects", N_("The assignment is deleted."))


@router.post("/assignments/{assignment}/reassign")
def move_work(visit: Member, assignment: Number) -> Response:
    moved = staffing.reassign(visit.context, assignment, visit.filled(Reassignment, to=visit.fields("to")))
    return visit.to(
        f"assignments/{assignment}", N_("The items are moved.") if moved else N_("Nobody else can take them.")
    )


@router.post("/assignments/{assignment}/items")
def more_items(visit: Member, assignment: Number) -> Response:
    added = assignments.add_items(
        visit.context, assignment, visit.filled(ItemChoice, items=visit.fields("items"))
    )
    return visit.to(
        f"assignments/{assignment}", N_("The items are due.") if added else N_("There was nothing to add.")
    )


@router.post("/assignments/{assignment}/questions/{question}")
def save_reply(visit: Member, assignment: Number, question: Number) -> Response:
    history.reply_to(visit.context, assignment, question, visit.filled(history.Reply))
    return visit.to(f"assignments/{assignment}", N_("Saved."))
