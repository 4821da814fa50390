"""What people think of a listing: one rating each, which they can change or remove."""

from datetime import datetime
from typing import Annotated

from pydantic import Field, field_validator
from sqlalchemy import Select, func, select
from sqlalchemy.orm import InstrumentedAttribute, Session

from noria_core.accounts.identity import Identity
from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.base import now
from noria_core.database.tables import Listing, Rating, User
from noria_core.errors import NotFound
from noria_core.paging import Page, Paging
from noria_core.records import Description, Input, Record
from noria_pipelines.market.listings import get_listing
from noria_pipelines.market.scores import Scores, scores_of
from noria_pipelines.market.subscriptions import audit

STARS = range(1, 6)
Stars = Annotated[int, Field(ge=STARS[0], le=STARS[-1])]


class NewRating(Input):
    function: Stars = Field(description="Whether it does what you need, from 1 to 5.")
    accuracy: Stars = Field(description="Whether its answers are right, from 1 to 5.")
    comment: Description | None = Field(None, description="By default, the one that you gave before.")

    @field_validator("function", "accuracy", mode="before")
    @classmethod
    def _a_number(cls, value: object) -> object:
        """Pydantic would read `true` as 1, the worst score."""
        if isinstance(value, bool):
            raise ValueError("give a whole number from 1 to 5")
        return value


class RatingView(Record):
    id: int
    author: str | None = Field(
        description="Null unless it was given in this workspace, or the model is its own."
    )
    mine: bool
    function: int
    accuracy: int
    comment: str
    version: int = Field(description="The one that was live then.")
    rated_at: datetime = Field(description="When it was given, or last changed.")
    edited: bool


class RatingSummary(Scores):
    by_function: dict[int, int] = Field(description="How many people gave each score.")
    by_accuracy: dict[int, int]


@needs(Permission.CALL)
def rate(context: Context, name: str, new: NewRating) -> RatingView:
    """Sending the same rating again changes nothing, not even its date."""
    listing = get_listing(context, name)
    given = new.model_dump(exclude_none=True)
    with context.writing() as session:
        # On PostgreSQL this makes a second request wait, as the transaction itself does on SQLite.
        session.execute(select(User.id).filter_by(username=context.actor).with_for_update(key_share=True))
        row = _own(session, context, listing)
        if row is None or any(getattr(row, field) != value for field, value in given.items()):
            at = now()
            row = row or Rating(workspace=listing.workspace, listing_id=listing.id, created_at=at)
            circumstances = {"username": context.actor, "rated_in": context.workspace, "rated_at": at}
            for field, value in (given | circumstances | {"version": listing.live_version}).items():
                setattr(row, field, value)
            session.add(row)
        return _view(context, *session.execute(_with_authors(listing, context.actor)).one())


@needs(Permission.CALL)
def find_own_rating(context: Context, name: str) -> RatingView | None:
    query = _with_authors(get_listing(context, name), context.actor)
    with context.reading() as session:
        found = session.execute(query).first()
    return _view(context, *found) if found else None


def own_rating(context: Context, name: str) -> RatingView:
    if found := find_own_rating(context, name):
        return found
    raise _not_rated(name)


@needs(Permission.CALL)
def remove_rating(context: Context, name: str) -> None:
    listing = get_listing(context, name)
    with context.writing() as session:
        if (row := _own(session, context, listing)) is None:
            raise _not_rated(name)
        session.delete(row)


def strike_rating(context: Context, identity: Identity, name: str, rating_id: int) -> None:
    """Not for the listing's owner, who could otherwise keep only the praise."""
    identity.require_platform_admin()
    listing = get_listing(context, name)
    with context.writing() as session:
        if (row := session.scalar(select(Rating).filter_by(id=rating_id, listing_id=listing.id))) is None:
            raise NotFound(f'"{name}" has no rating {rating_id}.')
        session.delete(row)
    audit(context, listing, "rating.removed", rating=rating_id)


@needs(Permission.CALL)
def list_ratings(context: Context, name: str, paging: Paging) -> Page[RatingView]:
    """The newest first."""
    query = _with_authors(get_listing(context, name)).order_by(Rating.rated_at.desc(), Rating.id.desc())
    with context.reading() as session:
        return paging.of(session, query, lambda row, author: _view(context, row, author))


@needs(Permission.CALL)
def summarise_ratings(context: Context, name: str) -> RatingSummary:
    listing = get_listing(context, name)
    with context.reading() as session:
        return RatingSummary(
            **scores_of(session, [listing.id])[listing.id].model_dump(),
            by_function=_spread(session, listing, Rating.function),
            by_accuracy=_spread(session, listing, Rating.accuracy),
        )


def _spread(session: Session, listing: Listing, score: InstrumentedAttribute[int]) -> dict[int, int]:
    query = select(score, func.count()).where(Rating.listing_id == listing.id).group_by(score)
    return dict.fromkeys(STARS, 0) | dict(session.execute(query).all())


def _own(session: Session, context: Context, listing: Listing) -> Rating | None:
    return session.scalar(select(Rating).filter_by(listing_id=listing.id, username=context.actor))


def _not_rated(name: str) -> NotFound:
    return NotFound(f'You have not rated "{name}".')


def _with_authors(listing: Listing, only: str | None = None) -> Select[Rating, str]:
    query = select(Rating, func.coalesce(User.name, Rating.username)).where(Rating.listing_id == listing.id)
    query = query.outerjoin(User, User.username == Rating.username)
    return query.where(Rating.username == only) if only else query


def _view(context: Context, row: Rating, author: str) -> RatingView:
    """A public listing does not tell one workspace who works in another."""
    mine = row.username == context.actor
    return RatingView(
        id=row.id,
        author=author if mine or context.workspace in (row.workspace, row.rated_in) else None,
        mine=mine,
        function=row.function,
        accuracy=row.accuracy,
        comment=row.comment,
        version=row.version,
        rated_at=row.rated_at,
        edited=row.rated_at > row.created_at,
    )
