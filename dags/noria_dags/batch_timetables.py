"""### A timetable of batches

Each run starts a run of `batch_predict`, unless the one before has not ended. Make, pause and delete
timetables under AI market, Batches, or with `noria batches timetables`.
"""

from datetime import timedelta

from airflow.sdk import DAG, CronTriggerTimetable

from noria_core.names import qualified
from noria_core.settings import load_settings
from noria_pipelines.batches.roster import dag_code, read_roster
from noria_plugins.airflow.batch_tasks import start_batch
from noria_plugins.airflow.workspaces import workspaces_to_parse

for workspace in workspaces_to_parse():
    for times in read_roster(load_settings().paths.workspace(workspace)):
        with DAG(
            qualified(workspace, dag_code(times.number)),
            schedule=CronTriggerTimetable(times.cron, timezone=times.timezone) if times.since else None,
            start_date=times.since,
            catchup=False,
            doc_md=__doc__,
            tags={"noria", "timetable"},
            default_args={"retries": 2, "retry_delay": timedelta(seconds=10)},
            max_active_runs=1,
        ):
            start_batch(times.number)
