"""An account's own page, which its admins can open too."""

from urllib.parse import quote

from fastapi import APIRouter, Response

from noria.api.access import Number, address_of
from noria.portal.pages.entry import new_password
from noria.portal.pages.visits import Known
from noria.portal.words import N_
from noria_core.paging import Paging
from noria_pipelines.accounts import api_tokens, sessions, users
from noria_pipelines.accounts.records import AccountChange, NewToken, PasswordChange

router = APIRouter(prefix="/accounts")


@router.get("/{username}")
def account_page(visit: Known, username: str) -> Response:
    account = users.get_account(visit.identity, username)
    tokens = api_tokens.list_tokens(visit.identity, username, visit.query(Paging))
    return visit.page("account.html", account=account, tokens=tokens)


@router.post("/me/password")
def change_own_password(visit: Known) -> Response:
    change = PasswordChange.checked({"current": visit.field("current"), "new": new_password(visit)})
    sessions.change_password(visit.identity, change, address_of(visit.request))
    return visit.go("/sign-in", N_("Your password is changed. Sign in with the new one."))


@router.post("/{username}")
def save_account(visit: Known, username: str) -> Response:
    users.change_account(visit.identity, username, visit.filled(AccountChange))
    return visit.go(f"/accounts/{quote(username)}", N_("Saved."))


@router.post("/{username}/reset-link")
def make_reset_link(visit: Known, username: str) -> Response:
    return visit.fragment(
        "parts/secret.html", what="link", secret=users.reset_link(visit.identity, username).link
    )


@router.post("/{username}/tokens")
def make_token(visit: Known, username: str) -> Response:
    issued = api_tokens.issue_token(visit.identity, username, visit.filled(NewToken))
    return visit.fragment("parts/secret.html", what="token", secret=issued.token)


@router.post("/{username}/tokens/{token_id}/revoke")
def drop_token(visit: Known, username: str, token_id: Number) -> Response:
    api_tokens.revoke_token(visit.identity, username, token_id)
    return visit.go(f"/accounts/{quote(username)}", N_("The token is revoked."))
