"""Tells Airflow that its last scheduler or triggerer is dead, so that the next takes over its work at once.

Airflow allows for several of each, and waits for a silent one: up to five minutes for a scheduler. A home has
one of each, and the launcher has just ended what was left of it.
"""

from sqlalchemy import NullPool, create_engine, text

_JOB_TYPES = {"scheduler": "SchedulerJob", "triggerer": "TriggererJob"}
_RETIRE = text(
    "UPDATE job SET state = 'failed', end_date = latest_heartbeat "
    "WHERE job_type = :kind AND state = 'running'"
)


def retire_predecessors(database_url: str, command: str) -> None:
    if kind := _JOB_TYPES.get(command):
        with create_engine(database_url, poolclass=NullPool).begin() as connection:
            connection.execute(_RETIRE, {"kind": kind})
