"""Subscribing to a listing, from the subscriber's side."""

from dataclasses import replace

from sqlalchemy import Select, delete, select, update
from sqlalchemy.orm import Session

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.base import now
from noria_core.database.tables import ApiKey, Listing, Subscription
from noria_core.errors import Conflict, Forbidden, NotFound
from noria_core.records import MAX_ID
from noria_core.states import SubscriptionState as State
from noria_pipelines.market.gateway import refresh_gateway
from noria_pipelines.market.listings import address_of, get_published, manages
from noria_pipelines.market.records import NewSubscription, SubscriptionView
from noria_pipelines.market.rights import EXEMPT
from noria_pipelines.market.subscribers import theirs, view_of


@needs(Permission.CALL)
def subscribe(context: Context, name: str, wish: NewSubscription) -> SubscriptionView:
    """Asking again changes the account's one subscription to the listing, and never makes a second."""
    listing = get_published(context, name)
    require_listed(context, listing, wish.version)
    return view_of(context, _ask(context, listing, wish))


@needs(Permission.CALL)
def cancel(context: Context, subscription_id: int) -> SubscriptionView:
    """Its keys are revoked. Its limits and its use stay, for if they subscribe again."""
    found = context.first(theirs(context).where(Subscription.id == min(subscription_id, MAX_ID)))
    if found is None:
        raise NotFound(f"You have no subscription {subscription_id}.")
    with context.writing() as session:
        row = locked(session, found.listing, found.username) or found
        if row.state not in (State.PENDING, State.ACTIVE):
            raise Conflict("This subscription is over already.")
        row.state, row.changed_at = State.CANCELLED, now()
        session.execute(delete(ApiKey).filter_by(subscription_id=row.id))
    audit(context, found.listing, "subscription.cancelled", subscription=row.id)
    refresh_gateway(context.settings)
    return view_of(context, row)


def calling_as(context: Context, listing: Listing) -> tuple[int, int | None]:
    """The actor's subscription, and the only version that it opens. It is made if it needs no approval."""
    row = context.first(_of(listing, context.actor))
    if row is None or row.state is not State.ACTIVE:
        if not _needs_approval(context, listing, row):
            row = _ask(context, listing, NewSubscription())
        if row is None or row.state is not State.ACTIVE:
            raise Forbidden(_why_not(address_of(context, listing), row))
    return row.id, row.version


def require_listed(context: Context, listing: Listing, version: int | None) -> None:
    numbers = [listed.version for listed in listing.versions]
    if version and version not in numbers:
        name, offered = address_of(context, listing), ", ".join(map(str, numbers))
        raise NotFound(f'"{name}" offers no version {version}. Choose from: {offered}.')


def lock_listing(session: Session, listing: Listing) -> None:
    """Held by whatever changes its subscriptions or keys, since their own rows may not exist yet."""
    if not session.scalar(select(Listing.id).filter_by(id=listing.id).with_for_update()):
        raise NotFound("This model has just been deleted.")


def locked(session: Session, listing: Listing, username: str) -> Subscription | None:
    lock_listing(session, listing)
    return session.scalar(_of(listing, username))


def forget_version(session: Session, listing: Listing, number: int) -> None:
    """What opened only this version must not come to open the others."""
    bound = Subscription.listing_id == listing.id, Subscription.version == number
    within = ApiKey.subscription_id.in_(select(Subscription.id).where(*bound))
    session.execute(
        delete(ApiKey).where(ApiKey.listing_id == listing.id, within | (ApiKey.version == number))
    )
    session.execute(
        update(Subscription)
        .where(*bound, Subscription.state.in_((State.PENDING, State.ACTIVE)))
        .values(state=State.CANCELLED, changed_at=now())
    )


def audit(context: Context, listing: Listing, action: str, **details: object) -> None:
    """In the log of the actor's workspace, and in the owner's."""
    for workspace in {context.workspace, listing.workspace}:
        there = replace(context, workspace=workspace)
        there.audit(action, address_of(there, listing), **details)


def _of(listing: Listing, username: str) -> Select[Subscription]:
    return select(Subscription).filter_by(listing_id=listing.id, username=username)


def _needs_approval(context: Context, listing: Listing, row: Subscription | None) -> bool:
    return not manages(context, listing) and (listing.approval or bool(row and row.barred))


def _ask(context: Context, listing: Listing, wish: NewSubscription) -> Subscription:
    with context.writing() as session:
        row = locked(session, listing, context.actor) or _first(context, listing)
        waits = _needs_approval(context, listing, row)
        if row.state is State.ACTIVE and row.version == wish.version:
            return row
        if row.state is State.ACTIVE and waits:
            raise Conflict("Another version needs a new approval. Cancel this subscription, and ask again.")
        row.state, row.barred = (State.PENDING, row.barred) if waits else (State.ACTIVE, False)
        row.version, row.message, row.reply = wish.version, wish.message, row.reply if row.barred else ""
        row.reader, row.changed_at = context.workspace, now()
        session.add(row)
    action = "subscription.asked" if waits else "subscription.started"
    audit(context, listing, action, subscription=row.id, version=wish.version)
    if not waits:
        refresh_gateway(context.settings)
    return row


def _first(context: Context, listing: Listing) -> Subscription:
    """The listing's limits are for its consumers, and not for those who could lift them."""
    return Subscription(
        workspace=listing.workspace,
        listing_id=listing.id,
        username=context.actor,
        barred=False,
        limits=EXEMPT if manages(context, listing) else None,
    )


def _why_not(name: str, row: Subscription | None) -> str:
    if row and row.state is State.PENDING:
        return f'Your subscription to "{name}" is waiting for approval by its owner.'
    if row and row.barred:
        return f'The owner of "{name}" has rejected or ended your subscription. You may ask again.'
    return f'The owner of "{name}" approves each subscription. Ask for one first.'
