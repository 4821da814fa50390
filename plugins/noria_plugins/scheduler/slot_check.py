"""Slots against jobs, and against the processes on this machine."""

import os
import signal
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
from sqlalchemy import select, update

from noria_core.context import Context
from noria_core.database.base import now
from noria_core.database.tables import Grant, Job, JobShard
from noria_core.jobs.folders import job_folder
from noria_core.jobs.protocol import SHARD_VARIABLE
from noria_core.jobs.records import LIVE
from noria_core.nodes.clusters import HEAD
from noria_core.nodes.records import Outcome
from noria_pipelines.upkeep.checks.faults import Fault, lasting
from noria_plugins.nodes import family

# The scheduler tells a node again every five seconds.
PATIENCE_S = 15.0


def check_slots(context: Context) -> Iterator[Fault]:
    held = select(JobShard.grant_id).join(Job).where(Job.state.in_(LIVE), JobShard.grant_id.is_not(None))
    for grant in context.all(context.select(Grant).filter_by(ended_at=None).where(Grant.id.not_in(held))):
        problem = f"It holds a slot on {grant.node} for a run that is over."
        yield Fault(f"job {grant.job_id}", problem, "Free the slot.", partial(_end, context, grant))
    for shard, has_slot in sorted(lasting(partial(_mismatches, context), PATIENCE_S)):
        subject = f"{shard.parent.name}, {shard.name}"
        if has_slot:
            remedy = "The scheduler runs in the portal. See `noria logs portal`."
            yield Fault(subject, "It holds a slot, and has no process.", remedy)
        else:
            yield Fault(
                subject, "It has processes, and no slot.", "Kill them.", partial(_kill, context, shard)
            )


def _mismatches(context: Context) -> set[tuple[Path, bool]]:
    running, slots = set(_processes(context)), _slots(context)
    return {(shard, shard in slots) for shard in running ^ slots}


def _slots(context: Context) -> set[Path]:
    query = select(Job.key, Grant.number).join(Job, Job.id == Grant.job_id).where(Job.state.in_(LIVE))
    here = query.where(Grant.workspace == context.workspace, Grant.node == HEAD, Grant.ended_at.is_(None))
    with context.reading() as session:
        return {job_folder(context.folder, key).shard(number).root for key, number in session.execute(here)}


def _processes(context: Context) -> dict[Path, list[psutil.Process]]:
    """By the folder of their shard."""
    found: dict[Path, list[psutil.Process]] = {}
    for pid in set(psutil.pids()) - {os.getpid()}:
        with suppress(psutil.Error, ProcessLookupError):
            shard = (process := psutil.Process(pid)).environ().get(SHARD_VARIABLE)
            if shard and Path(shard).is_relative_to(context.folder):
                found.setdefault(Path(shard), []).append(process)
    return found


def _kill(context: Context, shard: Path) -> None:
    # A slot is recorded before its process starts, so the slots are read last.
    strays = _processes(context).get(shard, [])
    if shard not in _slots(context):
        family.send(strays, signal.SIGKILL)


def _end(context: Context, grant: Grant) -> None:
    """The scheduler has forgotten this grant, so nothing else writes it."""
    with context.writing() as session:
        job = session.get(Job, grant.job_id)
        ended_at = max(grant.created_at, (job.ended_at or now()) if job else grant.created_at)
        same = update(Grant).filter_by(id=grant.id, ended_at=None)
        session.execute(same.values(ended_at=ended_at, outcome=Outcome.LOST, reason="its run was over"))
