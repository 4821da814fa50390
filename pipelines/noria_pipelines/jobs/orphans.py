"""Jobs whose Airflow task has ended without them.

A trigger cancels its job when someone fails or clears the task. It is not told of a timeout, nor of anything
that happens before it runs or while the triggerer is down.
"""

from sqlalchemy import select

from noria_core.context import Context, transaction
from noria_core.database.tables import Job
from noria_core.jobs import queue
from noria_core.jobs.records import LIVE
from noria_core.secrets import SERVICE_USER
from noria_core.settings import Settings
from noria_pipelines.runs.airflow import deferred_tasks, task_state

_OVER = ("failed", "success", "skipped", "upstream_failed", "up_for_retry", "removed")


def cancel_orphans(settings: Settings) -> None:
    query = select(Job.id, Job.workspace, Job.request).where(Job.state.in_(LIVE), ~Job.cancelled)
    with transaction(settings, writing=False) as session:
        jobs = [job for job in session.execute(query) if job.request["airflow_task"]]
    waited_for = deferred_tasks(Context(settings, SERVICE_USER)) if jobs else set()
    for job_id, workspace, request in jobs:
        context, task = Context(settings, SERVICE_USER, workspace), request["airflow_task"]
        if tuple(task) not in waited_for and task_state(context, *task) in _OVER:
            queue.cancel(context, job_id)
