"""What a change of someone's role does to their subscriptions and keys."""

from sqlalchemy import select

from noria_core.accounts.identity import Identity
from noria_core.accounts.permissions import Permission
from noria_core.context import transaction
from noria_core.database.base import now
from noria_core.database.tables import Subscription, User
from noria_core.settings import Settings
from noria_core.states import SubscriptionState
from noria_pipelines.market.gateway import rebuild_snapshot

EXEMPT: dict[str, object] = {}
"""The limits of someone who subscribed as a publisher. Limits that an owner has set name every field."""


def follow_rights(settings: Settings, username: str) -> None:
    """Whoever may no longer publish a model comes under its terms, as any consumer does."""
    theirs = select(Subscription).filter_by(username=username).with_for_update(of=Subscription)
    with transaction(settings) as session:
        identity = Identity.of(settings, session.scalars(select(User).filter_by(username=username)).one())
        for row in session.scalars(theirs).all():
            if row.limits == EXEMPT and Permission.PUBLISH not in identity.permissions_in(row.workspace):
                row.limits, row.changed_at = None, now()
                if row.listing.approval and row.state is SubscriptionState.ACTIVE:
                    row.state = SubscriptionState.PENDING
    rebuild_snapshot(settings)
