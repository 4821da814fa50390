"""Routes that belong to no workspace. In a path, the user name `me` is the caller's."""

from typing import Annotated

from fastapi import APIRouter, Query, Request

from noria.api.access import Number, Who, address_of
from noria_core.paging import Page, Paging, Search
from noria_pipelines.accounts import api_tokens, audit, sessions, users, workspaces
from noria_pipelines.accounts.records import (
    AccountChange,
    AccountView,
    AuditView,
    IssuedToken,
    Link,
    NewToken,
    NewWorkspace,
    PasswordChange,
    TokenView,
    WorkspaceView,
)

router = APIRouter(tags=["accounts"])


@router.get("/workspaces")
def list_workspaces(identity: Who, search: Annotated[Search, Query()]) -> Page[WorkspaceView]:
    """Your workspaces, with what you may do in each."""
    return workspaces.list_workspaces(identity, search)


@router.post("/workspaces", status_code=201)
def create_workspace(identity: Who, new: NewWorkspace) -> WorkspaceView:
    return workspaces.create_workspace(identity, new)


@router.get("/accounts")
def list_accounts(identity: Who, search: Annotated[Search, Query()]) -> Page[AccountView]:
    return users.list_accounts(identity, search)


@router.put("/accounts/me/password", status_code=204)
def change_password(identity: Who, change: PasswordChange, request: Request) -> None:
    sessions.change_password(identity, change, address_of(request))


@router.get("/accounts/{username}")
def get_account(identity: Who, username: str) -> AccountView:
    return users.get_account(identity, username)


@router.patch("/accounts/{username}")
def change_account(identity: Who, username: str, change: AccountChange) -> AccountView:
    """Deactivating ends the account's sessions and tokens, and pauses its keys."""
    return users.change_account(identity, username, change)


@router.post("/accounts/{username}/reset-link", status_code=201)
def reset_link(identity: Who, username: str) -> Link:
    """A link that sets the account's password. Pass it on yourself: Noria sends no e-mail."""
    return users.reset_link(identity, username)


@router.get("/accounts/{username}/tokens")
def list_tokens(identity: Who, username: str, paging: Annotated[Paging, Query()]) -> Page[TokenView]:
    return api_tokens.list_tokens(identity, username, paging)


@router.post("/accounts/{username}/tokens", status_code=201)
def issue_token(identity: Who, username: str, new: NewToken) -> IssuedToken:
    """For yourself, or for a service account that you look after."""
    return api_tokens.issue_token(identity, username, new)


@router.delete("/accounts/{username}/tokens/{token_id}", status_code=204)
def revoke_token(identity: Who, username: str, token_id: Number) -> None:
    api_tokens.revoke_token(identity, username, token_id)


@router.get("/audit")
def platform_audit(identity: Who, search: Annotated[Search, Query()]) -> Page[AuditView]:
    return audit.platform_log(identity, search)
