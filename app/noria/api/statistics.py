"""Routes for the market's ratings and statistics."""

from typing import Annotated

from fastapi import APIRouter, Query

from noria.api.access import Caller, Number, Who
from noria_core.paging import Page, Paging
from noria_pipelines.market import rankings, ratings, statistics
from noria_pipelines.market.rankings import ModelRanking, RankedModel, RankedSubscriber, SubscriberRanking
from noria_pipelines.market.ratings import NewRating, RatingSummary, RatingView
from noria_pipelines.market.statistics import ListingStatistics, MarketStatistics, Span

router = APIRouter(tags=["market"])


@router.get("/statistics")
def get_market_statistics(context: Caller, span: Annotated[Span, Query()]) -> MarketStatistics:
    """Over all the published models that you can see."""
    return statistics.market_statistics(context, span)


@router.get("/statistics/models")
def rank_models(context: Caller, ranking: Annotated[ModelRanking, Query()]) -> Page[RankedModel]:
    return rankings.rank_models(context, ranking)


@router.get("/listings/{name}/statistics")
def get_listing_statistics(context: Caller, name: str, span: Annotated[Span, Query()]) -> ListingStatistics:
    return statistics.listing_statistics(context, name, span)


@router.get("/listings/{name}/statistics/subscribers")
def rank_subscribers(
    context: Caller, name: str, ranking: Annotated[SubscriberRanking, Query()]
) -> Page[RankedSubscriber]:
    """For the model's owners. The busiest comes first."""
    return rankings.rank_subscribers(context, name, ranking)


@router.get("/listings/{name}/ratings")
def list_ratings(context: Caller, name: str, paging: Annotated[Paging, Query()]) -> Page[RatingView]:
    """The newest first."""
    return ratings.list_ratings(context, name, paging)


@router.get("/listings/{name}/ratings/summary")
def summarise_ratings(context: Caller, name: str) -> RatingSummary:
    return ratings.summarise_ratings(context, name)


@router.get("/listings/{name}/ratings/mine")
def get_rating(context: Caller, name: str) -> RatingView:
    return ratings.own_rating(context, name)


@router.put("/listings/{name}/ratings/mine")
def rate_listing(context: Caller, name: str, new: NewRating) -> RatingView:
    """Give your rating, or change it."""
    return ratings.rate(context, name, new)


@router.delete("/listings/{name}/ratings/mine", status_code=204)
def remove_rating(context: Caller, name: str) -> None:
    ratings.remove_rating(context, name)


@router.delete("/listings/{name}/ratings/{number}", status_code=204)
def remove_any_rating(context: Caller, identity: Who, name: str, number: Number) -> None:
    """For a platform admin, such as when its comment is abusive."""
    ratings.strike_rating(context, identity, name, number)
