"""The market's models side by side, and a model's subscribers."""

from datetime import date, datetime
from typing import Any, Literal

from pydantic import Field
from sqlalchemy import ColumnElement, func, select

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import Caller, DailyUsage, Listing, Rating, Scene, Subscription, Usage
from noria_core.paging import Page, Paging, Search
from noria_pipelines.market.listings import address_of, get_owned, visible
from noria_pipelines.market.measures import Measures, Sums, measures_of, sums_of
from noria_pipelines.market.scores import Scores, scores_of
from noria_pipelines.market.statistics import Span, sums_by
from noria_pipelines.market.usage import days_until_today


class ModelRanking(Span, Search):
    order: Literal["calls", "errors", "latency", "ratings", "function", "accuracy"] = Field(
        "calls", description="The highest comes first."
    )


class RankedModel(Measures):
    code: str
    name: str
    scores: Scores = Field(description="Of all its ratings, whatever the period.")


class SubscriberRanking(Span, Paging):
    """The period, and the page."""


class RankedSubscriber(Measures):
    username: str | None = Field(description="Null for Noria's own calls, such as a verification.")
    last_at: datetime | None = Field(description="Of their last call.")


@needs(Permission.CALL)
def rank_models(context: Context, ranking: ModelRanking) -> Page[RankedModel]:
    days = days_until_today(ranking.days)
    query = visible(context).where(Listing.scene.has(ranking.within(Scene.name, Scene.code)))
    query = query.order_by(_figure(ranking.order, days[0]).desc().nulls_last(), Listing.id)
    with context.reading() as session:
        found = ranking.of(session, query, lambda listing: listing)
        calls = sums_by(session, DailyUsage.scene_id, [one.scene_id for one in found.items], days)
        scores = scores_of(session, [one.id for one in found.items])
    items = [
        RankedModel(
            **dict(measures_of(calls[one.scene_id]) if one.scene_id in calls else Measures()),
            code=address_of(context, one),
            name=one.scene.name,
            scores=scores[one.id],
        )
        for one in found.items
    ]
    return Page(items=items, total=found.total, page=found.page, page_size=found.page_size)


@needs(Permission.PUBLISH)
def rank_subscribers(context: Context, name: str, ranking: SubscriberRanking) -> Page[RankedSubscriber]:
    """Those who called in the period, the busiest first."""
    listing, days = get_owned(context, name), days_until_today(ranking.days)
    sums = (
        select(Usage.subscription_id, *sums_of(Usage))
        .where(Usage.scene_id == listing.scene_id, Usage.day.between(days[0], days[-1]))
        .group_by(Usage.subscription_id)
    )
    holders = select(Subscription.id, Subscription.username, Caller.seen_at).join(Caller)
    with context.reading() as session:
        known = {
            row.id: row[1:] for row in session.execute(holders.where(Subscription.listing_id == listing.id))
        }
        found = [_subscriber(row[1:], *known.get(row[0], ())) for row in session.execute(sums)]
    return ranking.among(sorted(found, key=lambda one: (-one.calls, one.username or "")))


def _subscriber(sums: Sums, username: str | None = None, last_at: datetime | None = None) -> RankedSubscriber:
    return RankedSubscriber(**dict(measures_of(sums)), username=username, last_at=last_at)


def _figure(order: str, since: date) -> ColumnElement[Any]:
    """Of each listing of the outer query. It is null for one with no calls, or no ratings."""
    of_ratings: dict[str, ColumnElement[Any]] = {
        "ratings": func.count(Rating.id),
        "function": func.avg(Rating.function),
        "accuracy": func.avg(Rating.accuracy),
    }
    if order in of_ratings:
        return select(of_ratings[order]).where(Rating.listing_id == Listing.id).scalar_subquery()
    of_calls: dict[str, ColumnElement[Any]] = {
        "calls": func.sum(DailyUsage.calls),
        "errors": func.sum(DailyUsage.failed),
        "latency": func.sum(DailyUsage.seconds) / func.nullif(func.sum(DailyUsage.calls), 0),
    }
    query = select(of_calls[order]).where(DailyUsage.scene_id == Listing.scene_id, DailyUsage.day >= since)
    return query.scalar_subquery()
