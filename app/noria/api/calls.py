"""Routes for trying a listing, and its card."""

from typing import Annotated, Any

from fastapi import APIRouter, Query

from noria.api.access import Caller
from noria.snippets import Snippets, snippets_of
from noria_pipelines.market import calling, cards, listings
from noria_pipelines.market.interfaces import Interface
from noria_pipelines.market.records import Verification

router = APIRouter(prefix="/listings", tags=["market"])
Version = Annotated[str | None, Query(description="A number or an alias. By default, the live version.")]


class Card(cards.ModelCard):
    snippets: Snippets


@router.get("/{name}/card")
def get_card(context: Caller, name: str, version: Version = None) -> Card:
    """What a version learnt from, how well it does, its limits, and how to call it."""
    card = cards.card_of(context, name, version)
    return Card(**dict(card), snippets=snippets_of(listings.describe_listing(context, name), card.interface))


@router.get("/{name}/interface")
def get_interface(context: Caller, name: str, version: Version = None) -> Interface:
    return calling.interface_of(context, name, version)


@router.post("/{name}/predict")
def predict(context: Caller, name: str, call: calling.Call) -> dict[str, Any]:
    """The gateway's answer, for an account in place of a key. For speed, call the gateway itself."""
    return calling.predict(context, name, call)


@router.post("/{name}/verify")
def verify_service(context: Caller, name: str) -> Verification:
    """Make a real call with the model's own example, and record how it went."""
    return calling.verify(context, name)
