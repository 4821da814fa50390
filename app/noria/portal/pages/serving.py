"""The pages for how a listing is served."""

from fastapi import APIRouter, Response

from noria.api.access import Number
from noria.portal.pages.visits import Member, MemberVisit
from noria.portal.words import N_
from noria_core.timetables import Hours
from noria_pipelines.market import listings, placement, serving_status, traffic
from noria_pipelines.market.serving_records import (
    CanaryShare,
    ListingServing,
    PlacementChange,
    Promotion,
    ServingSearch,
    VersionChoice,
)

router = APIRouter()
_TAB = "/services/{name}/serving"


@router.get("/serving")
def serving_page(visit: Member) -> Response:
    view = serving_status.serving_overview(visit.context, visit.identity, visit.query(ServingSearch))
    return visit.page("serving/overview.html", view=view)


@router.get(_TAB)
def serving_tab(visit: Member, name: str) -> Response:
    model = serving_status.describe_serving(visit.context, name)
    return visit.page("serving/tab.html", model=model, listing=listings.describe_listing(visit.context, name))


@router.post(_TAB + "/versions")
def add_served_version(visit: Member, name: str) -> Response:
    model = traffic.serve_version(visit.context, name, _version(visit))
    return _back(visit, model, N_("The version answers the calls that name it."))


@router.post(_TAB + "/versions/{number}/withdraw")
def drop_served_version(visit: Member, name: str, number: Number) -> Response:
    model = traffic.withdraw_version(visit.context, name, number)
    return _back(visit, model, N_("The version is no longer served."))


@router.post(_TAB + "/canaries")
def save_canary(visit: Member, name: str) -> Response:
    model = traffic.set_canary(visit.context, name, _version(visit), visit.filled(CanaryShare))
    return _back(visit, model, N_("The canary gets its part of the calls."))


@router.post(_TAB + "/canaries/{number}/end")
def drop_canary(visit: Member, name: str, number: Number) -> Response:
    return _back(visit, traffic.end_canary(visit.context, name, number), N_("The canary has ended."))


@router.post(_TAB + "/shadow")
def save_shadow(visit: Member, name: str) -> Response:
    model = traffic.set_shadow(visit.context, name, visit.filled(VersionChoice))
    return _back(visit, model, N_("The shadow gets a copy of the calls."))


@router.post(_TAB + "/shadow/end")
def drop_shadow(visit: Member, name: str) -> Response:
    return _back(visit, traffic.end_shadow(visit.context, name), N_("The shadow has ended."))


@router.post(_TAB + "/aliases")
def save_alias(visit: Member, name: str) -> Response:
    model = traffic.set_alias(visit.context, name, visit.field("alias").strip(), visit.filled(VersionChoice))
    return _back(visit, model, N_("Saved."))


@router.post(_TAB + "/aliases/{alias}/remove")
def drop_alias(visit: Member, name: str, alias: str) -> Response:
    return _back(visit, traffic.remove_alias(visit.context, name, alias), N_("The alias is removed."))


@router.post(_TAB + "/promote")
def promote_served_version(visit: Member, name: str) -> Response:
    model = traffic.promote(visit.context, name, visit.filled(Promotion))
    return _back(visit, model, N_("The version is live."))


@router.post(_TAB + "/loading")
def save_loading(visit: Member, name: str) -> Response:
    """A row of the timetable with no times is unused."""
    rows = enumerate(zip(visit.fields("start"), visit.fields("end"), strict=False))
    timetable = [
        Hours.parse({"days": visit.fields(f"days_{at}"), "start": start, "end": end})
        for at, (start, end) in rows
        if start or end
    ]
    change = visit.filled(PlacementChange, timetable=timetable)
    return _back(visit, placement.place_model(visit.context, name, change), N_("Saved."))


@router.post(_TAB + "/lanes")
def save_lanes(visit: Member, name: str) -> Response:
    change = visit.filled(PlacementChange, gpu=bool(visit.field("gpu")))
    return _back(visit, placement.place_model(visit.context, name, change), N_("Saved."))


def _version(visit: MemberVisit) -> int:
    return visit.filled(VersionChoice).version


def _back(visit: MemberVisit, model: ListingServing, message: str) -> Response:
    return visit.to(f"services/{model.code}/serving", message)
