"""The figures of the market and of one listing, from the listings that the actor may see."""

from collections.abc import Collection
from datetime import date
from typing import TypeVar

from pydantic import Field
from sqlalchemy import Date, func, select
from sqlalchemy.orm import InstrumentedAttribute, Session

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import DailyUsage, Listing, Rating
from noria_core.records import Input, Record
from noria_pipelines.market.listings import get_listing, visible
from noria_pipelines.market.measures import Measures, Sums, measures_of, sums_of
from noria_pipelines.market.presence import Users, callers_of, users_of_market
from noria_pipelines.market.scores import SCORE_SUMS, Scores, mean_scores
from noria_pipelines.market.usage import days_until_today

Key = TypeVar("Key")
_UNRATED = (0,) * len(SCORE_SUMS)


class Span(Input):
    days: int = Field(30, ge=1, le=366, description="Whole days in UTC, today among them.")


class Figures(Measures):
    """Of a day, or of the whole period."""

    ratings: Scores = Field(description="Those that were given or last changed in it.")
    scores: Scores = Field(description="Of all ratings until its end.")


class Statistics(Record):
    days: int
    users: Users
    total: Figures
    by_day: dict[date, Figures]


class MarketStatistics(Statistics):
    models: int = Field(description="The published ones that you can see.")


class ListingStatistics(Statistics):
    by_version: dict[int, Measures] = Field(description="0 has the calls that reached no version.")


@needs(Permission.CALL)
def market_statistics(context: Context, span: Span) -> MarketStatistics:
    days = days_until_today(span.days)
    with context.reading() as session:
        scenes = dict(session.execute(visible(context).with_only_columns(Listing.id, Listing.scene_id)).all())
        total, by_day = _figures(session, scenes, days)
    users = users_of_market(context, scenes.keys())
    return MarketStatistics(days=span.days, users=users, total=total, by_day=by_day, models=len(scenes))


@needs(Permission.CALL)
def listing_statistics(context: Context, name: str, span: Span) -> ListingStatistics:
    listing, days = get_listing(context, name), days_until_today(span.days)
    with context.reading() as session:
        total, by_day = _figures(session, {listing.id: listing.scene_id}, days)
        versions = sums_by(session, DailyUsage.version, [listing.scene_id], days)
    return ListingStatistics(
        days=span.days,
        users=callers_of(context, [listing.id]),
        total=total,
        by_day=by_day,
        by_version={version: measures_of(versions[version]) for version in sorted(versions, reverse=True)},
    )


def sums_by(
    session: Session, key: InstrumentedAttribute[Key], scene_ids: Collection[int], days: list[date]
) -> dict[Key, Sums]:
    query = select(key, *sums_of(DailyUsage)).where(
        DailyUsage.scene_id.in_(scene_ids), DailyUsage.day.between(days[0], days[-1])
    )
    return {row[0]: row[1:] for row in session.execute(query.group_by(key))}


def _figures(
    session: Session, scenes: dict[int, int], days: list[date]
) -> tuple[Figures, dict[date, Figures]]:
    """`scenes` has the scene of each listing, by id."""
    calls, rated = sums_by(session, DailyUsage.day, scenes.values(), days), _ratings_by_day(session, scenes)
    so_far = _add_up(*(sums for day, sums in rated.items() if day < days[0]))
    by_day = {}
    for day in days:
        given = rated.get(day, _UNRATED)
        so_far = _add_up(so_far, given)
        by_day[day] = _together(measures_of(calls[day]) if day in calls else Measures(), given, so_far)
    given = _add_up(*(rated[day] for day in days if day in rated))
    return _together(measures_of(*calls.values()), given, so_far), by_day


def _ratings_by_day(session: Session, listing_ids: Collection[int]) -> dict[date, Sums]:
    day = func.date(Rating.rated_at, type_=Date)
    query = select(day, *SCORE_SUMS).where(Rating.listing_id.in_(listing_ids)).group_by(day)
    return {row[0]: row[1:] for row in session.execute(query)}


def _add_up(*rated: Sums) -> Sums:
    return tuple(map(sum, zip(_UNRATED, *rated, strict=True)))


def _together(measures: Measures, given: Sums, so_far: Sums) -> Figures:
    return Figures(**dict(measures), ratings=mean_scores(*given), scores=mean_scores(*so_far))
