"""Deleting assignments, masking their columns, and noting the ones that Airflow no longer runs."""

from collections.abc import Sequence

import httpx
from sqlalchemy import delete, select, update

from noria_components.tables.masking import MASK
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs, transaction
from noria_core.database.tables import (
    AssignedItem,
    Assignment,
    Dataset,
    Desk,
    Handout,
    Notice,
    Round,
    Training,
)
from noria_core.errors import Conflict, NoriaError
from noria_core.secrets import SERVICE_USER, load_secrets
from noria_core.settings import Service, Settings
from noria_core.states import AssignmentState, TrainingState
from noria_pipelines.apart import apart
from noria_pipelines.labelling.assignments import is_driven
from noria_pipelines.labelling.lookup import assignment_lock
from noria_pipelines.runs.airflow import unfinished_runs
from noria_pipelines.runs.records import DAG_ID

_STOPPED = "Its run has ended in Airflow. Start it again, and it goes on from where it was."


@needs(Permission.DELETE)
def delete_assignment(context: Context, assignment_id: int) -> None:
    """Its votes and reviews go. The dataset versions that it made stay."""
    drop_assignments(context, [context.get(Assignment, assignment_id)])
    context.audit("assignment.deleted", str(assignment_id))


def assignments_on(context: Context, dataset: Dataset) -> list[Assignment]:
    return context.all(context.select(Assignment).filter_by(dataset_id=dataset.id))


def drop_assignments(context: Context, rows: Sequence[Assignment]) -> None:
    if running := [row.plan["name"] for row in rows if row.state is AssignmentState.RUNNING]:
        raise Conflict(f'The assignment "{running[0]}" is running. End it first.')
    for row in rows:
        with assignment_lock(context, row.id):
            if projects := _projects(context, row):
                _delete_projects(context, projects)
            rounds = select(Round.id).filter_by(assignment_id=row.id)
            with context.writing() as session:
                session.execute(update(Training).filter_by(assignment_id=row.id).values(assignment_id=None))
                session.execute(delete(Desk).where(Desk.round_id.in_(rounds)))
                for table in (Notice, Handout, Round, AssignedItem):
                    session.execute(delete(table).filter_by(assignment_id=row.id))
                session.execute(delete(Assignment).filter_by(id=row.id))


def mask_columns(context: Context, dataset: Dataset, columns: Sequence[str]) -> None:
    """Through a route that only Noria's own Label Studio has."""
    settings = context.settings
    for row in [] if settings.label_studio_url else assignments_on(context, dataset):
        cells = dict.fromkeys(columns, MASK)
        body = {"cells": cells, "fields": cells | ({"text": MASK} if row.plan["column"] in columns else {})}
        headers = {"Authorization": f"Token {load_secrets(settings.paths).label_studio_token}"}
        for project in _projects(context, row):
            url = f"{settings.url_of(Service.LABEL_STUDIO)}/noria/projects/{project}/cells"
            try:
                httpx.post(url, json=body, headers=headers, timeout=300, trust_env=False).raise_for_status()
            except httpx.HTTPError as error:
                raise NoriaError(
                    f"Label Studio does not answer ({error}). See `noria logs label-studio`."
                ) from error


def note_stopped(settings: Settings) -> None:
    with transaction(settings, writing=False) as session:
        running = session.scalars(select(Assignment).filter_by(state=AssignmentState.RUNNING)).all()
    unfinished = {run for _, run in unfinished_runs(Context(settings, SERVICE_USER))} if running else set()
    for row in running:
        context = Context(settings, SERVICE_USER, row.workspace)
        if row.dag_run_id not in unfinished and not is_driven(context, row):
            same = update(Assignment).filter_by(
                id=row.id, state=AssignmentState.RUNNING, dag_run_id=row.dag_run_id
            )
            waiting = context.select(Training).filter_by(assignment_id=row.id, state=TrainingState.TRAINING)
            heir = context.first(waiting.where(Training.dag_run_id != row.dag_run_id))
            stopped = {"state": AssignmentState.PENDING, "failure": row.failure or _STOPPED}
            with context.writing() as session:
                session.execute(
                    same.values({"dag_id": DAG_ID, "dag_run_id": heir.dag_run_id} if heir else stopped)
                )


def _projects(context: Context, row: Assignment) -> list[int]:
    desks = context.all(context.select(Desk).join(Round).where(Round.assignment_id == row.id))
    return [desk.studio_id for desk in desks if desk.studio_id]


@apart
def _delete_projects(context: Context, projects: list[int]) -> None:
    from noria_pipelines.labelling import studio

    with studio.connect(context.settings) as client:
        for project in studio.counts_of(client, projects):
            client.projects.delete(project)
