"""Routes for subscriptions and their keys."""

from typing import Annotated

from fastapi import APIRouter, Body, Query

from noria.api.access import Caller, Number
from noria_core.gateway.plans import Limits
from noria_core.paging import Page, Paging
from noria_pipelines.market import approving, keys, subscribers, subscriptions
from noria_pipelines.market.records import (
    Decision,
    IssuedKey,
    KeyView,
    NewKey,
    NewSubscription,
    Reply,
    SubscriptionSearch,
    SubscriptionView,
)

router = APIRouter(tags=["market"])

Replied = Annotated[Reply, Body(default_factory=Reply)]


@router.put("/listings/{name}/subscription")
def subscribe(
    context: Caller, name: str, wish: Annotated[NewSubscription, Body(default_factory=NewSubscription)]
) -> SubscriptionView:
    """Subscribe, or ask to. An account has one subscription to a model, which this makes or changes."""
    return subscriptions.subscribe(context, name, wish)


@router.get("/subscriptions")
def list_subscriptions(
    context: Caller, search: Annotated[SubscriptionSearch, Query()]
) -> Page[SubscriptionView]:
    return subscribers.list_subscriptions(context, search)


@router.get("/subscriptions/{number}")
def get_subscription(context: Caller, number: Number) -> SubscriptionView:
    return subscribers.get_subscription(context, number)


@router.post("/subscriptions/{number}/cancel")
def cancel_subscription(context: Caller, number: Number) -> SubscriptionView:
    """Give up your own. Its keys are revoked."""
    return subscriptions.cancel(context, number)


@router.post("/subscriptions/{number}/approve")
def approve_subscription(context: Caller, number: Number, reply: Replied) -> SubscriptionView:
    return approving.decide(context, number, Decision.APPROVE, reply)


@router.post("/subscriptions/{number}/reject")
def reject_subscription(context: Caller, number: Number, reply: Replied) -> SubscriptionView:
    return approving.decide(context, number, Decision.REJECT, reply)


@router.post("/subscriptions/{number}/end")
def end_subscription(context: Caller, number: Number, reply: Replied) -> SubscriptionView:
    """Its keys stop, until it is approved again."""
    return approving.decide(context, number, Decision.END, reply)


@router.patch("/subscriptions/{number}/limits")
def limit_subscription(context: Caller, number: Number, limits: Limits) -> SubscriptionView:
    """Give it limits of its own. What is left out stays as it is now. Null lifts a limit."""
    return approving.change_limits(context, number, limits)


@router.delete("/subscriptions/{number}/limits")
def reset_subscription_limits(context: Caller, number: Number) -> SubscriptionView:
    """Let it follow the listing's limits again."""
    return approving.change_limits(context, number, None)


@router.get("/listings/{name}/keys")
def list_keys(context: Caller, name: str, paging: Annotated[Paging, Query()]) -> Page[KeyView]:
    """Your own or, if you may publish the model, everyone's."""
    return keys.list_keys(context, name, paging)


@router.post("/listings/{name}/keys", status_code=201)
def issue_key(context: Caller, name: str, new: Annotated[NewKey, Body(default_factory=NewKey)]) -> IssuedKey:
    """Make a key for the model, subscribing first if that needs no approval. It is shown this once."""
    return keys.issue_key(context, name, new)


@router.delete("/listings/{name}/keys/{key_id}", status_code=204)
def revoke_key(context: Caller, name: str, key_id: Number) -> None:
    keys.revoke_key(context, name, key_id)
