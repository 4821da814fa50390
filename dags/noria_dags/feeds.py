"""### A feed

Pulls its sources, runs its steps in a slot, and stores the rows as a version of its dataset. With nothing
new, the tasks are skipped. Change it under Datasets, Feeds, or with `noria feeds set`.
"""

from datetime import timedelta

from airflow.sdk import DAG, CronTriggerTimetable

from noria_core.names import qualified
from noria_core.settings import load_settings
from noria_pipelines.batches.roster import read_roster
from noria_pipelines.feeds.roster import ROSTER, dag_code
from noria_plugins.airflow import SlotOperator
from noria_plugins.airflow.feed_tasks import pull, store
from noria_plugins.airflow.workspaces import workspaces_to_parse

for workspace in workspaces_to_parse():
    for feed in read_roster(load_settings().paths.workspace(workspace), ROSTER):
        with DAG(
            qualified(workspace, dag_code(feed.number)),
            schedule=CronTriggerTimetable(feed.cron, timezone=feed.timezone) if feed.since else None,
            start_date=feed.since,
            catchup=False,
            doc_md=__doc__,
            tags={"noria", "feed"},
            default_args={"retries": 2, "retry_delay": timedelta(seconds=10)},
            max_active_runs=1,
        ):
            SlotOperator(task_id="prepare", job=pull(feed.number)) >> store(feed.number)
