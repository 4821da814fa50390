"""Which workspaces may see a listing."""

from sqlalchemy import ColumnElement, SQLColumnExpression, exists

from noria_core.database.tables import Listing, ListingShare
from noria_core.states import Visibility


def open_to(workspace: str | SQLColumnExpression[str]) -> ColumnElement[bool]:
    shared = exists().where(ListingShare.listing_id == Listing.id, ListingShare.reader == workspace)
    return (
        (Listing.workspace == workspace)
        | (Listing.visibility == Visibility.PUBLIC)
        | shared.correlate_except(ListingShare)
    )
