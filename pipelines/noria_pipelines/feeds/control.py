"""Declaring, running and deleting feeds. Each has a DAG of its own."""

import secrets
import shutil
from contextlib import suppress

from sqlalchemy import delete

from noria_components.tables.schema import Goal
from noria_components.tables.wording import listed
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.base import now
from noria_core.database.tables import Feed, FeedRun, FeedSource
from noria_core.database.tables.feeds import FeedRunState
from noria_core.errors import Conflict, NoriaError, Refusal
from noria_core.jobs import queue
from noria_core.names import code_of
from noria_pipelines.apart import apart
from noria_pipelines.batches.roster import Times, write_roster
from noria_pipelines.datasets.goals import goal_for, require_maskable
from noria_pipelines.datasets.lookup import find_dataset
from noria_pipelines.feeds import ledger, watching
from noria_pipelines.feeds.records import FeedDefinition, FeedRunView, FeedView
from noria_pipelines.feeds.roster import ROSTER, dag_code
from noria_pipelines.runs.airflow import delete_dag
from noria_pipelines.runs.records import failure_of
from noria_pipelines.sources.lookup import get_source

MOST_FEEDS = 100


@needs(Permission.EDIT)
def set_feed(context: Context, name: str, definition: FeedDefinition, *, new: bool = False) -> FeedView:
    """Make the feed, or replace its definition. If it is to be `new`, its name must be free."""
    draft = Feed(workspace=context.workspace, code=code_of(name), definition=definition.given())
    sources = {get_source(context, one).id for one in definition.sources}
    require_fitting(context, draft)
    _check_expressions(definition)
    with context.lock(ROSTER):
        with context.writing() as session:
            feeds = {one.code: one for one in session.scalars(context.select(Feed))}
            if new and draft.code in feeds:
                raise Conflict(f'There is a feed "{draft.code}" already. Choose another name.')
            if len({*feeds, draft.code}) > MOST_FEEDS:
                raise Refusal(f"A workspace has {MOST_FEEDS} feeds at most. Delete one first.")
            draft.created_by = context.actor
            session.add(feed := feeds.get(draft.code, draft))
            feed.definition, feed.changed_at = draft.definition, now()
            session.flush()
            session.execute(delete(FeedSource).filter_by(feed_id=feed.id))
            session.add_all(
                FeedSource(workspace=feed.workspace, feed_id=feed.id, source_id=one) for one in sources
            )
        _tell_airflow(context)
    context.audit("feed.set", feed.code, definition=feed.definition)
    return watching.describe_feed(context, feed.code)


@needs(Permission.EDIT)
def start_run(context: Context, name: str) -> FeedRunView:
    """It waits for the run before it."""
    run_id = f"feed_{now():%Y%m%d_%H%M%S}_{secrets.token_hex(3)}"
    run = ledger.add_run(context, ledger.get_feed(context, name), run_id)
    try:
        ledger.dag_run_of(context, run).start({})
    except NoriaError as error:
        ledger.end(context, run, FeedRunState.FAILED, failure=failure_of(error))
        raise
    context.audit("feed.started", run.code, run=run.id)
    return watching.run_view(context, run)


@needs(Permission.EDIT)
def delete_feed(context: Context, name: str) -> None:
    """Its dataset stays."""
    feed = ledger.get_feed(context, name)
    if feed.created_by != context.actor:
        context.require(Permission.DELETE)
    with context.lock(f"feed.{feed.id}"):
        for run in context.all(ledger.runs_of(context, feed.id).filter_by(version_id=None)):
            drop_run(context, run)
        with context.lock(ROSTER):
            with context.writing() as session:
                session.execute(delete(Feed).filter_by(id=feed.id))
            _tell_airflow(context)
    # Otherwise Airflow hides the DAG some time after its file has stopped making it.
    with suppress(NoriaError):
        delete_dag(context, dag_code(feed.id))
    context.audit("feed.deleted", feed.code)


def drop_run(context: Context, run: FeedRun) -> None:
    if (job := queue.latest_status(context, ledger.job_key(run))) and not job.state.ended:
        queue.cancel(context, job.id)
    with context.writing() as session:
        session.execute(delete(FeedRun).filter_by(id=run.id))
    shutil.rmtree(ledger.shard_of(context, run).job.root, ignore_errors=True)


def require_fitting(context: Context, feed: Feed | FeedRun) -> None:
    """A feed says what its dataset is only when it makes it."""
    definition, draft = FeedDefinition(**feed.definition), ledger.draft_of(context, feed)
    require_maskable(definition.goal(), definition.sensitive)
    if (dataset := find_dataset(context, draft.code)) is None:
        return
    if dataset.holds != draft.holds or goal_for(dataset, definition.goal()) != Goal(**dataset.goal):
        raise Conflict(f'The dataset "{dataset.code}" was made for something else. Name a new one.')
    if shown := [name for name in definition.sensitive if name not in dataset.sensitive]:
        raise Conflict(f'Mark {listed(shown)} as sensitive in the dataset "{dataset.code}" first.')


@apart
def _check_expressions(definition: FeedDefinition) -> None:
    from noria_components.preparation.running import check_expressions

    check_expressions(definition)


def _tell_airflow(context: Context) -> None:
    roster = []
    for feed in context.all(context.select(Feed).order_by(Feed.id)):
        cron, zone = feed.definition.get("cron", ""), feed.definition.get("timezone", "UTC")
        roster.append(
            Times(number=feed.id, cron=cron, timezone=zone, since=feed.changed_at if cron else None)
        )
    write_roster(context.folder, roster, ROSTER)
