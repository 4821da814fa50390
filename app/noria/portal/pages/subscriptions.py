"""The pages for subscriptions and their keys."""

from fastapi import APIRouter, Response

from noria.api.access import Number
from noria.portal.pages.visits import Member
from noria.portal.words import N_
from noria_core.accounts.permissions import Permission
from noria_core.gateway.plans import Limits
from noria_core.paging import Paging
from noria_core.records import Input
from noria_core.states import SubscriptionState
from noria_pipelines.market import approving, keys, listings, subscribers, subscriptions
from noria_pipelines.market.records import Decision, NewKey, NewSubscription, Reply, SubscriptionSearch

router = APIRouter()


class _Pressed(Input):
    decision: Decision


@router.get("/services/{name}/keys")
def keys_page(visit: Member, name: str) -> Response:
    return visit.page(
        "services/keys.html",
        listing=listings.describe_listing(visit.context, name),
        subscription=subscribers.subscription_to(visit.context, name),
        found=keys.list_keys(visit.context, name, visit.query(Paging)),
    )


@router.post("/services/{name}/keys")
def make_key(visit: Member, name: str) -> Response:
    key = keys.issue_key(visit.context, name, visit.filled(NewKey))
    return visit.fragment("services/new_key.html", what="key", secret=key.api_key)


@router.post("/services/{name}/keys/{key_id}/revoke")
def drop_key(visit: Member, name: str, key_id: Number) -> Response:
    keys.revoke_key(visit.context, name, key_id)
    return visit.to(f"services/{name}/keys", N_("The key is revoked."))


@router.post("/services/{name}/subscribe")
def make_subscription(visit: Member, name: str) -> Response:
    made = subscriptions.subscribe(
        visit.context, name, visit.filled(NewSubscription, message=_message(visit))
    )
    active = made.state is SubscriptionState.ACTIVE
    message = N_("You are subscribed.") if active else N_("Your request is with the owner.")
    return visit.to(f"services/{made.model}/keys", message)


@router.get("/subscriptions")
def subscriptions_page(visit: Member) -> Response:
    return _list_page(visit, received=False)


@router.post("/subscriptions/{number}/cancel")
def drop_subscription(visit: Member, number: Number) -> Response:
    cancelled = subscriptions.cancel(visit.context, number)
    return visit.to(f"services/{cancelled.model}/keys", N_("The subscription is cancelled."))


@router.get("/subscribers")
def subscribers_page(visit: Member) -> Response:
    return _list_page(visit, received=True)


@router.get("/services/{name}/subscribers")
def listing_subscribers_page(visit: Member, name: str) -> Response:
    found = subscribers.list_subscriptions(
        visit.context, visit.query(SubscriptionSearch, received=True, model=name)
    )
    return visit.page(
        "services/subscribers.html", listing=listings.describe_listing(visit.context, name), found=found
    )


@router.get("/subscribers/{number}")
def subscriber_page(visit: Member, number: Number) -> Response:
    return visit.page(
        "subscriptions/subscriber.html", subscription=subscribers.get_received(visit.context, number)
    )


@router.post("/subscribers/{number}/decide")
def decide_subscription(visit: Member, number: Number) -> Response:
    visit.context.require(Permission.PUBLISH)
    reply = visit.filled(Reply, message=_message(visit))
    approving.decide(visit.context, number, visit.filled(_Pressed).decision, reply)
    return visit.to(f"subscribers/{number}", N_("Saved."))


@router.post("/subscribers/{number}/limits")
def save_subscription_limits(visit: Member, number: Number) -> Response:
    approving.set_limits(visit.context, number, visit.filled(Limits))
    return visit.to(f"subscribers/{number}", N_("Saved."))


@router.post("/subscribers/{number}/limits/reset")
def drop_subscription_limits(visit: Member, number: Number) -> Response:
    approving.set_limits(visit.context, number, None)
    return visit.to(f"subscribers/{number}", N_("Saved."))


def _list_page(visit: Member, *, received: bool) -> Response:
    found = subscribers.list_subscriptions(visit.context, visit.query(SubscriptionSearch, received=received))
    return visit.page("subscriptions/list.html", found=found, received=received)


def _message(visit: Member) -> str:
    """A browser counts a line's end as one character, and sends two."""
    return visit.field("message").replace("\r\n", "\n")
