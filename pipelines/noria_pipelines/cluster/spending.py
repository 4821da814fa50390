"""GPU-hours and core-hours by workspace. A share of a card counts by its fraction."""

from collections import defaultdict
from datetime import timedelta

from sqlalchemy import select

from noria_core.accounts.identity import Identity
from noria_core.context import transaction
from noria_core.database.base import now
from noria_core.database.tables import Grant
from noria_pipelines.cluster.overview import readable_by
from noria_pipelines.cluster.records import Period, Spending


def spending(identity: Identity, period: Period) -> list[Spending]:
    """For the last days, up to now, with the most GPU-hours first."""
    end = now()
    start = end - timedelta(days=period.days)
    query = select(
        Grant.workspace, Grant.job_id, Grant.gpus, Grant.cpus, Grant.created_at, Grant.ended_at
    ).where(readable_by(identity, Grant.workspace), Grant.ended_at.is_(None) | (Grant.ended_at > start))
    gpu_hours: dict[str, float] = defaultdict(float)
    cpu_hours: dict[str, float] = defaultdict(float)
    jobs = defaultdict(set)
    with transaction(identity.settings, writing=False) as session:
        for workspace, job, gpus, cpus, began, ended in session.execute(query):
            hours = max(0, ((ended or end) - max(began, start)) / timedelta(hours=1))
            gpu_hours[workspace] += gpus * hours
            cpu_hours[workspace] += cpus * hours
            jobs[workspace].add(job)
    found = [
        Spending(workspace=code, gpu_hours=gpu_hours[code], cpu_hours=cpu_hours[code], jobs=len(jobs[code]))
        for code in jobs
    ]
    return sorted(found, key=lambda one: (-one.gpu_hours, -one.cpu_hours, one.workspace))
