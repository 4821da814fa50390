"""### What wakes a scene's loop

A new version of the scene's dataset, which is an Asset, or the loop's timetable. A cycle begins once the one
before it has ended and its cool-down is over. Set it on the scene's Loop page, or with `noria loop set`.
"""

from datetime import timedelta

from airflow.sdk import DAG

from noria_core.names import qualified
from noria_core.settings import load_settings
from noria_pipelines.loop.roster import dag_code, read_roster
from noria_plugins.airflow.loop_tasks import schedule_for, wake
from noria_plugins.airflow.workspaces import workspaces_to_parse

for workspace in workspaces_to_parse():
    for waking in read_roster(load_settings().paths.workspace(workspace)):
        with DAG(
            qualified(workspace, dag_code(waking.scene)),
            schedule=schedule_for(waking),
            start_date=waking.since,
            catchup=False,
            doc_md=__doc__,
            tags={"noria", "loop"},
            default_args={"retries": 2, "retry_delay": timedelta(seconds=10)},
            max_active_runs=1,
        ):
            wake(waking.scene)
