"""Tokens for programs: one's own, and those of the service accounts that one looks after."""

from datetime import timedelta

from sqlalchemy import select

from noria_core.accounts import tokens
from noria_core.accounts.identity import Identity
from noria_core.context import transaction
from noria_core.database.base import now
from noria_core.database.tables import Purpose, Token
from noria_core.errors import Conflict, Forbidden, NotFound
from noria_core.paging import Page, Paging
from noria_pipelines.accounts.records import IssuedToken, NewToken, TokenView
from noria_pipelines.accounts.users import own_or_managed


def issue_token(identity: Identity, username: str, new: NewToken) -> IssuedToken:
    with transaction(identity.settings) as session:
        user = own_or_managed(session, identity, username)
        if user.username != identity.username and not user.service:
            raise Forbidden("People make their own tokens. For a program, add a service account.")
        if not user.active:
            raise Conflict(f'"{user.username}" is deactivated.')
        row, secret = tokens.issue(
            session,
            Purpose.API,
            timedelta(days=new.days),
            user_id=user.id,
            name=new.name,
            created_by=identity.username,
        )
        identity.audit(session, "token.created", user, name=new.name, days=new.days)
    return IssuedToken(**dict(_view(row)), token=secret)


def list_tokens(identity: Identity, username: str, paging: Paging) -> Page[TokenView]:
    with transaction(identity.settings, writing=False) as session:
        user = own_or_managed(session, identity, username)
        query = select(Token).filter_by(user_id=user.id, purpose=Purpose.API).where(Token.expires_at > now())
        return paging.of(session, query.order_by(Token.id.desc()), _view)


def revoke_token(identity: Identity, username: str, token_id: int) -> None:
    with transaction(identity.settings) as session:
        user = own_or_managed(session, identity, username)
        row = session.scalar(select(Token).filter_by(id=token_id, user_id=user.id, purpose=Purpose.API))
        if row is None:
            raise NotFound(f'"{user.username}" has no token {token_id}.')
        session.delete(row)
        identity.audit(session, "token.revoked", user, name=row.name)


def _view(row: Token) -> TokenView:
    return TokenView.model_validate(row, from_attributes=True)
