"""The pages for the market's ratings and statistics."""

from typing import Literal

from fastapi import APIRouter, Response

from noria.api.access import Number
from noria.portal.pages.visits import Member
from noria.portal.words import N_
from noria_core.accounts.permissions import Permission
from noria_core.paging import Paging
from noria_core.records import Input
from noria_pipelines.market import rankings, ratings, statistics
from noria_pipelines.market.listings import describe_listing
from noria_pipelines.market.presence import ONLINE_MINUTES
from noria_pipelines.market.rankings import ModelRanking, SubscriberRanking
from noria_pipelines.market.ratings import NewRating
from noria_pipelines.market.statistics import Span

router = APIRouter()


class Charted(Input):
    measure: Literal["calls", "ratings", "errors", "latency"] = "calls"


@router.get("/statistics")
def market_statistics_page(visit: Member) -> Response:
    return visit.page(
        "statistics/market.html",
        statistics=statistics.market_statistics(visit.context, visit.query(Span)),
        found=rankings.rank_models(visit.context, visit.query(ModelRanking)),
        measure=visit.query(Charted).measure,
        online_minutes=ONLINE_MINUTES,
    )


@router.get("/services/{name}/statistics")
def listing_statistics_page(visit: Member, name: str) -> Response:
    context, listing = visit.context, describe_listing(visit.context, name)
    owns = listing.own and context.may(Permission.PUBLISH)
    return visit.page(
        "statistics/listing.html",
        listing=listing,
        statistics=statistics.listing_statistics(context, name, visit.query(Span)),
        found=rankings.rank_subscribers(context, name, visit.query(SubscriberRanking)) if owns else None,
        measure=visit.query(Charted).measure,
        online_minutes=ONLINE_MINUTES,
    )


@router.get("/services/{name}/ratings")
def ratings_page(visit: Member, name: str) -> Response:
    return visit.page(
        "statistics/ratings.html",
        listing=describe_listing(visit.context, name),
        summary=ratings.summarise_ratings(visit.context, name),
        mine=ratings.find_own_rating(visit.context, name),
        found=ratings.list_ratings(visit.context, name, visit.query(Paging)),
    )


@router.post("/services/{name}/ratings")
def give_rating(visit: Member, name: str) -> Response:
    scores = visit.filled(NewRating).model_dump()
    ratings.rate(visit.context, name, NewRating.checked(scores | {"comment": visit.field("comment")}))
    return visit.to(f"services/{name}/ratings", N_("Your rating is saved."))


@router.post("/services/{name}/ratings/remove")
def drop_rating(visit: Member, name: str) -> Response:
    ratings.remove_rating(visit.context, name)
    return visit.to(f"services/{name}/ratings", N_("Your rating is removed."))


@router.post("/services/{name}/ratings/{number}/remove")
def drop_any_rating(visit: Member, name: str, number: Number) -> Response:
    ratings.strike_rating(visit.context, visit.identity, name, number)
    return visit.to(f"services/{name}/ratings", N_("The rating is removed."))
