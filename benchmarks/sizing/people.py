"""Scripted users, each with a session and a key. One in ten has a desk in an open round."""

import secrets
from dataclasses import dataclass

from sqlalchemy import select

from noria_core.accounts import tokens
from noria_core.accounts.passwords import hash_password
from noria_core.accounts.permissions import Role
from noria_core.context import Context
from noria_core.database.tables import ApiKey, Listing, Membership, Purpose, Subscription, User
from noria_core.gateway.snapshot import key_digest
from noria_pipelines.accounts.sessions import SESSION_LIFE


@dataclass(frozen=True)
class Person:
    username: str
    password: str
    session: str
    key: str


def add_people(context: Context, count: int, model: str) -> list[Person]:
    """Straight into the database, and with one password, which saves a thousand hashes and snapshots."""
    password, people, here = secrets.token_hex(8), [], {"workspace": context.workspace}
    hashed = hash_password(password)
    with context.writing() as session:
        listing = session.scalars(select(Listing).where(Listing.scene.has(code=model))).one()
        for name in (f"scripted-{number}" for number in range(count)):
            member = Membership(**here, role=Role.DEVELOPER)
            user = User(**here, username=name, name=name, password_hash=hashed, memberships=[member])
            subscription = Subscription(**here, listing_id=listing.id, username=name)
            session.add_all([user, subscription])
            session.flush()
            _, secret = tokens.issue(session, Purpose.SESSION, SESSION_LIFE, user_id=user.id, created_by=name)
            people.append(person := Person(name, password, secret, f"nk_{secrets.token_urlsafe(32)}"))
            owner = {"subscription_id": subscription.id, "reader": context.workspace, "created_by": name}
            session.add(
                ApiKey(**here, **owner, listing_id=listing.id, digest=key_digest(person.key), hint="")
            )
    return people
