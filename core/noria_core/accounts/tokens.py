"""Secrets that expire: sessions, API tokens, invitations and links that set a password."""

import secrets
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from noria_core.database.base import now
from noria_core.database.tables import Purpose, Token
from noria_core.gateway.snapshot import key_digest


def issue(session: Session, purpose: Purpose, life: timedelta, **columns: object) -> tuple[Token, str]:
    """The stored row, and the secret, which is seen only now."""
    session.execute(delete(Token).where(Token.expires_at < now()))
    secret = f"nt_{secrets.token_urlsafe(32)}"
    row = Token(purpose=purpose, digest=key_digest(secret), expires_at=now() + life, **columns)
    session.add(row)
    session.flush()
    return row, secret


def find(session: Session, secret: str, *purposes: Purpose) -> Token | None:
    return session.scalar(
        select(Token).where(
            Token.digest == key_digest(secret), Token.purpose.in_(purposes), Token.expires_at > now()
        )
    )


def revoke_all(session: Session, user_id: int, *purposes: Purpose) -> None:
    session.execute(delete(Token).where(Token.user_id == user_id, Token.purpose.in_(purposes)))
