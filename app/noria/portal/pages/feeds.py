"""The pages of feeds."""

from typing import Any

from fastapi import APIRouter, Response

from noria.portal.pages.visits import Member, MemberVisit
from noria.portal.words import N_
from noria_core.accounts.permissions import Permission
from noria_core.paging import MAX_PAGE_SIZE, Search
from noria_pipelines.feeds import control, watching
from noria_pipelines.feeds.records import FeedDefinition, fields_in, text_of
from noria_pipelines.sources.catalogue import list_sources

router = APIRouter()

# These have fields of their own in the form. The others are written as YAML.
_FIELDS = ("source", "dataset", "target", "cron", "timezone")


@router.get("/feeds")
def feeds_page(visit: Member) -> Response:
    return visit.page("feeds/list.html", found=watching.list_feeds(visit.context, visit.query(Search)))


@router.get("/new-feed")
def new_feed_page(visit: Member) -> Response:
    visit.context.require(Permission.EDIT)
    return visit.page("feeds/new.html", **_form(visit, {}))


@router.post("/new-feed")
def make_feed(visit: Member) -> Response:
    definition = _definition(visit)
    return visit.to(
        f"feeds/{control.set_feed(visit.context, visit.field('name'), definition, new=True).code}"
    )


@router.get("/feeds/{name}")
def feed_page(visit: Member, name: str) -> Response:
    feed = watching.describe_feed(visit.context, name)
    return visit.page(
        "feeds/feed.html", feed=feed, text=text_of(feed.definition), **_form(visit, feed.definition)
    )


@router.post("/feeds/{name}")
def save_feed(visit: Member, name: str) -> Response:
    feed = control.set_feed(visit.context, name, _definition(visit))
    return visit.to(f"feeds/{feed.code}", N_("The feed is saved."))


@router.post("/feeds/{name}/run")
def start_feed(visit: Member, name: str) -> Response:
    return visit.to(f"feeds/{control.start_run(visit.context, name).feed}")


@router.post("/feeds/{name}/delete")
def drop_feed(visit: Member, name: str) -> Response:
    control.delete_feed(visit.context, name)
    return visit.to("feeds", N_("The feed is deleted. Its dataset stays."))


def _form(visit: MemberVisit, definition: dict[str, Any]) -> dict[str, Any]:
    others = {name: value for name, value in definition.items() if name not in _FIELDS}
    return {
        "sources": list_sources(visit.context, Search(page_size=MAX_PAGE_SIZE)).items,
        "values": dict.fromkeys(_FIELDS, "") | definition | {"steps": text_of(others) if others else ""},
    }


def _definition(visit: MemberVisit) -> FeedDefinition:
    given = {name: visit.field(name) for name in _FIELDS if visit.field(name)}
    return FeedDefinition.parse(given | fields_in(visit.field("steps")))
