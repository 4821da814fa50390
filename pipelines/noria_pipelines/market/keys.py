"""API keys. Each belongs to a subscription, and shares its limits with the others of it."""

import secrets

from sqlalchemy import Select, delete, func, select

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import ApiKey, Listing
from noria_core.errors import Conflict, Forbidden, NotFound
from noria_core.gateway.snapshot import key_digest
from noria_core.paging import Page, Paging
from noria_core.states import SubscriptionState
from noria_pipelines.market.gateway import grants, refresh_gateway
from noria_pipelines.market.listings import get_listing, get_served, manages, named_scene
from noria_pipelines.market.records import IssuedKey, KeyView, NewKey
from noria_pipelines.market.subscriptions import audit, calling_as, locked, require_listed

MOST_KEYS = 100
"""For a consumer. Each `noria run` makes a key, so those who publish have no bound."""


@needs(Permission.CALL)
def issue_key(context: Context, name: str, new: NewKey | None = None) -> IssuedKey:
    key, listing, new = f"nk_{secrets.token_urlsafe(32)}", get_served(context, name), new or NewKey()
    require_listed(context, listing, new.version)
    calling_as(context, listing)
    with context.writing() as session:
        subscription = locked(session, listing, context.actor)
        if subscription is None or subscription.state is not SubscriptionState.ACTIVE:
            raise Conflict("This subscription is over already.")
        if subscription.version and new.version not in (None, subscription.version):
            raise Forbidden(f"Your subscription opens only version {subscription.version}.")
        held = session.scalar(select(func.count(ApiKey.id)).filter_by(subscription_id=subscription.id)) or 0
        if held >= MOST_KEYS and not manages(context, listing):
            raise Conflict(f"A subscription has at most {MOST_KEYS} keys. Revoke one first.")
        row = ApiKey(
            workspace=listing.workspace,
            listing_id=listing.id,
            subscription_id=subscription.id,
            reader=context.workspace,
            name=new.name,
            version=new.version,
            digest=key_digest(key),
            hint=key[-4:],
            created_by=context.actor,
        )
        session.add(row)
    audit(context, listing, "key.created", key=row.id)
    refresh_gateway(context.settings)
    return IssuedKey(id=row.id, api_key=key)


@needs(Permission.CALL)
def list_keys(context: Context, name: str, paging: Paging) -> Page[KeyView]:
    query = _theirs(context, _keyed(context, name)).order_by(ApiKey.id.desc())
    with context.reading() as session:
        found: Page[ApiKey] = paging.of(session, query, lambda row: row)
        shown = ApiKey.id.in_(row.id for row in found.items)
        working = {grant.digest for grant in grants(session, context.settings, shown)}
    same = KeyView.model_fields.keys() - {"active"}
    views = [
        KeyView(active=row.digest in working, **{one: getattr(row, one) for one in same})
        for row in found.items
    ]
    return Page(**dict(found) | {"items": views})


@needs(Permission.CALL)
def revoke_key(context: Context, name: str, key_id: int) -> None:
    listing = _keyed(context, name)
    if context.first(_theirs(context, listing).filter_by(id=key_id)) is None:
        raise NotFound(f'"{name}" has no key {key_id}.')
    with context.writing() as session:
        session.execute(delete(ApiKey).filter_by(id=key_id))
    audit(context, listing, "key.revoked", key=key_id)
    refresh_gateway(context.settings)


def _keyed(context: Context, name: str) -> Listing:
    """A key that is paused would work again, so its maker reaches it even once the listing is hidden."""
    try:
        return get_listing(context, name)
    except NotFound:
        scene = named_scene(context, name)
        keyed = select(Listing).join(ApiKey).where(ApiKey.created_by == context.actor)
        if listing := scene and context.first(keyed.where(Listing.scene_id == scene.id)):
            return listing
        raise


def _theirs(context: Context, listing: Listing) -> Select[ApiKey]:
    keys = select(ApiKey).filter_by(listing_id=listing.id)
    return keys if manages(context, listing) else keys.filter_by(created_by=context.actor)
