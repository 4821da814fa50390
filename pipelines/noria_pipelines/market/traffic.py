"""Which versions of a model answer: more of them at once, aliases, canaries and the shadow."""

from collections.abc import Callable
from typing import Any

from pydantic import TypeAdapter, ValidationError

from noria_core.accounts.permissions import Permission
from noria_core.context import Context, needs
from noria_core.database.tables import ApiKey, Listing, Subscription
from noria_core.errors import Conflict, NoriaError, NotFound, Refusal
from noria_core.gateway.plans import Alias, Traffic
from noria_core.states import SubscriptionState
from noria_pipelines.market import publishing
from noria_pipelines.market.gateway import model_name, refresh_gateway, update_gateway
from noria_pipelines.market.listings import get_owned, get_served
from noria_pipelines.market.records import Publication
from noria_pipelines.market.serving_records import CanaryShare, ListingServing, Promotion, VersionChoice
from noria_pipelines.market.serving_status import describe_serving
from noria_pipelines.scenes.lookup import scene_lock

Change = Callable[[Listing, Traffic], dict[str, Any]]
"""Gives the fields of the traffic that are to differ, or refuses."""


def get_operated(context: Context, name: str) -> Listing:
    get_owned(context, name)
    return get_served(context, name)


def require_loaded(context: Context, listing: Listing, number: int) -> None:
    """Have the gateway apply what is stored."""
    model = model_name(listing)
    try:
        failed = update_gateway(context.settings).failed
    except NoriaError as error:
        raise NoriaError(
            f"Nothing was changed, because version {number} could not be tried: {error}"
        ) from error
    if (why := failed.get(model, {}).get(number)) is not None:
        raise Conflict(f'Nothing was changed, because version {number} of "{model}" does not load: {why}')


@needs(Permission.PUBLISH)
def serve_version(context: Context, name: str, number: int) -> ListingServing:
    """It answers the calls that name it."""
    return _steer(context, name, lambda listing, traffic: {}, "serving.version-served", number)


@needs(Permission.PUBLISH)
def withdraw_version(context: Context, name: str, number: int) -> ListingServing:
    """It stays in the registry, and can be served again."""
    with scene_lock(context, get_owned(context, name).scene_id):
        listing = get_owned(context, name)
        _require_unused(context, listing, number)
        publishing.unlist_version(context, listing.scene, number)
    context.audit("serving.version-withdrawn", listing.scene.code, version=number)
    return describe_serving(context, name)


@needs(Permission.PUBLISH)
def set_canary(context: Context, name: str, number: int, share: CanaryShare) -> ListingServing:
    def change(listing: Listing, traffic: Traffic) -> dict[str, Any]:
        _require_not_live(listing, number)
        shadow = None if traffic.shadow == number else traffic.shadow
        return {"canary": traffic.canary | {number: share.percent}, "shadow": shadow}

    return _steer(context, name, change, "serving.canary-set", number, percent=share.percent)


@needs(Permission.PUBLISH)
def end_canary(context: Context, name: str, number: int) -> ListingServing:
    def change(listing: Listing, traffic: Traffic) -> dict[str, Any]:
        if number not in traffic.canary:
            raise NotFound(f"Version {number} is not a canary.")
        return {"canary": {other: share for other, share in traffic.canary.items() if other != number}}

    return _steer(context, name, change, "serving.canary-ended", None, version=number)


@needs(Permission.PUBLISH)
def set_shadow(context: Context, name: str, choice: VersionChoice) -> ListingServing:
    def change(listing: Listing, traffic: Traffic) -> dict[str, Any]:
        _require_not_live(listing, choice.version)
        if choice.version in traffic.canary:
            raise Conflict(f"Version {choice.version} is a canary. End that before it becomes the shadow.")
        return {"shadow": choice.version}

    return _steer(context, name, change, "serving.shadow-set", choice.version)


@needs(Permission.PUBLISH)
def end_shadow(context: Context, name: str) -> ListingServing:
    def change(listing: Listing, traffic: Traffic) -> dict[str, Any]:
        if traffic.shadow is None:
            raise NotFound(f'"{name}" has no shadow.')
        return {"shadow": None}

    return _steer(context, name, change, "serving.shadow-ended", None)


@needs(Permission.PUBLISH)
def set_alias(context: Context, name: str, alias: str, choice: VersionChoice) -> ListingServing:
    def change(listing: Listing, traffic: Traffic) -> dict[str, Any]:
        return {"aliases": traffic.aliases | {alias: choice.version}}

    try:
        TypeAdapter(Alias).validate_python(alias)
    except ValidationError as error:
        raise Refusal(
            "An alias begins with a letter, and has up to 32 lower-case letters, digits, hyphens and "
            "underscores."
        ) from error
    return _steer(context, name, change, "serving.alias-set", choice.version, alias=alias)


@needs(Permission.PUBLISH)
def remove_alias(context: Context, name: str, alias: str) -> ListingServing:
    def change(listing: Listing, traffic: Traffic) -> dict[str, Any]:
        if alias not in traffic.aliases:
            raise NotFound(f'"{name}" has no alias "{alias}" that could be removed.')
        return {"aliases": {other: number for other, number in traffic.aliases.items() if other != alias}}

    return _steer(context, name, change, "serving.alias-removed", None, alias=alias)


@needs(Permission.PUBLISH)
def promote(context: Context, name: str, promotion: Promotion) -> ListingServing:
    """Make a version live. Rolling back undoes it."""
    listing = get_operated(context, name)
    number = promotion.version or _candidate(Traffic(**listing.traffic))
    _require_not_live(listing, number)
    publishing.publish_version(context, listing.scene.code, Publication(version=number))
    return describe_serving(context, name)


def _steer(
    context: Context, name: str, change: Change, action: str, number: int | None, **details: object
) -> ListingServing:
    """A change that brings in version `number` holds only if that loads. Any other holds at once."""
    listing = get_operated(context, name)
    # Refused before a package is built for nothing.
    _changed(listing, change)
    is_new = number is not None and not _is_listed(listing, number)
    if number and is_new:
        publishing.list_version(context, listing.scene.code, number)
    with scene_lock(context, listing.scene_id):
        listing = get_operated(context, name)
        try:
            _apply(context, listing, _changed(listing, change), number)
        except NoriaError:
            context.update(listing, traffic=listing.traffic)
            if number and is_new and number not in _in_use(listing):
                publishing.unlist_version(context, listing.scene, number)
            refresh_gateway(context.settings)
            raise
    context.audit(action, listing.scene.code, **({"version": number} if number else {}), **details)
    return describe_serving(context, name)


def _apply(context: Context, listing: Listing, traffic: Traffic, number: int | None) -> None:
    if number and not _is_listed(listing, number):
        raise Conflict(f"Version {number} was withdrawn meanwhile.")
    context.update(listing, traffic=traffic.model_dump(mode="json", exclude_defaults=True))
    if number:
        require_loaded(context, listing, number)
    else:
        refresh_gateway(context.settings)


def _changed(listing: Listing, change: Change) -> Traffic:
    traffic = Traffic(**listing.traffic)
    return Traffic.checked(dict(traffic) | change(listing, traffic))


def _candidate(traffic: Traffic) -> int:
    candidates = list(traffic.canary) or ([traffic.shadow] if traffic.shadow else [])
    if len(candidates) != 1:
        raise Refusal("There is no single canary or shadow. Name the version to promote.")
    return candidates[0]


def _is_listed(listing: Listing, number: int) -> bool:
    return any(listed.version == number for listed in listing.versions)


def _in_use(listing: Listing) -> set[int | None]:
    traffic = Traffic(**listing.traffic)
    return {listing.live_version, traffic.shadow, *traffic.canary, *traffic.aliases.values()}


def _require_not_live(listing: Listing, number: int) -> None:
    if number == listing.live_version:
        raise Conflict(f"Version {number} is the live one. Name another.")


def _require_unused(context: Context, listing: Listing, number: int) -> None:
    if not _is_listed(listing, number):
        raise NotFound(f"Version {number} is not served.")
    if number in _in_use(listing):
        raise Conflict(f"Version {number} is live, a canary, the shadow or has an alias. Change that first.")
    bound = {"listing_id": listing.id, "version": number}
    subscriptions = context.select(Subscription).filter_by(**bound, state=SubscriptionState.ACTIVE)
    if context.first(subscriptions) or context.first(context.select(ApiKey).filter_by(**bound)):
        raise Conflict(f"A subscription or a key is bound to version {number}. End or revoke that first.")
