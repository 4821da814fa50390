"""What a listing's owner decides about a subscription."""

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.base import now
from noria_core.database.tables import Subscription
from noria_core.errors import Conflict
from noria_core.gateway.plans import Limits
from noria_core.states import SubscriptionState as State
from noria_pipelines.market.gateway import refresh_gateway
from noria_pipelines.market.records import Decision, Reply, SubscriptionView
from noria_pipelines.market.subscribers import DECISIONS, view_of
from noria_pipelines.market.subscriptions import audit, locked, require_listed

_OUTCOMES = {
    Decision.APPROVE: (State.ACTIVE, "subscription.approved"),
    Decision.REJECT: (State.REJECTED, "subscription.rejected"),
    Decision.END: (State.ENDED, "subscription.ended"),
}


@needs(Permission.PUBLISH)
def decide(context: Context, subscription_id: int, decision: Decision, reply: Reply) -> SubscriptionView:
    """An ended subscription keeps its keys, which work again if it is approved."""
    found, (state, action) = context.get(Subscription, subscription_id), _OUTCOMES[decision]
    with context.writing() as session:
        row = locked(session, found.listing, found.username) or found
        if decision not in DECISIONS[row.state]:
            allowed = ", ".join(DECISIONS[row.state])
            raise Conflict(
                f'"{decision}" is not possible in the state "{row.state}", which allows: {allowed}.'
            )
        if decision is Decision.APPROVE:
            require_listed(context, row.listing, row.version)
        row.state, row.barred, row.reply, row.changed_at = (
            state,
            state is not State.ACTIVE,
            reply.message,
            now(),
        )
    audit(context, found.listing, action, subscription=row.id, username=row.username)
    refresh_gateway(context.settings)
    return view_of(context, row)


@needs(Permission.PUBLISH)
def set_limits(context: Context, subscription_id: int, limits: Limits | None) -> SubscriptionView:
    """All of them, as a form gives them: what is left out takes its default."""
    return change_limits(context, subscription_id, limits and Limits(**limits.model_dump()))


@needs(Permission.PUBLISH)
def change_limits(context: Context, subscription_id: int, change: Limits | None) -> SubscriptionView:
    """What is not given stays as it is now. With None, it follows the listing's again."""
    found = context.get(Subscription, subscription_id)
    with context.writing() as session:
        row = locked(session, found.listing, found.username) or found
        before = row.listing.limits if row.limits is None else row.limits
        after = Limits(**before | change.model_dump(exclude_unset=True)) if change else None
        row.limits = after.model_dump(mode="json") if after else None
    details = {"subscription": row.id, "username": row.username, **(row.limits or {})}
    audit(context, found.listing, "subscription.limited", **details)
    refresh_gateway(context.settings)
    return view_of(context, row)
