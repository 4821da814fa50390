"""API keys. Each opens one model, in all its published versions."""

import secrets

from sqlalchemy import Select, delete

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import ApiKey, Listing
from noria_core.errors import NotFound
from noria_core.gateway.snapshot import key_digest
from noria_core.paging import Page, Paging
from noria_pipelines.market.gateway import refresh_gateway
from noria_pipelines.market.listings import get_listing, get_served
from noria_pipelines.market.records import IssuedKey, KeyView


@needs(Permission.CALL)
def issue_key(context: Context, name: str) -> IssuedKey:
    key, listing = f"nk_{secrets.token_urlsafe(32)}", get_served(context, name)
    row = context.add(
        ApiKey(listing_id=listing.id, digest=key_digest(key), hint=key[-4:], created_by=context.actor)
    )
    context.audit("key.created", listing.scene.code, key=row.id)
    refresh_gateway(context.settings)
    return IssuedKey(id=row.id, api_key=key)


@needs(Permission.CALL)
def list_keys(context: Context, name: str, paging: Paging) -> Page[KeyView]:
    query = _theirs(context, get_listing(context, name)).order_by(ApiKey.id.desc())
    with context.reading() as session:
        return paging.of(session, query, lambda row: KeyView.model_validate(row, from_attributes=True))


@needs(Permission.CALL)
def revoke_key(context: Context, name: str, key_id: int) -> None:
    listing = get_listing(context, name)
    if context.first(_theirs(context, listing).filter_by(id=key_id)) is None:
        raise NotFound(f'"{name}" has no key {key_id}.')
    with context.writing() as session:
        session.execute(delete(ApiKey).filter_by(id=key_id))
    context.audit("key.revoked", listing.scene.code, key=key_id)
    refresh_gateway(context.settings)


def _theirs(context: Context, listing: Listing) -> Select[ApiKey]:
    keys = context.select(ApiKey).filter_by(listing_id=listing.id)
    return keys if context.may(Permission.PUBLISH) else keys.filter_by(created_by=context.actor)
