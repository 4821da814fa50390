"""The schedule of a loop's DAG, and its one task."""

from typing import Any

from airflow.sdk import Asset, AssetOrTimeSchedule, CronTriggerTimetable, get_current_context, task
from airflow.sdk.exceptions import AirflowSkipException

from noria_pipelines.loop.roster import Waking
from noria_plugins.airflow.steps import step

_TRIGGERS = {"asset_triggered": "data", "scheduled": "timetable"}


def schedule_for(waking: Waking) -> Any:
    times = CronTriggerTimetable(waking.cron, timezone=waking.timezone) if waking.cron else None
    assets = [Asset(waking.asset)] if waking.asset else []
    return AssetOrTimeSchedule(timetable=times, assets=assets) if times and assets else times or assets


@task
def wake(scene: int) -> None:
    from noria_pipelines.loop.waking import wake

    trigger = _TRIGGERS.get(get_current_context()["dag_run"].run_type, "person")
    with step() as context:
        woken = wake(context, scene, trigger)
    if not woken:
        raise AirflowSkipException("The loop is off.")
