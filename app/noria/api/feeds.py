"""Routes for feeds."""

from typing import Annotated

from fastapi import APIRouter, Query

from noria.api.access import Caller, Number
from noria_core.paging import Page, Search
from noria_pipelines.feeds import control, watching
from noria_pipelines.feeds.records import FeedDefinition, FeedRunView, FeedView

router = APIRouter(tags=["feeds"])


@router.get("/feeds")
def list_feeds(context: Caller, search: Annotated[Search, Query()]) -> Page[FeedView]:
    return watching.list_feeds(context, search)


@router.get("/feeds/{feed}")
def get_feed(context: Caller, feed: str) -> FeedView:
    return watching.describe_feed(context, feed)


@router.put("/feeds/{feed}")
def set_feed(context: Caller, feed: str, definition: FeedDefinition) -> FeedView:
    """Make the feed, or replace its definition."""
    return control.set_feed(context, feed, definition)


@router.delete("/feeds/{feed}", status_code=204)
def delete_feed(context: Caller, feed: str) -> None:
    """Its dataset stays."""
    control.delete_feed(context, feed)


@router.post("/feeds/{feed}/runs", status_code=201)
def run_feed(context: Caller, feed: str) -> FeedRunView:
    """It returns once Airflow has the run."""
    return control.start_run(context, feed)


@router.get("/feeds/{feed}/runs/{run}")
def get_feed_run(context: Caller, feed: str, run: Number) -> FeedRunView:
    return watching.describe_run(context, feed, run)
