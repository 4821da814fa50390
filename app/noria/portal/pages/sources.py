"""The pages of sources and relays."""

from fastapi import APIRouter, Response

from noria.api.access import Number
from noria.portal.pages.datasets import own_tables, reading_of
from noria.portal.pages.visits import Member, MemberVisit
from noria.portal.words import N_
from noria_core.accounts.permissions import Permission
from noria_core.database.tables.sources import SourceKind
from noria_core.paging import MAX_PAGE_SIZE, Paging, Search
from noria_pipelines.market.catalogue import list_listings
from noria_pipelines.market.records import ListingSearch
from noria_pipelines.sources import catalogue, pulling, relays
from noria_pipelines.sources.records import NewRelay, NewSource, SourceChange, Spec

router = APIRouter()


@router.get("/sources")
def sources_page(visit: Member) -> Response:
    return visit.page(
        "sources/list.html",
        found=catalogue.list_sources(visit.context, visit.query(Search)),
        relays=relays.list_relays(visit.context, Paging(page_size=MAX_PAGE_SIZE)).items,
    )


@router.get("/new-relay")
def new_relay_page(visit: Member, labels: bool = False) -> Response:
    visit.context.require(Permission.PUBLISH)
    sources = catalogue.list_sources(visit.context, Search(page_size=MAX_PAGE_SIZE)).items
    models = list_listings(visit.context, ListingSearch(source="own", page_size=MAX_PAGE_SIZE)).items
    return visit.page(
        "sources/relay.html",
        labels=labels,
        sources=sources,
        sinks=[one for one in sources if one.kind is SourceKind.PUSH or one.spec.out],
        givers=own_tables(visit) if labels else models,
    )


@router.get("/new-source")
def new_source_page(visit: Member, kind: SourceKind = SourceKind.PUSH) -> Response:
    visit.context.require(Permission.EDIT)
    return visit.page("sources/new.html", kind=kind, spec=Spec(), kinds=list(SourceKind))


@router.post("/new-source")
def make_source(visit: Member) -> Response:
    source = catalogue.add_source(visit.context, visit.filled(NewSource, **_lists(visit)))
    return visit.to(f"sources/{source.code}")


@router.get("/sources/{name}")
def source_page(visit: Member, name: str) -> Response:
    return visit.page(
        "sources/source.html",
        source=catalogue.describe_source(visit.context, name),
        found=catalogue.list_landings(visit.context, name, visit.query(Paging)),
    )


@router.post("/sources/{name}")
def save_source(visit: Member, name: str) -> Response:
    """A field that was emptied takes its default. The form has none for the types."""
    given = dict(visit.filled(SourceChange, **_lists(visit)))
    del given["types"]
    source = catalogue.change_source(visit.context, name, SourceChange(**given))
    return visit.to(f"sources/{source.code}", N_("Saved."))


@router.post("/sources/{name}/pull")
def pull_source_now(visit: Member, name: str) -> Response:
    pulling.pull_source(visit.context, name)
    return visit.to(f"sources/{name}")


@router.post("/sources/{name}/delete")
def drop_source(visit: Member, name: str) -> Response:
    catalogue.delete_source(visit.context, name)
    return visit.to("sources", N_("The source is deleted."))


@router.post("/new-relay")
def make_relay(visit: Member) -> Response:
    relays.add_relay(visit.context, visit.filled(NewRelay, keep=visit.lines("keep")))
    return visit.to("sources")


@router.post("/relays/{relay}/delete")
def drop_relay(visit: Member, relay: Number) -> Response:
    relays.delete_relay(visit.context, relay)
    return visit.to("sources")


def _lists(visit: MemberVisit) -> dict[str, object]:
    return reading_of(visit) | {"key": visit.lines("key")}
