"""Signing in through a small OpenID provider that runs in this process."""

import json
import time
from base64 import b64encode
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from fastapi import FastAPI, Request
from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey

from noria.services import ports
from tests.people import person
from tests.portals import serving

KEY, FORGED = (RSAKey.generate_key(parameters={"kid": "one"}) for _ in range(2))


@pytest.fixture
def provider(monkeypatch):
    """It puts into the ID token whatever claims the code spells out."""
    app, port = FastAPI(), ports.find_free()

    @app.get("/.well-known/openid-configuration")
    def discovery():
        return {"issuer": url} | {
            name: f"{url}/{name}" for name in ("authorization_endpoint", "token_endpoint", "jwks_uri")
        }

    @app.get("/jwks_uri")
    def keys():
        return KeySet([KEY]).as_dict(private=False)

    @app.post("/token_endpoint")
    async def token(request: Request):
        assert request.headers["authorization"] == f"Basic {b64encode(b'noria:secret').decode()}"
        claims = {"iss": url, "aud": "noria", "iat": int(time.time()), "exp": int(time.time()) + 60}
        claims |= json.loads((await request.form())["code"])
        signed = jwt.encode({"alg": "RS256", "kid": "one"}, claims, FORGED if claims.get("forged") else KEY)
        return {"access_token": "a", "token_type": "Bearer", "id_token": signed}

    with serving(app, port) as url:
        for name, value in {"ISSUER": url, "CLIENT_ID": "noria", "CLIENT_SECRET": "secret"}.items():
            monkeypatch.setenv(f"NORIA_OIDC_{name}", value)
        monkeypatch.setenv("NO_PROXY", "*")
        yield


def come_back(browser, **claims):
    asked = dict(parse_qsl(urlsplit(browser.get("/oidc/start?next=/accounts/me").headers["location"]).query))
    usual = {"sub": "one", "email": "dev@example.com", "email_verified": True, "nonce": asked["nonce"]}
    return f"/oidc/callback?{urlencode({'state': asked['state'], 'code': json.dumps(usual | claims)})}"


def test_a_verified_address_links_the_account_and_the_link_outlives_the_address(provider, portal, context):
    member = person(context, "developer", email="Dev@Example.com")
    for email in ("dev@example.com", "renamed@example.com"):
        browser = portal.browser()
        assert browser.get(come_back(browser, email=email)).headers["location"] == "/accounts/me"
        assert browser.get("/api/v1/accounts/me").json()["username"] == member.username
    assert browser.get(come_back(browser, sub="two")).status_code == 403


@pytest.mark.parametrize(
    "claims",
    [
        {"email_verified": False},
        {"email": "who@example.com"},
        {"forged": True},
        {"nonce": "old"},
        {"aud": "another"},
        {"iss": "http://127.0.0.1:1"},
        {"exp": 1},
    ],
    ids=str,
)
def test_an_answer_that_does_not_hold_signs_nobody_in(provider, portal, context, claims):
    person(context, "developer", email="dev@example.com")
    browser = portal.browser()
    assert browser.get(come_back(browser, **claims)).status_code == 403
    assert browser.get("/api/v1/accounts/me").status_code == 401


def test_another_browsers_answer_signs_nobody_in(provider, portal, context):
    person(context, "developer", email="dev@example.com")
    assert portal.browser().get(come_back(portal.browser())).status_code == 403
