"""API keys. Each opens one model, in all its published versions."""

import secrets

from sqlalchemy import delete

from noria_core.context import Context
from noria_core.database.tables import ApiKey
from noria_core.errors import NotFound
from noria_core.snapshot import key_digest
from noria_pipelines.market.gateway import update_gateway
from noria_pipelines.market.listings import get_listing
from noria_pipelines.market.records import IssuedKey


def issue_key(context: Context, name: str) -> IssuedKey:
    key = f"nk_{secrets.token_urlsafe(32)}"
    listing = get_listing(context, name)
    row = context.add(ApiKey(listing_id=listing.id, digest=key_digest(key), created_by=context.actor))
    update_gateway(context.settings)
    return IssuedKey(id=row.id, api_key=key)


def revoke_key(context: Context, name: str, key_id: int) -> None:
    if context.get(ApiKey, key_id).listing_id != get_listing(context, name).id:
        raise NotFound(f'"{name}" has no key {key_id}.')
    with context.writing() as session:
        session.execute(delete(ApiKey).where(ApiKey.id == key_id))
    update_gateway(context.settings)
