"""Subscriptions as their subscribers and the listings' owners see them, with their use so far."""

from collections.abc import Sequence
from datetime import date

from sqlalchemy import Select, case, func, select
from sqlalchemy.orm import Session

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.base import now
from noria_core.database.tables import ApiKey, Listing, Scene, Subscription, Usage
from noria_core.errors import NotFound
from noria_core.gateway.plans import Limits, Period
from noria_core.paging import Page
from noria_core.records import MAX_ID
from noria_core.states import SubscriptionState
from noria_pipelines.market.listings import address_of, get_listing, get_owned, manages, visible
from noria_pipelines.market.records import Decision, SubscriptionSearch, SubscriptionView

# One that is cancelled can be ended, so that cancelling in time does not escape the owner's word.
DECISIONS = {
    SubscriptionState.PENDING: (Decision.APPROVE, Decision.REJECT),
    SubscriptionState.ACTIVE: (Decision.END,),
    SubscriptionState.REJECTED: (Decision.APPROVE,),
    SubscriptionState.ENDED: (Decision.APPROVE,),
    SubscriptionState.CANCELLED: (Decision.END,),
}


def theirs(context: Context) -> Select[Subscription]:
    """The actor's own, to the listings that this workspace sees."""
    seen = visible(context).with_only_columns(Listing.id).correlate(None)
    return select(Subscription).where(
        Subscription.username == context.actor, Subscription.listing_id.in_(seen)
    )


@needs(Permission.CALL)
def list_subscriptions(context: Context, search: SubscriptionSearch) -> Page[SubscriptionView]:
    """Those that wait come first."""
    if search.received:
        context.require(Permission.PUBLISH)
    query = context.select(Subscription) if search.received else theirs(context)
    if search.model:
        listing = (get_owned if search.received else get_listing)(context, search.model)
        query = query.where(Subscription.listing_id == listing.id)
    if search.state:
        query = query.where(Subscription.state == search.state)
    query = query.join(Listing).join(Scene)
    query = query.where(search.within(Scene.name, Scene.code, Subscription.username, Subscription.reader))
    waiting = case((Subscription.state == SubscriptionState.PENDING, 0), else_=1)
    with context.reading() as session:
        query = query.order_by(waiting, Subscription.changed_at.desc(), Subscription.id)
        found: Page[Subscription] = search.of(session, query, lambda row: row)
        return Page(**dict(found) | {"items": _views_of(session, context, found.items)})


@needs(Permission.CALL)
def get_subscription(context: Context, subscription_id: int) -> SubscriptionView:
    """Your own or, if you may publish, anyone's to this workspace's models."""
    queries = [theirs(context), *([context.select(Subscription)] if context.may(Permission.PUBLISH) else [])]
    for query in queries:
        if row := context.first(query.where(Subscription.id == min(subscription_id, MAX_ID))):
            return view_of(context, row)
    raise NotFound(f"You have no subscription {subscription_id}.")


@needs(Permission.PUBLISH)
def get_received(context: Context, subscription_id: int) -> SubscriptionView:
    return view_of(context, context.get(Subscription, subscription_id))


@needs(Permission.CALL)
def subscription_to(context: Context, name: str) -> SubscriptionView | None:
    query = select(Subscription).filter_by(listing_id=get_listing(context, name).id, username=context.actor)
    row = context.first(query)
    return view_of(context, row) if row else None


def count_waiting(context: Context) -> int:
    """The requests that the actor could decide."""
    query = select(func.count(Subscription.id)).filter_by(
        workspace=context.workspace, state=SubscriptionState.PENDING
    )
    with context.reading() as session:
        return (session.scalar(query) or 0) if context.may(Permission.PUBLISH) else 0


def view_of(context: Context, subscription: Subscription) -> SubscriptionView:
    with context.reading() as session:
        return _views_of(session, context, [session.get_one(Subscription, subscription.id)])[0]


def _views_of(session: Session, context: Context, rows: Sequence[Subscription]) -> list[SubscriptionView]:
    limits = {row.id: Limits(**(row.listing.limits if row.limits is None else row.limits)) for row in rows}
    counted = select(ApiKey.subscription_id, func.count()).where(ApiKey.subscription_id.in_(limits))
    keys = dict(session.execute(counted.group_by(ApiKey.subscription_id)).all())
    used = _used(session, rows, limits)
    same = ("id", "username", "state", "version", "barred", "message", "reply", "changed_at")
    return [
        SubscriptionView(
            **{name: getattr(row, name) for name in same},
            model=address_of(context, row.listing),
            name=row.listing.scene.name,
            workspace=row.reader,
            limits=limits[row.id],
            own_limits=row.limits is not None,
            used=used.get(row.id, 0),
            keys=keys.get(row.id, 0),
            decisions=DECISIONS[row.state] if manages(context, row.listing) else (),
        )
        for row in rows
    ]


def _used(session: Session, rows: Sequence[Subscription], limits: dict[int, Limits]) -> dict[int, int]:
    today, used = now().date(), {}
    calls = select(Usage.subscription_id, func.sum(Usage.calls)).group_by(Usage.subscription_id)
    calls = calls.where(Usage.scene_id.in_({row.listing.scene_id for row in rows}))
    for period, first in {
        Period.DAY: today,
        Period.MONTH: today.replace(day=1),
        Period.EVER: date.min,
    }.items():
        if ids := [number for number, one in limits.items() if one.period is period]:
            for number, total in session.execute(
                calls.where(Usage.subscription_id.in_(ids), Usage.day >= first)
            ):
                used[number] = int(total)
    return used
