"""Telling the gateways what to serve, and calling them."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache

import httpx
from filelock import FileLock
from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from noria_core.accounts.identity import Identity, known_secrets
from noria_core.accounts.permissions import Permission
from noria_core.context import transaction
from noria_core.database.tables import ApiKey, Listing, Scene, SceneAlias, Subscription, User
from noria_core.errors import NoriaError
from noria_core.gateway.combining import combined
from noria_core.gateway.log.records import OFF, Logging
from noria_core.gateway.plans import Limits
from noria_core.gateway.snapshot import KeyGrant, Route, Snapshot, write_snapshot
from noria_core.gateway.status import GatewayStatus
from noria_core.names import qualified
from noria_core.settings import Settings
from noria_core.states import ListingState, ListingType, SubscriptionState
from noria_pipelines.market.audience import open_to

_STATUS_S, _REFRESH_S, _LOADING_S = 5, 15, 120


def model_name(listing: Listing) -> str:
    return qualified(listing.workspace, listing.scene.code)


def logging_of(scene: Scene) -> Logging:
    return Logging(**scene.logging) if scene.logging else OFF


def rebuild_snapshot(settings: Settings) -> None:
    """Write the snapshot afresh from the database. The gateway reads it within a second."""
    with FileLock(settings.paths.run / "snapshot.lock"):
        write_snapshot(settings.paths, current_snapshot(settings))


def current_snapshot(settings: Settings) -> Snapshot:
    with transaction(settings, writing=False) as session:
        return Snapshot(routes=_routes(session), keys=grants(session, settings), limits=_limits(session))


def update_gateway(settings: Settings, timeout_s: float = _LOADING_S) -> GatewayStatus:
    """Rebuild the snapshot, and return once each gateway that runs has applied it."""
    rebuild_snapshot(settings)
    return combined([*map(_status_in, call_every_gateway(settings, "POST", "/reload", timeout_s).values())])


def refresh_gateway(settings: Settings) -> None:
    """For a change that holds even if the gateway is down: it reads the snapshot when it starts."""
    with suppress(NoriaError):
        update_gateway(settings, _REFRESH_S)


def gateway_status(settings: Settings) -> GatewayStatus:
    return combined([*map(_status_in, call_every_gateway(settings, "GET", "/status", _STATUS_S).values())])


def gateway_demands(settings: Settings) -> dict[int, GatewayStatus]:
    """By the number of each gateway that answers: the lanes that it wants, and those that it has."""
    answers = call_every_gateway(settings, "GET", "/status?only=demand", _STATUS_S)
    return {number: _status_in(answer) for number, answer in answers.items()}


def _status_in(answer: httpx.Response) -> GatewayStatus:
    if not answer.is_success:
        raise NoriaError(f"The gateway answered {answer.status_code}. See `noria logs gateway`.")
    return GatewayStatus.model_validate_json(answer.content)


def call_gateway(
    settings: Settings,
    method: str,
    path: str,
    body: bytes | None = None,
    headers: dict[str, str] | None = None,
    timeout_s: float = _LOADING_S,
) -> httpx.Response:
    """The first one that listens."""
    *others, last = settings.gateway_urls
    try:
        for url in others:
            with suppress(httpx.ConnectError):
                return _call(settings, method, url + path, timeout_s, body, headers)
        return _call(settings, method, last + path, timeout_s, body, headers)
    except httpx.HTTPError as error:
        raise _silent(error) from error


def call_every_gateway(
    settings: Settings, method: str, path: str, timeout_s: float
) -> dict[int, httpx.Response]:
    """By their numbers, from 1. One that does not answer is left out, unless none does."""
    with ThreadPoolExecutor(settings.gateways) as threads:
        calls = [threads.submit(_call, settings, method, u + path, timeout_s) for u in settings.gateway_urls]
    errors = [error for call in calls if isinstance(error := call.exception(), httpx.HTTPError)]
    if len(errors) == len(calls):
        raise _silent(errors[0]) from errors[0]
    return {number: call.result() for number, call in enumerate(calls, 1) if call.exception() not in errors}


def _call(
    settings: Settings,
    method: str,
    url: str,
    timeout_s: float,
    body: bytes | None = None,
    headers: dict[str, str] | None = None,
) -> httpx.Response:
    headers = {"Authorization": f"Bearer {known_secrets(settings.paths).gateway_token}", **(headers or {})}
    # Plain HTTP has no use for certificates, which are slow to load.
    return httpx.request(
        method, url, content=body, headers=headers, timeout=timeout_s, trust_env=False, verify=False
    )


def _silent(error: httpx.HTTPError) -> NoriaError:
    return NoriaError(f"The gateway does not answer ({error}). See `noria logs gateway`.")


def _routes(session: Session) -> tuple[Route, ...]:
    aliases = defaultdict(list)
    for alias in session.scalars(select(SceneAlias)):
        aliases[alias.scene_id].append(qualified(alias.workspace, alias.code))
    return tuple(
        Route(
            name=model_name(listing),
            earlier_names=tuple(aliases[listing.scene_id]),
            traffic=listing.traffic,
            placement=listing.placement,
            logging=logging_of(listing.scene),
            scene_id=listing.scene_id,
            live_version=listing.live_version,
            versions={listed.version: listed.folder for listed in listing.versions},
        )
        for listing in session.scalars(
            select(Listing).filter_by(state=ListingState.PUBLISHED, type=ListingType.API)
        )
    )


def grants(session: Session, settings: Settings, *among: ColumnElement[bool]) -> tuple[KeyGrant, ...]:
    """A key works while its subscription does, and its maker may call the model from where it was made."""
    version = func.coalesce(ApiKey.version, Subscription.version)
    keys = (
        select(ApiKey.digest, ApiKey.created_by, ApiKey.reader, Listing.workspace, Scene.code)
        .add_columns(ApiKey.subscription_id, version)
        .join(Subscription, Subscription.id == ApiKey.subscription_id)
        .join(Listing, Listing.id == ApiKey.listing_id)
        .join(Scene)
        .where(Subscription.state == SubscriptionState.ACTIVE, open_to(ApiKey.reader), *among)
        .where(Subscription.version.is_(None) | (Subscription.version == version))
    )
    holders = select(User).where(User.active, User.username.in_(select(ApiKey.created_by).where(*among)))
    identities = {user.username: Identity.of(settings, user) for user in session.scalars(holders)}

    @cache
    def may_call(username: str, workspace: str) -> bool:
        return username in identities and Permission.CALL in identities[username].permissions_in(workspace)

    return tuple(
        KeyGrant(
            digest=digest,
            model=qualified(owner, code),
            version=only,
            subscription=subscription,
            foreign=reader != owner,
        )
        for digest, username, reader, owner, code, subscription, only in session.execute(keys)
        if may_call(username, reader)
    )


def _limits(session: Session) -> dict[int, Limits]:
    """In every state: a call from the portal can arrive before the news that a subscription is active."""
    rows = session.execute(select(Subscription.id, Subscription.limits, Listing.limits).join(Listing))
    limits = {number: Limits(**(default if own is None else own)) for number, own, default in rows}
    return {number: one for number, one in limits.items() if one.per_minute or one.quota is not None}
