"""Who is calling, and for which workspace."""

from hmac import compare_digest
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from noria_core.context import Context
from noria_core.secrets import ADMIN_USER
from noria_pipelines.workspaces import open_workspace

_bearer = HTTPBearer(auto_error=False, description="`api_token` in secrets.json, in the home folder.")


def _actor(request: Request, given: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]) -> str:
    if given is None or not compare_digest(given.credentials.encode(), request.app.state.token.encode()):
        raise HTTPException(
            401, "Send a valid token as `Authorization: Bearer TOKEN`.", {"WWW-Authenticate": "Bearer"}
        )
    return ADMIN_USER


def _context(request: Request, workspace: str, actor: Annotated[str, Depends(_actor)]) -> Context:
    return open_workspace(request.app.state.settings, actor, workspace)


Caller = Annotated[Context, Depends(_context)]
