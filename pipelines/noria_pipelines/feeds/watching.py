"""Where feeds stand. Airflow is asked only about the runs that have not ended."""

from noria_components.tables.masking import MASK
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import DatasetVersion, Feed, FeedRun
from noria_core.database.tables.feeds import FeedRunState
from noria_core.errors import NotFound
from noria_core.jobs import queue
from noria_core.jobs.records import JobState
from noria_core.paging import Page, Search
from noria_pipelines.datasets.lookup import find_dataset
from noria_pipelines.feeds import ledger
from noria_pipelines.feeds.records import FeedRunView, FeedView
from noria_pipelines.runs.records import Failure

SHOWN_RUNS = 20


@needs(Permission.READ)
def list_feeds(context: Context, search: Search) -> Page[FeedView]:
    found = search.among(
        context.all(context.select(Feed).where(search.within(Feed.code)).order_by(Feed.code))
    )
    return Page(**dict(found) | {"items": [_view(context, feed, 1) for feed in found.items]})


@needs(Permission.READ)
def describe_feed(context: Context, name: str) -> FeedView:
    return _view(context, ledger.get_feed(context, name), SHOWN_RUNS)


@needs(Permission.READ)
def describe_run(context: Context, name: str, number: int) -> FeedRunView:
    if run := context.first(ledger.runs_of(context, ledger.get_feed(context, name).id).filter_by(id=number)):
        return run_view(context, caught_up(context, run))
    raise NotFound(f'The feed "{name}" has no run {number}.')


def run_behind(context: Context, version: DatasetVersion) -> FeedRunView | None:
    """The run of this workspace that stored the version, if a feed did."""
    run = context.first(context.select(FeedRun).filter_by(version_id=version.id))
    return run_view(context, run) if run else None


def caught_up(context: Context, run: FeedRun) -> FeedRun:
    """A run that succeeds says so itself."""
    if run.state is not FeedRunState.RUNNING or not ledger.dag_run_of(context, run).is_over(run.created_at):
        return run
    if (run := context.get(FeedRun, run.id)).state is not FeedRunState.RUNNING:
        return run
    failure = Failure(message="The run failed in Airflow. Its logs there say why.", refused=False)
    if (job := queue.latest_status(context, ledger.job_key(run))) and job.state is not JobState.SUCCEEDED:
        message = job.reason if job.refused else f"Job {job.id} did not finish: {job.reason}."
        failure = Failure(message=message, refused=job.refused)
    return ledger.end(context, run, FeedRunState.FAILED, failure=run.failure or failure.model_dump())


def run_view(context: Context, run: FeedRun) -> FeedRunView:
    return FeedRunView.model_validate(
        {name: getattr(run, name) for name in FeedRunView.model_fields if hasattr(run, name)}
        | {
            "feed": run.code,
            "dataset": ledger.draft_of(context, run).code,
            "version": run.version and run.version.number,
            "failure": run.failure if run.state is FeedRunState.FAILED else None,
            "url": ledger.dag_run_of(context, run).page,
        }
    )


def _view(context: Context, feed: Feed, runs: int) -> FeedView:
    draft = ledger.draft_of(context, feed)
    sensitive = (find_dataset(context, draft.code) or draft).sensitive
    return FeedView(
        code=feed.code,
        dataset=draft.code,
        definition=feed.definition,
        statistics=tuple(
            one.model_copy(update={"values": (MASK,)}) if one.column in sensitive else one
            for one in ledger.frozen_of(context, feed).values()
        ),
        runs=tuple(
            run_view(context, caught_up(context, run))
            for run in context.all(ledger.runs_of(context, feed.id).limit(runs))
        ),
        created_by=feed.created_by,
        created_at=feed.created_at,
    )
