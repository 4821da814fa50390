"""Routes for labelling projects, assignments, and one's own work."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from noria.api.access import Caller, Number
from noria_core.paging import Page, Paging, Search
from noria_pipelines.labelling import (
    access,
    alarms,
    assignments,
    history,
    plans,
    projects,
    records,
    reports,
    staffing,
    upkeep,
)

router = APIRouter(tags=["labelling"])


@router.get("/projects")
def list_projects(context: Caller, search: Annotated[Search, Query()]) -> Page[records.ProjectView]:
    return projects.list_projects(context, search)


@router.post("/projects", status_code=201)
def create_project(context: Caller, new: plans.NewProject) -> records.ProjectView:
    return projects.create_project(context, new)


@router.get("/projects/{name}")
def get_project(context: Caller, name: str) -> records.ProjectView:
    return projects.describe_project(context, name)


@router.put("/projects/{name}")
def change_project(context: Caller, name: str, change: plans.NewProject) -> records.ProjectView:
    return projects.change_project(context, name, change)


@router.delete("/projects/{name}", status_code=204)
def delete_project(context: Caller, name: str) -> None:
    projects.delete_project(context, name)


@router.get("/assignments")
def list_assignments(
    context: Caller, search: Annotated[reports.AssignmentSearch, Query()]
) -> Page[records.AssignmentView]:
    return reports.list_assignments(context, search)


@router.post("/assignments", status_code=201)
def create_assignment(context: Caller, new: plans.NewAssignment) -> records.AssignmentDetail:
    return assignments.create_assignment(context, new)


@router.post("/models/{name}/alarms", status_code=201)
def label_alarms(context: Caller, name: str, choice: alarms.AlarmChoice) -> records.AssignmentDetail:
    """Make and start an assignment from an anomaly model's worst alarms on its dataset."""
    return alarms.label_alarms(context, name, choice)


@router.get("/assignments/{assignment}")
def get_assignment(context: Caller, assignment: Number) -> records.AssignmentDetail:
    return reports.describe_assignment(context, assignment)


@router.patch("/assignments/{assignment}")
def change_assignment(
    context: Caller, assignment: Number, change: plans.AssignmentChange
) -> records.AssignmentDetail:
    return assignments.change_assignment(context, assignment, change)


@router.delete("/assignments/{assignment}", status_code=204)
def delete_assignment(context: Caller, assignment: Number) -> None:
    """Its votes and reviews go. The dataset versions that it made stay."""
    upkeep.delete_assignment(context, assignment)


@router.post("/assignments/{assignment}/start")
def start_assignment(context: Caller, assignment: Number) -> records.AssignmentDetail:
    return assignments.start_assignment(context, assignment)


@router.post("/assignments/{assignment}/close-round")
def close_round(context: Caller, assignment: Number) -> records.AssignmentDetail:
    """The round ends with the answers that it has, and the assignment goes on."""
    return assignments.close_round(context, assignment)


@router.post("/assignments/{assignment}/finish")
def finish_assignment(context: Caller, assignment: Number) -> records.AssignmentDetail:
    """The round closes with what it has, and no other begins."""
    return assignments.finish_assignment(context, assignment)


@router.post("/assignments/{assignment}/reassign")
def reassign(context: Caller, assignment: Number, move: plans.Reassignment) -> records.Count:
    return records.Count(items=staffing.reassign(context, assignment, move))


@router.post("/assignments/{assignment}/take")
def take_items(context: Caller, assignment: Number) -> records.Count:
    """From an assignment that names no annotators."""
    return records.Count(items=staffing.take_items(context, assignment))


@router.get("/assignments/{assignment}/items")
def list_assigned_items(
    context: Caller, assignment: Number, search: Annotated[history.ItemSearch, Query()]
) -> Page[records.ItemView]:
    return history.list_items(context, assignment, search)


@router.post("/assignments/{assignment}/items")
def add_items(context: Caller, assignment: Number, choice: plans.ItemChoice) -> records.Count:
    """Add items, or reopen them."""
    return records.Count(items=assignments.add_items(context, assignment, choice))


@router.get("/assignments/{assignment}/questions")
def list_questions(
    context: Caller, assignment: Number, paging: Annotated[Paging, Query()]
) -> Page[records.HandoutView]:
    return history.list_questions(context, assignment, paging)


@router.put("/assignments/{assignment}/questions/{question}", status_code=204)
def reply_to_question(context: Caller, assignment: Number, question: Number, reply: history.Reply) -> None:
    history.reply_to(context, assignment, question, reply)


@router.get("/timesheet", response_class=Response)
def get_timesheet(context: Caller, search: Annotated[reports.TimesheetSearch, Query()]) -> Response:
    """CSV: by person and day, the items done, sampled, accepted, reworked and reviewed, and the hours."""
    name = {"Content-Disposition": 'attachment; filename="timesheet.csv"'}
    return Response(reports.timesheet(context, search), media_type="text/csv", headers=name)


@router.get("/my-work")
def get_my_work(context: Caller, paging: Annotated[Paging, Query()]) -> Page[records.WorkView]:
    return paging.among(access.my_work(context))


@router.get("/notices")
def list_notices(context: Caller, paging: Annotated[Paging, Query()]) -> Page[records.NoticeView]:
    return access.my_notices(context, paging)
