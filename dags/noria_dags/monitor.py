"""### Drift, contract violations and accuracy

Each run takes in the truth that has come, judges each full window of logged rows in a slot, and sends alerts.
Start and read a monitor on its scene's page, or with `noria monitor`.
"""

from datetime import timedelta

from airflow.sdk import DAG, CronTriggerTimetable, Param

from noria_core.names import DEFAULT_WORKSPACE, qualified
from noria_core.settings import load_settings
from noria_pipelines.monitoring.roster import DAG_ID, read_count
from noria_plugins.airflow import SlotOperator
from noria_plugins.airflow.monitor_tasks import collect, prepare
from noria_plugins.airflow.workspaces import workspaces_to_parse

for workspace in workspaces_to_parse():
    monitors = read_count(load_settings().paths.workspace(workspace))
    # The default workspace's copy is how Noria finds this file, to have it parsed for a first monitor.
    if monitors is not None or workspace == DEFAULT_WORKSPACE:
        with DAG(
            qualified(workspace, DAG_ID),
            schedule=CronTriggerTimetable("*/10 * * * *", timezone="UTC") if monitors else None,
            catchup=False,
            params={
                "scene": Param(None, type=["null", "string"], title="Scene", description="By default, all.")
            },
            doc_md=__doc__,
            tags={"noria"},
            default_args={"retries": 1, "retry_delay": timedelta(seconds=10)},
            max_active_runs=1,
        ):
            collect(SlotOperator(task_id="judge", job=prepare()).output)
