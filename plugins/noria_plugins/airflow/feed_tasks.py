"""The steps of a feed as Airflow tasks."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from airflow.sdk import get_current_context, task
from airflow.sdk.exceptions import AirflowSkipException

from noria_plugins.airflow.steps import step

if TYPE_CHECKING:
    from noria_core.context import Context


@contextmanager
def _feed_step(feed: int) -> Iterator[tuple["Context", int, str]]:
    from noria_pipelines.feeds import ledger

    run_id = get_current_context()["run_id"]
    with step() as context:
        try:
            yield context, feed, run_id
        except Exception as error:
            ledger.record_failure(context, feed, run_id, error)
            raise


@task(multiple_outputs=False)
def pull(feed: int) -> dict[str, Any]:
    from noria_pipelines.feeds.steps import pull

    with _feed_step(feed) as run:
        request = pull(*run)
    if request is None:
        raise AirflowSkipException("Nothing new has landed.")
    return request.model_dump(mode="json")


@task
def store(feed: int) -> None:
    from noria_pipelines.feeds.steps import store

    with _feed_step(feed) as run:
        store(*run)
