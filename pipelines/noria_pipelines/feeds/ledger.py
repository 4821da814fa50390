"""The rows behind a feed and its runs, and where their files lie."""

import shutil
from pathlib import Path

from pydantic import TypeAdapter
from sqlalchemy import Select

from noria_components.preparation.plan import Statistic
from noria_core.context import Context
from noria_core.database.tables import Dataset, Feed, FeedRun
from noria_core.database.tables.feeds import FeedRunState
from noria_core.errors import NotFound
from noria_core.files import write_atomically
from noria_core.jobs.protocol import Shard
from noria_core.jobs.queue import lead_shard
from noria_core.names import code_of
from noria_pipelines.datasets.lookup import notes_folder
from noria_pipelines.feeds.records import FeedDefinition
from noria_pipelines.feeds.roster import dag_code
from noria_pipelines.runs.airflow import DagRun
from noria_pipelines.runs.records import failure_of

_STATISTICS = TypeAdapter(dict[str, Statistic])


def get_feed(context: Context, name: str) -> Feed:
    if feed := context.first(context.select(Feed).filter_by(code=code_of(name))):
        return feed
    raise NotFound(f'There is no feed "{name}" in this workspace.')


def runs_of(context: Context, feed_id: int) -> Select[FeedRun]:
    return context.select(FeedRun).filter_by(feed_id=feed_id).order_by(FeedRun.id.desc())


def find_run(context: Context, feed_id: int, dag_run_id: str) -> FeedRun | None:
    return context.first(runs_of(context, feed_id).filter_by(dag_run_id=dag_run_id))


def add_run(context: Context, feed: Feed, dag_run_id: str) -> FeedRun:
    same = {"feed_id": feed.id, "code": feed.code, "definition": feed.definition}
    return context.add(
        FeedRun(dag_run_id=dag_run_id, created_by=context.actor, state=FeedRunState.RUNNING, **same)
    )


def dag_run_of(context: Context, run: FeedRun) -> DagRun:
    return DagRun(context, run.dag_run_id, dag_code(run.feed_id or 0))


def job_key(run: FeedRun) -> str:
    return f"feed-run-{run.id}"


def shard_of(context: Context, run: FeedRun) -> Shard:
    return lead_shard(context, job_key(run))


def end(context: Context, run: FeedRun, state: FeedRunState, **values: object) -> FeedRun:
    """Its copy of the rows goes. The job's log stays."""
    ended, shard = context.update(run, state=state, **values), shard_of(context, run)
    for folder in (shard.inputs, shard.outputs):
        shutil.rmtree(folder, ignore_errors=True)
    return ended


def record_failure(context: Context, feed_id: int, dag_run_id: str, error: Exception) -> None:
    """It is shown if the run fails. Airflow may try the step again first."""
    if run := find_run(context, feed_id, dag_run_id):
        context.update(run, failure=failure_of(error))


def draft_of(context: Context, feed: Feed | FeedRun) -> Dataset:
    """Its dataset, as it would be made."""
    definition = FeedDefinition(**feed.definition)
    name = definition.dataset or feed.code
    facts = {"holds": definition.holds, "sensitive": list(definition.sensitive)}
    return Dataset(workspace=context.workspace, code=code_of(name), name=name, **facts)


def memory_folder(context: Context, feed: Feed | FeedRun) -> Path:
    """It goes with the dataset, so a feed that is deleted and made again gives its rows the same ids."""
    return notes_folder(context, draft_of(context, feed)) / "feeds" / feed.code


def frozen_of(context: Context, feed: Feed | FeedRun) -> dict[str, Statistic]:
    file = memory_folder(context, feed) / "statistics.json"
    return _STATISTICS.validate_json(file.read_bytes()) if file.exists() else {}


def freeze(context: Context, run: FeedRun, statistics: dict[str, Statistic]) -> None:
    write_atomically(
        memory_folder(context, run) / "statistics.json", _STATISTICS.dump_json(statistics).decode()
    )
