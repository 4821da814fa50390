"""What a listing's ratings come to."""

from collections.abc import Collection

from pydantic import Field
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from noria_core.database.tables import Rating
from noria_core.records import Record

SCORE_SUMS = (func.count(Rating.id), func.sum(Rating.function), func.sum(Rating.accuracy))


class Scores(Record):
    """The means, from 1 to 5. They are null without a rating."""

    count: int = 0
    function: float | None = Field(None, description="Whether it does what people need.")
    accuracy: float | None = Field(None, description="Whether its answers are right.")


def mean_scores(count: int, function: int, accuracy: int) -> Scores:
    """From a row of `SCORE_SUMS`."""
    if not count:
        return Scores()
    return Scores(count=count, function=round(function / count, 2), accuracy=round(accuracy / count, 2))


def scores_of(session: Session, listing_ids: Collection[int]) -> dict[int, Scores]:
    """For each of the listings, rated or not."""
    query = select(Rating.listing_id, *SCORE_SUMS).where(Rating.listing_id.in_(listing_ids))
    rated = {row[0]: mean_scores(*row[1:]) for row in session.execute(query.group_by(Rating.listing_id))}
    return dict.fromkeys(listing_ids, Scores()) | rated
