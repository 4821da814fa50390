"""Browsing and searching the market."""

import unicodedata
from collections import Counter

from sqlalchemy import ColumnElement, Select, func

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import Listing, Scene
from noria_core.paging import Page, Search
from noria_pipelines.market.categories import SUBCATEGORIES, named_by
from noria_pipelines.market.listings import RATING, RATINGS, views_of, visible, week_calls
from noria_pipelines.market.records import CategoryCount, ListingSearch, ListingView

_TEXTS = (Scene.name, Scene.code, Scene.kind, Listing.notes)
_SUMMARY = func.coalesce(func.nullif(Listing.summary, ""), Scene.description)


@needs(Permission.CALL)
def list_listings(context: Context, search: ListingSearch) -> Page[ListingView]:
    """Those that are published, by this workspace or for it."""
    query = _matching(context, search)
    if search.category:
        query = query.where(Listing.category == search.category)
    if search.subcategory:
        query = query.where(Listing.subcategory == search.subcategory)
    first = {
        "newest": (),
        "calls": (week_calls().desc(),),
        "rating": (RATING.desc().nulls_last(), RATINGS.desc()),
    }
    query = query.order_by(*first[search.order], Listing.published_at.desc(), Listing.id)
    with context.reading() as session:
        found: Page[Listing] = search.of(session, query, lambda listing: listing)
        return Page(**dict(found) | {"items": views_of(session, context, found.items)})


@needs(Permission.CALL)
def count_categories(context: Context, search: ListingSearch) -> list[CategoryCount]:
    """How many listings the search would find in each, whichever category it names."""
    place = Listing.category, Listing.subcategory
    query = _matching(context, search).with_only_columns(*place, func.count()).group_by(*place)
    with context.reading() as session:
        counts = Counter({(category, code): count for category, code, count in session.execute(query)})
    return [
        CategoryCount(
            category=category,
            listings=sum(count for (within, _), count in counts.items() if within == category),
            subcategories={code: counts[category, code] for code in codes},
        )
        for category, codes in SUBCATEGORIES.items()
    ]


def _matching(context: Context, search: ListingSearch) -> Select[Listing]:
    query = visible(context).join(Scene).where(*map(_holds, search.q.split()))
    if search.kind:
        query = query.where(Scene.kind == search.kind)
    if search.source:
        own = Listing.workspace == context.workspace
        query = query.where(own if search.source == "own" else ~own)
    return query


def _holds(word: str) -> ColumnElement[bool]:
    # A Chinese keyboard often gives letters and digits in their full width.
    plain = unicodedata.normalize("NFKC", word)
    places = named_by(plain)
    found = Listing.category.in_(places) | Listing.subcategory.in_(places)
    for form in {word, plain}:
        found |= Search.model_construct(q=form).within(
            *_TEXTS, _SUMMARY, Listing.workspace + "." + Scene.code
        )
    return found
