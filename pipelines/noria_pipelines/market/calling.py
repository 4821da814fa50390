"""Calling a published model for someone who is signed in."""

import json
import time
from typing import Any

from pydantic import Field
from sqlalchemy import select

from noria_core.accounts.permissions import Permission
from noria_core.answers import error_in
from noria_core.context import Context, needs
from noria_core.database.base import now
from noria_core.database.tables import Listing, Subscription
from noria_core.errors import Forbidden, NoriaError, Refusal, Unauthenticated
from noria_core.gateway.plans import LIVE
from noria_core.gateway.snapshot import SUBSCRIPTION_HEADER, TRIAL
from noria_core.records import Record
from noria_core.states import ListingType, SubscriptionState
from noria_pipelines.market import exports, packages
from noria_pipelines.market.gateway import call_gateway, model_name
from noria_pipelines.market.interfaces import Interface, interface_in, read_manifest
from noria_pipelines.market.listings import get_listing, get_owned, get_published, get_served
from noria_pipelines.market.offers import folder_of, offered_version
from noria_pipelines.market.records import Verification
from noria_pipelines.market.subscriptions import calling_as
from noria_pipelines.packaging.names import Format


class Call(Record):
    rows: list[dict[str, Any]]
    version: int | str | None = Field(None, description="A number or an alias. By default, as for a key.")
    explain: bool = Field(False, description="Whether each answer says what each column contributed.")


@needs(Permission.CALL)
def interface_of(context: Context, name: str, version: int | str | None = None) -> Interface:
    """By default of the live version, or of the only one that the actor's subscription opens."""
    listing = get_listing(context, name)
    own = select(Subscription).filter_by(listing_id=listing.id, username=context.actor)
    if version is None and (subscription := context.first(own.filter_by(state=SubscriptionState.ACTIVE))):
        version = subscription.version
    listed = offered_version(listing, version)
    return interface_in(read_manifest(folder_of(context, listed)), listed.version)


@needs(Permission.CALL)
def predict(context: Context, name: str, call: Call, *, is_trial: bool = False) -> dict[str, Any]:
    """The call is the actor's subscription's: it is limited and counted as one with a key is."""
    listing = get_served(context, name)
    asked = None if call.version is None else offered_version(listing, call.version).version
    subscription, only = calling_as(context, listing)
    if only and asked not in (None, only):
        raise Forbidden(f'Your subscription to "{name}" is for version {only} alone.')
    body = {"rows": call.rows, "explain": call.explain}
    header = f"{subscription}{TRIAL if is_trial else ''}"
    return ask_gateway(context, listing, asked or only, body, {SUBSCRIPTION_HEADER: header})


@needs(Permission.CALL)
def verify(context: Context, name: str) -> Verification:
    """It is Noria's own call, and counts against nobody's quota."""
    get_owned(context, name)
    listing, row = get_published(context, name), interface_of(context, name, LIVE).example
    started, answer, problem = time.perf_counter(), None, None
    # A call that names no version may go to a canary.
    named = listing.live_version if listing.traffic.get("canary") else None
    try:
        if listing.type is ListingType.SDK:
            package = packages.package_file(context, listing.scene_id, listing.live_version)
            if not package.exists():
                exports.export_live(context, name, Format.MLFLOW)
            answer = packages.try_package(package, row)
        else:
            answer = ask_gateway(context, listing, named, {"rows": [row]})
            if answer["version"] != listing.live_version:
                problem = f"Version {answer['version']} answered, and not version {listing.live_version}."
    except (NoriaError, OSError) as error:
        problem = str(error)
    verification = Verification(
        passed=problem is None,
        version=listing.live_version,
        at=now(),
        milliseconds=1000 * (time.perf_counter() - started),
        request={"rows": [row]},
        answer=answer,
        problem=problem,
    )
    context.update(listing, verification=verification.model_dump(mode="json"))
    return verification


def ask_gateway(
    context: Context,
    listing: Listing,
    version: int | None,
    body: dict[str, Any],
    headers: dict[str, str] | None = None,
    route: str = "predict",
) -> dict[str, Any]:
    path = f"/v1/models/{model_name(listing)}" + (f"/versions/{version}" if version else "")
    answer = call_gateway(context.settings, "POST", f"{path}/{route}", _encoded(body), headers)
    if answer.is_success:
        return dict(answer.json())
    if isinstance(error := error_in(answer), Unauthenticated):
        # Passed on, it would send the caller to sign in again.
        raise NoriaError("The gateway refuses Noria's own token. See `noria logs gateway`.")
    raise error


def _encoded(body: dict[str, Any]) -> bytes:
    """As small as it arrived, so that what fits the portal's limit fits the gateway's."""
    try:
        return json.dumps(body, ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode()
    except ValueError as error:
        raise Refusal(
            "The rows hold NaN, an infinity or a character that is not text. Send null for a missing value."
        ) from error
