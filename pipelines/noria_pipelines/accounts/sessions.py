"""Signing in and out, and setting a password."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from noria_core.accounts import tokens
from noria_core.accounts.identity import Identity
from noria_core.accounts.passwords import hash_password, password_matches
from noria_core.context import transaction
from noria_core.database.base import now
from noria_core.database.tables import Purpose, SignInAttempt, User
from noria_core.errors import Forbidden, NotFound, Refusal, Throttled, Unauthenticated
from noria_core.settings import Settings
from noria_pipelines.accounts.records import PasswordChange, folded
from noria_pipelines.accounts.users import find_user, issuer_of, manages

SESSION_LIFE = timedelta(days=14)
THROTTLE_WINDOW = timedelta(minutes=15)
# One address cannot lock an account for everyone else, and many addresses cannot try for ever.
TRIES_OF_PAIR, TRIES_OF_ACCOUNT, TRIES_OF_ADDRESS = 5, 50, 100


def sign_in(settings: Settings, username: str, password: str, address: str) -> str:
    """The secret of a new session."""
    user = _verified(settings, username, password, address)
    if user is None:
        raise Unauthenticated("The user name or the password is wrong.")
    with transaction(settings) as session:
        return open_session(session, settings, session.get_one(User, user.id), "password")


def sign_in_by_claims(settings: Settings, claims: Mapping[str, Any]) -> str:
    """For someone whom the OpenID provider vouches for. Their first visit links them by verified e-mail."""
    subject = f"{claims['iss']} {claims['sub']}"
    with transaction(settings) as session:
        user = session.scalar(select(User).where(User.oidc_subject == subject))
        email = folded(str(claims.get("email") or ""))
        if user is None and email and claims.get("email_verified") is True:
            found = session.scalars(select(User).where(func.lower(User.email) == email)).all()
            user = found[0] if len(found) == 1 and found[0].oidc_subject is None else None
        if user is None or user.service or not user.active:
            raise Forbidden("No active account has the verified e-mail address that your provider gave.")
        user.oidc_subject = subject
        return open_session(session, settings, user, "OpenID Connect")


def open_session(session: Session, settings: Settings, user: User, way: str) -> str:
    user.signed_in_at = now()
    Identity.of(settings, user).audit(session, "account.signed-in", user, by=way)
    return tokens.issue(session, Purpose.SESSION, SESSION_LIFE, user_id=user.id, created_by=user.username)[1]


def sign_out(settings: Settings, secret: str) -> None:
    with transaction(settings) as session:
        if row := tokens.find(session, secret, Purpose.SESSION):
            session.delete(row)


def change_password(identity: Identity, change: PasswordChange, address: str) -> None:
    """Every session of the account ends."""
    user = _verified(identity.settings, identity.username, change.current, address)
    if user is None:
        raise Refusal("The current password is wrong.")
    hashed = hash_password(change.new)
    with transaction(identity.settings) as session:
        _set_password(session, identity.settings, session.get_one(User, user.id), hashed)


def account_of_link(settings: Settings, secret: str) -> str:
    with transaction(settings, writing=False) as session:
        return _user_of_link(session, settings, secret).username


def redeem_link(settings: Settings, secret: str, password: str) -> str:
    """Set the password, and return the secret of a new session."""
    account_of_link(settings, secret)
    hashed = hash_password(password)
    with transaction(settings) as session:
        user = _user_of_link(session, settings, secret)
        if user.password_hash:
            # A reset is how an account is won back, and a token can make others.
            tokens.revoke_all(session, user.id, Purpose.API)
        _set_password(session, settings, user, hashed)
        return open_session(session, settings, user, "link")


def _user_of_link(session: Session, settings: Settings, secret: str) -> User:
    row = tokens.find(session, secret, Purpose.RESET)
    if row and row.user and manages(issuer_of(session, settings, row.created_by), row.user):
        return row.user
    raise NotFound("This link has been used or has expired. Ask an admin for a new one.")


def _set_password(session: Session, settings: Settings, user: User, hashed: str) -> None:
    user.password_hash = hashed
    tokens.revoke_all(session, user.id, Purpose.SESSION, Purpose.RESET)
    session.execute(delete(SignInAttempt).where(SignInAttempt.username == user.username))
    Identity.of(settings, user).audit(session, "account.password-set", user)


def _verified(settings: Settings, username: str, password: str, address: str) -> User | None:
    """The attempt is counted before it is checked, so that many at once cannot pass the limit."""
    username = folded(username)[:200]
    same_name, same_address = SignInAttempt.username == username, SignInAttempt.address == address
    limits = (
        (same_name & same_address, TRIES_OF_PAIR),
        (same_name, TRIES_OF_ACCOUNT),
        (same_address, TRIES_OF_ADDRESS),
    )
    with transaction(settings) as session:
        session.execute(delete(SignInAttempt).where(SignInAttempt.created_at < now() - THROTTLE_WINDOW))
        for which, most in limits:
            if (session.scalar(select(func.count(SignInAttempt.id)).where(which)) or 0) >= most:
                raise Throttled("There have been too many wrong passwords. Try again in 15 minutes.")
        session.add(SignInAttempt(username=username, address=address))
        user = find_user(session, username)
    if not (password_matches(password, user.password_hash if user else None) and user and user.active):
        return None
    with transaction(settings) as session:
        session.execute(delete(SignInAttempt).where(same_name, same_address))
    return user
