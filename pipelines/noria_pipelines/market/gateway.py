"""Telling the gateway what to serve."""

import httpx
from filelock import FileLock
from sqlalchemy import select

from noria_core.context import transaction
from noria_core.database.tables import ApiKey, Listing
from noria_core.errors import NoriaError
from noria_core.names import qualified
from noria_core.secrets import load_secrets
from noria_core.settings import Service, Settings
from noria_core.snapshot import GatewayStatus, KeyGrant, Route, Snapshot, write_snapshot


def model_name(listing: Listing) -> str:
    return qualified(listing.workspace, listing.scene.code)


def rebuild_snapshot(settings: Settings) -> None:
    """Write the snapshot afresh from the database."""
    with FileLock(settings.paths.run / "snapshot.lock"), transaction(settings, writing=False) as session:
        routes = tuple(
            Route(
                name=model_name(listing),
                live_version=listing.live_version,
                versions={listed.version: listed.folder for listed in listing.versions},
            )
            for listing in session.scalars(select(Listing))
        )
        keys = tuple(
            KeyGrant(digest=key.digest, model=model_name(key.listing))
            for key in session.scalars(select(ApiKey))
        )
        write_snapshot(settings.paths, Snapshot(routes=routes, keys=keys))


def update_gateway(settings: Settings) -> GatewayStatus:
    """Rebuild the snapshot, and return once the gateway has applied it."""
    rebuild_snapshot(settings)
    headers = {"Authorization": f"Bearer {load_secrets(settings.paths).gateway_token}"}
    url = f"{settings.url_of(Service.GATEWAY)}/reload"
    try:
        answer = httpx.post(url, headers=headers, timeout=120, trust_env=False).raise_for_status()
    except httpx.HTTPError as error:
        raise NoriaError(f"The gateway does not answer ({error}). See `noria logs gateway`.") from error
    return GatewayStatus.model_validate_json(answer.content)
