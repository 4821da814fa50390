"""Signing in through an OpenID Connect provider. Authlib checks the state, the nonce and the signature."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool

from noria.portal.pages.entry import enter
from noria.portal.pages.visits import Anyone
from noria_core.errors import Forbidden, NotFound
from noria_core.settings import Service, Settings
from noria_pipelines.accounts.sessions import sign_in_by_claims

router = APIRouter(prefix="/oidc")


@router.get("/start")
async def start_oidc(visit: Anyone, next: str = "/") -> Response:
    provider, callback = _provider(visit.settings), f"{visit.settings.link_to(Service.PORTAL)}/oidc/callback"
    visit.request.session["next"] = next[:1000]
    with _talking():
        response: Response = await provider.authorize_redirect(visit.request, callback)
    return response


@router.get("/callback")
async def finish_oidc(visit: Anyone) -> Response:
    provider = _provider(visit.settings)
    with _talking():
        claims = (await provider.authorize_access_token(visit.request))["userinfo"]
    secret = await run_in_threadpool(sign_in_by_claims, visit.settings, claims)
    return enter(visit, secret, visit.request.session.pop("next", "/"))


def _provider(settings: Settings) -> Any:
    if settings.oidc_issuer is None:
        raise NotFound("This installation has no OpenID Connect provider.")
    return _client(str(settings.oidc_issuer), settings.oidc_client_id, settings.oidc_client_secret)


@cache
def _client(issuer: str, client_id: str, secret: str | None) -> Any:
    from authlib.integrations.starlette_client import OAuth

    return OAuth().register(
        "provider",
        client_id=client_id,
        client_secret=secret,
        server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={"scope": "openid email profile", "code_challenge_method": "S256"},
    )


@contextmanager
def _talking() -> Iterator[None]:
    try:
        yield
    # Authlib, its HTTP client and its JOSE library each have errors of their own, with no common root.
    except Exception as error:
        raise Forbidden(
            f"The provider did not sign you in ({error}). Start again from the sign-in page."
        ) from error
