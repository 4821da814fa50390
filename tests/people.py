"""Workspaces and accounts for tests, made through the use cases."""

import secrets
from dataclasses import dataclass

import httpx

from noria_core.accounts.identity import identify, owner
from noria_pipelines.accounts import api_tokens, members, sessions, workspaces
from noria_pipelines.accounts.records import NewMember, NewToken, NewWorkspace

PASSWORD = "correct horse 电池"


@dataclass(frozen=True)
class Person:
    username: str
    token: str
    session: str


def new_workspace(settings, name=None):
    code = f"team-{secrets.token_hex(3)}"
    workspaces.create_workspace(owner(settings), NewWorkspace(code=code, name=name))
    return owner(settings).enter(code)


def person(context, role, **details):
    """A member whose password is PASSWORD."""
    new = NewMember(username=f"{role}-{secrets.token_hex(3)}", role=role, **details)
    (added,) = members.add_members(context, [new])
    session = sessions.redeem_link(context.settings, added.link.rpartition("/")[2], PASSWORD)
    token = api_tokens.issue_token(identify(context.settings, session), "me", NewToken(name="tests")).token
    return Person(new.username, token, session)


def calling(url, token=None, **options):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return httpx.Client(
        base_url=url, headers=headers | options.pop("headers", {}), timeout=60, trust_env=False, **options
    )
