"""What happens when a timetable's time has come."""

import re
from dataclasses import replace

from sqlalchemy import select

from noria_core.accounts.identity import Identity
from noria_core.accounts.permissions import Permission
from noria_core.context import Context
from noria_core.database.base import now
from noria_core.database.tables import Batch, Timetable, User
from noria_core.database.tables.batches import BatchState
from noria_core.errors import Forbidden, Refusal
from noria_core.secrets import ADMIN_USER
from noria_pipelines.batches import control, ledger, watching
from noria_pipelines.batches.records import BatchRequest
from noria_pipelines.runs.records import failure_of


class Passed(Exception):
    """This time starts no batch, for the reason given."""


def due_batch(context: Context, number: int, occasion: str) -> Batch:
    """The batch of this occasion, which is the id of the timetable's own run. It acts as its maker."""
    timetable = context.first(context.select(Timetable).filter_by(id=number))
    if timetable is None or timetable.since is None:
        raise Passed("The timetable is paused or deleted.")
    context = replace(context, actor=timetable.created_by)
    run_id = f"timetable_{number}_{re.sub(r'[^A-Za-z0-9_]', '', occasion)}"[:250]
    if batch := ledger.find(context, run_id):
        return batch
    earlier = context.select(Batch).filter_by(timetable_id=number).order_by(Batch.id.desc())
    for batch in context.all(earlier.filter_by(state=BatchState.RUNNING)):
        if watching.caught_up(context, batch).state is BatchState.RUNNING:
            raise Passed(f"Batch {batch.id}, from an earlier time, has not ended.")
    # Counted apart, so that a run of failures cannot push out the last good results.
    for ended in (Batch.state == BatchState.SUCCEEDED, Batch.state != BatchState.SUCCEEDED):
        for old in context.all(earlier.where(ended).offset(timetable.retain)):
            control.drop(context, old)
    return _add(context, timetable, run_id)


def fire(context: Context, number: int, occasion: str) -> int:
    batch = due_batch(context, number, occasion)
    if batch.model_version is None:
        raise Refusal((batch.failure or {})["message"])
    if batch.state is BatchState.RUNNING:
        control.start(replace(context, actor=batch.created_by), batch)
    return batch.id


def _add(context: Context, timetable: Timetable, run_id: str) -> Batch:
    """A refusal is kept as a failed batch, where the timetable's people look for their results."""
    request = BatchRequest(**timetable.request | {"model": timetable.scene.code})
    try:
        _require_maker(context)
        return control.add(context, run_id, request, timetable.id)
    except Refusal as refusal:
        batch = Batch(
            dag_run_id=run_id,
            created_by=context.actor,
            request=request.model_dump(mode="json"),
            state=BatchState.FAILED,
            source=request.dataset or request.file,
            scene_id=timetable.scene_id,
            timetable_id=timetable.id,
            failure=failure_of(refusal),
            ended_at=now(),
        )
        return context.add(batch)


def _require_maker(context: Context) -> None:
    with context.reading() as session:
        user = session.scalar(select(User).filter_by(username=context.actor, active=True))
        allowed = (
            Identity.of(context.settings, user).permissions_in(context.workspace) if user else frozenset()
        )
    if Permission.TRAIN not in allowed and context.actor != ADMIN_USER:
        raise Forbidden(
            f'"{context.actor}" made this timetable, and may no longer start batches. Make it again.'
        )
